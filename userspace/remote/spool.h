/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a collection's results wait on the target, until they have arrived at the user's. */
#ifndef REMOTE_SPOOL_H
#define REMOTE_SPOOL_H

#include "base/error.h"
#include "base/vector.h"

struct shelf {
	char *directory; /* HOME/results/ID */
	char *result; /* in that; the names of saved results add to this one */
	int fd;
};

/* Makes it if @is_new. It is to be deinitialised after an error too. */
MUST_CHECK struct error *shelf_init(struct shelf *shelf, const char *home, const char *id,
				    bool is_new);
void shelf_deinit(struct shelf *shelf);

/* Whether no other agent, nor its runner, uses it. From then on this one does. */
bool shelf_claim(const struct shelf *shelf);

/*
 * The path of the oldest saved result, or else of the collection's own if @has_ended; or NULL. It is
 * to be freed, and *@suffix points into it. A saved one is moved out of its collection's reach.
 */
char *shelf_take(const struct shelf *shelf, bool has_ended, const char **suffix);

/* Removes the shelf itself, unless a result is left on it. */
void shelf_remove_if_empty(const struct shelf *shelf);

#endif
