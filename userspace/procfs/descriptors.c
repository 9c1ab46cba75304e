// SPDX-License-Identifier: GPL-2.0-only
#include "procfs/descriptors.h"

#include <sys/resource.h>

#define SPARE_DESCRIPTORS 64

static rlim_t descriptor_limit = RLIM_INFINITY;

void descriptors_raise_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	descriptor_limit = limit.rlim_cur;
	limit.rlim_cur = limit.rlim_max;
	if (!setrlimit(RLIMIT_NOFILE, &limit))
		descriptor_limit = limit.rlim_max;
}

bool descriptors_have_room(int fd)
{
	return (rlim_t)fd + SPARE_DESCRIPTORS < descriptor_limit;
}
