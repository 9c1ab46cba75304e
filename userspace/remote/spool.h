/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The spool is a directory on the remote host in which one collection's results wait until they
 * have reached the user. It outlasts a broken link, so that -fetch can find them.
 */
#ifndef REMOTE_SPOOL_H
#define REMOTE_SPOOL_H

#include "base/error.h"
#include "base/vector.h"

struct spool {
	char *directory; /* HOME/results/ID */
	char *result; /* in that; the names of saved results add to this one */
	int fd;
};

/* Opens the spool, after creating it if @is_new. Deinitialise it after an error too. */
MUST_CHECK struct error *spool_init(struct spool *spool, const char *home, const char *id,
				    bool is_new);
void spool_deinit(struct spool *spool);

/* Tries to lock the spool, and returns whether no other agent or runner holds it. */
bool spool_claim(const struct spool *spool);

/*
 * The path of the oldest saved result, or else of the collection's own if @has_ended; or NULL. It
 * is to be freed, and *@suffix points into it. A saved one is moved out of its collection's reach.
 */
char *spool_take(const struct spool *spool, bool has_ended, const char **suffix);

/* Removes the spool, unless a result is left in it. */
void spool_remove_if_empty(const struct spool *spool);

#endif
