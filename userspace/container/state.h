/* SPDX-License-Identifier: GPL-2.0-only */
/* Identifies a container from the state files of Docker, Podman, containerd and CRI-O. */
#ifndef CONTAINER_STATE_H
#define CONTAINER_STATE_H

#include "container/container.h"

/* Fills @container with what the cgroup's @path alone tells. This reads no file. */
void container_guess(const char *path, struct container *container);

/* Whether container_look_up() could find that @path is a container's own cgroup. */
bool container_may_be_at(const char *path);

/*
 * Adds what the state files under the directory @root tell, and returns whether they know it.
 * @owner owns the cgroup's directory. This can block, so it is for a worker process.
 */
bool container_look_up(int root, const char *path, uid_t owner, struct container *container);

#endif
