/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The recorder's part that finds the targets which have loaded librunsa-itt.so, keeps them awake and
 * reads their boards. The work that they can cause between two drains is bounded.
 */
#ifndef RUNTIME_ITT_ITT_H
#define RUNTIME_ITT_ITT_H

#include "runtime/itt/program.h"
#include "sampler/sampler.h"

/* It starts zeroed. */
struct itt {
	struct itt_round round;
	struct sampler *sampler; /* from itt_attach() until itt_finish() */
	const struct sampler_request *request;
	struct map programs; /* by pid */
	size_t attached_count;
	size_t parted_count; /* since the last drain; each gets a smaller share of the work */
	struct strings notes; /* that are still to be written */
	size_t note_count;
	uint32_t noted_segment;
	uint64_t busy_time; /* when a ring last filled fast */
	bool has_open; /* the last roll call may have listed some */
	bool is_expected; /* a command that runsa starts will have the library */
	bool awaits_resume; /* the collection has been paused from its start */
	bool wants_resume; /* and a program has called __itt_resume */
};

void itt_deinit(struct itt *itt);

/* For each sideband record, before it is applied. Returns true for one that is only about ITT. */
bool itt_notice(struct itt *itt, const struct sampdrv_record *record);

/* Between the listing and the start, so that no task of the collection is missed. */
void itt_attach(struct itt *itt, struct sampler *sampler, const struct sampler_request *request);

/* The rest is for when the recorder has begun, at @start. */
void itt_begin(struct itt *itt, uint64_t start);

/* After each drain. */
void itt_tend(struct itt *itt);

/* Whether the next drain should come within a few milliseconds. */
bool itt_wants_haste(const struct itt *itt);

/* Before each save: lists the tasks that are open, and lets go of programs that have ended. */
void itt_call_roll(struct itt *itt);

/* These two may come before the beginning. */
void itt_pause(struct itt *itt, uint64_t time);
void itt_resume(struct itt *itt, uint64_t time);

/* After the last drain and its itt_tend(). */
void itt_finish(struct itt *itt);

#endif
