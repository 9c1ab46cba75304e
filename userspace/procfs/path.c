// SPDX-License-Identifier: GPL-2.0-only
#include "procfs/path.h"

#include <string.h>

#include "base/text.h"

#define DELETED " (deleted)"

bool path_is_deleted(const char *path)
{
	return *path && text_ends_with(path + 1, DELETED);
}

size_t path_name_length(const char *path)
{
	return strlen(path) - (path_is_deleted(path) ? strlen(DELETED) : 0);
}
