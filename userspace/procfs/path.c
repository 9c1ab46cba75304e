// SPDX-License-Identifier: GPL-2.0-only
#include "procfs/path.h"

#include <string.h>

#define DELETED " (deleted)"

bool path_is_deleted(const char *path)
{
	size_t length = strlen(path), mark = strlen(DELETED);

	return length > mark && !strcmp(path + length - mark, DELETED);
}

size_t path_name_length(const char *path)
{
	return strlen(path) - (path_is_deleted(path) ? strlen(DELETED) : 0);
}
