/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opens exactly the file that a process has mapped. Its path is only a hint: the file may have been
 * replaced or deleted, or lie in another mount namespace. So several routes are tried, and what
 * each leads to is checked against the identity of the mapping.
 */
#ifndef BINARY_LOCATE_H
#define BINARY_LOCATE_H

#include <sys/stat.h>

#include "base/cursor.h"
#include "binary/copy.h"

/* Returns the file, open for reading, and its @status; or -1, and sets *@problem. */
int locate_file(const struct copy_request *request, struct stat *status, const char **problem);

/* Likewise, but it takes a copy in the result's folder @files if the request names one. */
int locate_content(int files, const struct copy_request *request, struct stat *status);

/* Returns an O_PATH descriptor of the root directory of the request's thread, or -1. */
int locate_root(const struct copy_request *request);

/* A hash of the identity of the file and of the state of its content. */
uint64_t locate_key(const struct stat *status);

/* The image of this process's own vDSO, which is every 64-bit process's. It may be empty. */
struct cursor locate_vdso(void);

/* Whether two looks at one open file show the same content. */
bool locate_is_unchanged(const struct stat *before, const struct stat *after);

#endif
