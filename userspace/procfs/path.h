/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel appends " (deleted)" to the path of a mapped file that has been unlinked. */
#ifndef PROCFS_PATH_H
#define PROCFS_PATH_H

#include <stdbool.h>
#include <stddef.h>

/* The length of @path without the mark that the kernel adds to that of a deleted file. */
size_t path_name_length(const char *path);
bool path_is_deleted(const char *path);

#endif
