/* SPDX-License-Identifier: MIT */
/*
 * The program's handles. Equal names give the same handle, which lasts for good and through forks.
 * When there is no more room, they all give one that is called "[too many names]".
 */
#ifndef ITT_NAMES_H
#define ITT_NAMES_H

#include "itt/abi.h"
#include "itt/shared.h"

#pragma GCC visibility push(hidden)

/* These give NULL, or 0, for a name that is NULL. */
struct itt_domain *itt_domain_create(const char *name);
struct itt_string *itt_string_create(const char *name);
uint32_t itt_name(const char *name, size_t length);

struct itt_tally {
	uint32_t name;
	uint32_t domain;
	uint64_t count;
	struct itt_counter handle;
};

struct itt_tally *itt_tally_create(uint32_t name, uint32_t domain, int type);

/* That of @counter, which a static part may have made. */
struct itt_tally *itt_tally_of(const struct itt_counter *counter);

/* Puts the names that there are on @board. Later ones go there once it is the process's. */
void itt_copy_names(struct itt_board *board);

static inline uint32_t itt_domain_id(const struct itt_domain *domain)
{
	return likely(domain) ? domain->id : 0;
}

static inline uint32_t itt_string_id(const struct itt_string *string)
{
	return likely(string) ? string->id : 0;
}

#pragma GCC visibility pop

#endif
