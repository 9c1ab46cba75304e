/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of one container. It is flat, so that a worker process can send it. */
#ifndef CONTAINER_CONTAINER_H
#define CONTAINER_CONTAINER_H

#include <string.h>

#include "base/memory.h"

/* The runtime of a cgroup that has no known layout, and is shown by its path. */
#define RUNTIME_UNKNOWN "cgroup"

/* Zeroed, it stands for the host. Texts are untrusted, and empty when unknown. */
struct container {
	uint32_t path_length; /* how much of the cgroup's path is the container's own cgroup */
	uint32_t pod_length; /* likewise for its pod, or 0 */
	uint32_t user; /* who runs it, if it is rootless */
	char runtime[16];
	char id[160];
	char name[256];
	char image[512];
	char pod[320]; /* NAMESPACE/NAME */
};

/* Sets one of the texts, cutting @text to fit. NULL and "" leave it as it is. */
#define container_set(field, text) container_set_text(field, sizeof(field), text)

static inline void container_set_text(char *field, size_t size, const char *text)
{
	if (text && *text)
		*(char *)mempcpy(field, text, MIN(strlen(text), size - 1)) = 0;
}

#endif
