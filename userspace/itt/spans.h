/* SPDX-License-Identifier: MIT */
/*
 * Whatever begins and ends: tasks, frames, regions, events and pauses. The first four functions are
 * the ones that programs call most, and are written to a budget of instructions.
 */
#ifndef ITT_SPANS_H
#define ITT_SPANS_H

#include "itt/names.h"

#pragma GCC visibility push(hidden)

void itt_task_begin(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
		    const struct itt_string *name);
void itt_task_end(const struct itt_domain *domain);
void itt_task_begin_overlapped(const struct itt_domain *domain, struct itt_id id,
			       struct itt_id parent, const struct itt_string *name);
void itt_task_end_overlapped(const struct itt_domain *domain, struct itt_id id);

/* In the rest, a @time of 0 is now. */
void itt_push(uint32_t domain, uint32_t name, uint64_t time);
void itt_pop(uint64_t time);

/* What tells an open thing that does not nest from others. Any thread may close it. */
struct itt_key {
	uint64_t hash;
	uint32_t domain;
	enum itt_kind kind;
};

struct itt_key itt_key_of(enum itt_kind kind, uint32_t domain, struct itt_id id);
bool itt_is_open(struct itt_key key);
void itt_open(struct itt_key key, uint32_t name, uint64_t time);

/* Returns whether it was open. */
bool itt_close(struct itt_key key, uint64_t time);

/* Records what needs no place, as the calling thread's. An end of 0 is now, as is a marker's begin. */
void itt_tell(struct itt_record record);

int itt_event_start(int event);
int itt_event_end(int event);

void itt_pause(void);
void itt_resume(void);
void itt_detach(void);

/* For shared.c: the calling thread is ending; the process has a new board. */
void itt_abandon_tasks(void);
void itt_inherit_pause(void);

#pragma GCC visibility pop

#endif
