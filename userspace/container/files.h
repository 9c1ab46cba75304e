/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading the runtimes' files, which may be anything: a rootless runtime's belong to its user. Any
 * of these can block on a stalled filesystem, so they are for a worker process.
 */
#ifndef CONTAINER_FILES_H
#define CONTAINER_FILES_H

#include <jansson.h>

#include "base/vector.h"

#define AUTO_JSON CLEANUP(json_decrefp)

struct state_files {
	int root; /* a directory that paths start at, and that links cannot leave */
	uid_t owner; /* unless 0, another user's files are not read */
};

/* Opens a regular file for reading, or returns -1. */
PRINTF_LIKE(2) int state_open(const struct state_files *files, const char *format, ...);

/* Each returns NULL for a file that is absent, malformed or too large. */
PRINTF_LIKE(2) char *state_read_text(const struct state_files *files, const char *format, ...);
PRINTF_LIKE(2) json_t *state_read_json(const struct state_files *files, const char *format, ...);

/* Appends the names in @directory that end with @suffix, up to a limit. */
void state_list(const struct state_files *files, const char *directory, const char *suffix,
		struct strings *names);

/* The home directory of the files' owner, to be freed; or NULL. */
char *state_home(const struct state_files *files);

/* A member that is a string, or NULL. @object may be anything. */
static inline const char *state_string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

#endif
