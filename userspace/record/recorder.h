/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns a sampler's records into a result's. Each frame is resolved, there and then, to a module
 * and an offset, so the result needs no mappings.
 */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "base/signals.h"
#include "container/containers.h"
#include "cputime/accounts.h"
#include "record/backlog.h"
#include "record/text_copies.h"
#include "record/unwinder.h"
#include "runtime/itt/itt.h"
#include "runtime/jit/jit.h"
#include "target/targets.h"
#include "wait/switches.h"

struct recorder {
	struct record_sink sink;
	const struct result_directory *directory;
	struct containers *containers;
	bool has_stacks;
	uint32_t sampled_own_pid; /* these two are set before the listing, or are 0 */
	const struct targets *unreleased; /* until the start */
	struct map cgroups; /* those that this segment uses, to whether it tells of them */
	struct map renumbered; /* waiting samples' threads, to their numbers in this segment */
	struct tasks tasks;
	struct family family; /* the processes named, and their descendants */
	struct accounts accounts;
	struct thread *last_thread;
	struct result_writer writer;
	struct contents contents;
	struct jit jit;
	struct stacks stacks;
	struct unwinder unwinder;
	struct text_copies text_copies;
	struct backlog backlog;
	struct switches switches;
	struct itt itt;
	uint64_t segment_time;
	uint32_t crowded_segment; /* the last that says so */
	uint64_t sweep_time;
};

/* The sink takes sideband records from here on, and samples once the recorder has begun. */
void recorder_init(struct recorder *recorder, const struct result_directory *directory,
		   struct containers *containers, bool has_stacks);
void recorder_begin(struct recorder *recorder, struct sampler *sampler,
		    const struct result_run *run);
void recorder_deinit(struct recorder *recorder);

/* The work between drains: copies and forgetting. @time is on the records' clock. */
void recorder_tend(struct recorder *recorder, uint64_t time);

/* Between drains, when the segment is old or full. */
void recorder_next_segment(struct recorder *recorder, uint64_t time);

/* Whether samples, or the files that they need, are still to reach the result. */
bool recorder_awaits_helpers(const struct recorder *recorder);

/* After the last drain: waits for copies and names, for two minutes or until a further signal. */
void recorder_finish(struct recorder *recorder, struct signals *signals);

/* For wait/switches.c: numbers are good in this segment. A stack that waits for a table is RESULT_LATE_STACK. */
uint32_t recorder_add_thread(struct recorder *recorder, const struct result_thread *thread);
struct thread *recorder_find_thread(struct recorder *recorder, uint32_t pid, uint32_t tid,
				    uint64_t cgroup);
uint32_t recorder_number_stack(struct recorder *recorder, const struct sampdrv_sample *out);

/* Whether writing to the result has failed. The error is handed over once. */
bool recorder_has_failed(const struct recorder *recorder);
MUST_CHECK struct error *recorder_take_error(struct recorder *recorder);

#endif
