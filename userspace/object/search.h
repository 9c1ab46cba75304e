/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Searches for the separate debug file of an ELF file. The caller tries one place after another. A
 * candidate is taken only if its build id or CRC proves that it belongs, and if it has more debug
 * information than the best so far. All parsing happens in sandboxes.
 */
#ifndef OBJECT_SEARCH_H
#define OBJECT_SEARCH_H

#include "object/identity.h"

#define OBJECT_DEBUG_ROOT "/usr/lib/debug"

/* How much debug information a file has, from least to most. */
enum object_debug_level {
	OBJECT_NOTHING,
	OBJECT_SYMBOLS,
	OBJECT_DWARF,
};

struct object_search {
	struct object_identity wanted; /* of the file that lacks debug information */
	enum object_debug_level level; /* of the best so far, that file included */
	int fd; /* the best debug file, open for reading; or -1 */
	struct object_identity found; /* its identity */
	char *note; /* the reason for the first rejection, or NULL */
};

struct object_index_entry {
	char *path;
	char build_id[OBJECT_MAX_ID_LENGTH + 1];
	struct buffer split_ids; /* as object_split_ids() gives them */
};

/* The ELF files below some directories. A zeroed index is empty. */
struct object_index {
	VECTOR(struct object_index_entry) entries;
};

enum object_debug_level object_debug_level_of(const struct object_identity *identity);

void object_search_init(struct object_search *search, const struct object_identity *wanted);
void object_search_deinit(struct object_search *search);

/* False once there is nothing better to find, or if nothing could prove that a file belongs. */
bool object_search_continues(const struct object_search *search);

/* Considers @fd, if it is not negative, and takes it over. @label names it in the note. */
void object_search_offer(struct object_search *search, int fd, const char *label);

/* Searches by build id and debuglink, never leaving @root. The file is at @path below that. */
void object_search_root(struct object_search *search, int root, const char *path);

/* Searches by build id, below this machine's OBJECT_DEBUG_ROOT. */
void object_search_host(struct object_search *search);

/* Searches the files of @index, by build id and by debuglink. */
void object_search_index(struct object_search *search, const struct object_index *index);

/* Fetches by build id, from the servers in DEBUGINFOD_URLS. Does nothing unless that is set. */
void object_search_servers(struct object_search *search);
bool object_has_servers(void);

/* Adds the files below @directory. Returns 0, or the errno that keeps it from being read. */
int object_index_add(struct object_index *index, const char *directory);
void object_index_deinit(struct object_index *index);

/*
 * Opens @path for reading if it is a regular file, and never opens a FIFO or a device. With a
 * @root other than AT_FDCWD, the path and its links are resolved inside that. Returns -1 otherwise.
 */
int object_open_regular(int root, const char *path);

bool object_starts_like_elf(int fd);

#endif
