/* SPDX-License-Identifier: MIT */
/*
 * The handles that a program creates for its domains, strings and counters. Equal names give the
 * same handle, which is never freed and survives a fork. When there is no more room, every new name
 * gives one handle that is called "[too many names]".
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

struct itt_counter_state {
	uint32_t name;
	uint32_t domain;
	uint64_t count;
	struct itt_counter handle;
};

struct itt_counter_state *itt_counter_state_create(uint32_t name, uint32_t domain, int type);

/* The state of @counter, which the static part of ITT in the program may have created. */
struct itt_counter_state *itt_counter_state_of(const struct itt_counter *counter);

/* Copies all names so far to @shared. Later ones are added once it is the process's buffer. */
void itt_copy_names(struct itt_shared *shared);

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
