/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the separate debug file of a sampled file, while its container's files are still there. */
#ifndef BINARY_DEBUG_FILE_H
#define BINARY_DEBUG_FILE_H

#define DEBUG_FILE_NOTE_SIZE 160

/*
 * Returns the verified debug file of the ELF file @file, open for reading, or -1. @root is an
 * O_PATH descriptor of the root directory in which @file has the path @path, or -1. The search
 * goes by build id and debuglink inside @root, which it never leaves, and then by build id on the
 * host. @note says why a file was rejected, or is "". A stalled filesystem can block this call.
 */
int debug_file_find(int file, int root, const char *path, char note[static DEBUG_FILE_NOTE_SIZE]);

/*
 * The end of @path that leads to its file from @root. The paths in /proc of a process that called
 * chroot() start outside its root.
 */
const char *debug_file_path_in_root(int root, const char *path);

#endif
