/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads one value from a bbolt database, which is the only place where containerd keeps the image
 * of a container that is not Kubernetes'. It takes no lock, so the daemon is never in the way.
 */
#ifndef CONTAINER_BOLT_H
#define CONTAINER_BOLT_H

/* @keys are nested buckets, then a key, then NULL. Returns the value, to be freed; or NULL. */
char *bolt_get(int fd, const char *const *keys);

#endif
