/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Searching for the split DWARF of a file. A .dwo or .dwp file is taken only if it has the id of a
 * unit that is still missing. There may be thousands, so together they make one ar archive.
 * All parsing is in sandboxes.
 */
#ifndef OBJECT_SPLIT_SEARCH_H
#define OBJECT_SPLIT_SEARCH_H

#include <sys/stat.h>

#include "base/map.h"
#include "object/search.h"

/*
 * Appends @header to the archive, and then the file @fd, which has @status and is read from its
 * start. False ends the search.
 */
typedef bool object_split_keeper(void *context, const char *header, int fd,
				 const struct stat *status);

struct object_split_search {
	object_split_keeper *keep;
	void *context;
	struct buffer listing; /* which the skeletons point into */
	VECTOR(struct object_skeleton) skeletons;
	struct map missing; /* the skeletons whose units are not found yet, by id */
	size_t kept; /* files in the archive */
	bool needs_padding; /* the last of them has an odd size */
	bool failed; /* the keeper returned false */
	char *note; /* the reason for the first rejection, or NULL */
};

/* @fd is the file with the skeletons: a program, or its debug file. */
void object_split_search_init(struct object_split_search *search, int fd, object_split_keeper *keep,
			      void *context);
void object_split_search_deinit(struct object_split_search *search);

/* The units in @fd, if it has any, are no longer missing. */
void object_split_search_exclude(struct object_split_search *search, int fd);

/* Searches below @root, where the program is at @path. It stops soon after @deadline. */
void object_split_search_root(struct object_split_search *search, int root, const char *path,
			      uint64_t deadline);

/* Searches the files of @index. */
void object_split_search_index(struct object_split_search *search,
			       const struct object_index *index);

#endif
