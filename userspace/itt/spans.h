/* SPDX-License-Identifier: MIT */
/*
 * Records spans: ITT's tasks, frames, regions, events and pauses. Nested tasks go on the thread's
 * stack, and all others in a table that any thread can reach. The first four functions are the ones
 * that programs call most, so each has a budget of instructions.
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

/* Identifies an open span that does not nest. Any thread may close it. */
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

/*
 * Writes a record that was never open, such as a marker, for the calling thread. An end of 0 means
 * now, and a marker begins when it ends.
 */
void itt_write_record(struct itt_record record);

int itt_event_start(int event);
int itt_event_end(int event);

void itt_pause(void);
void itt_resume(void);
void itt_detach(void);

/* For shared.c, when the calling thread ends and when the process has a new buffer. */
void itt_abandon_spans(void);
void itt_inherit_pause(void);

#pragma GCC visibility pop

#endif
