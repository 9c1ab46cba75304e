/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads and writes whole files. The functions that return an int give 0 or a negative errno. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/buffer.h"

int file_write_all(int fd, const void *bytes, size_t size);

/* Appends the rest of @fd, then a NUL that is not counted. -EFBIG beyond @limit bytes. */
int file_read_all(int fd, size_t limit, struct buffer *out);

/* Likewise for the file at @path, which starts from @folder as in openat(). */
int file_read_at(int folder, const char *path, size_t limit, struct buffer *out);

/* A file of /proc or /sys without its final newline, to be freed; or NULL, with errno set. */
PRINTF_LIKE(1) char *file_read_text(const char *path_format, ...);

/* The number that such a file starts with, or @fallback. */
long file_read_number(const char *path, long fallback);

/* Writes to a file of /proc or /sys. */
int file_write_text(const char *path, const char *text);

#endif
