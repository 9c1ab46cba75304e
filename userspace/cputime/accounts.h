/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An account is the CPU time that the kernel has charged over some interval, to one process or to
 * the targets as a whole. Reports scale each process's samples of cycles to its account, and show
 * what is left of the targets' account as time that was not sampled. Where it is unsure, an account
 * errs on the low side.
 */
#ifndef CPUTIME_ACCOUNTS_H
#define CPUTIME_ACCOUNTS_H

#include "base/map.h"
#include "cputime/quotas.h"
#include "record/recorder.h"

struct cgroup_account {
	uint64_t id; /* of the cgroup that was last found at the path, or 0 */
	struct cpu_usage usage;
};

/* What the targets have used since their last record. */
struct target_account {
	uint64_t begin;
	uint64_t time;
	uint64_t children_time; /* that parents have gained by waiting for children */
	/* Of processes that have gone, in this round and the last: their parents may gain it too. */
	uint64_t gone_time[2];
	uint32_t thread; /* that has the most of `time` */
	uint64_t thread_time;
};

struct accounts {
	const struct feature_context *context;
	const struct sampler_request *request;
	const struct sampler *sampler;
	const struct quotas *quotas;
	const struct family *family;
	uint32_t event;
	uint32_t modes; /* that it was asked to count: SAMPDRV_EVENT_* */
	uint32_t counted_modes;
	bool has_targets; /* whose time is all meant to be sampled */
	uint64_t start_time; /* of this stretch of sampling, on the records' clock */
	uint64_t pause_time; /* or UINT64_MAX */
	uint64_t next_round;
	uint64_t tick_time;
	struct map processes;
	VECTOR(struct cgroup_account) cgroups; /* one for each path that is selected */
	struct target_account targets;
	struct cpu_usage split; /* the targets', so far */
};

/* @event measures time. */
void accounts_init(struct accounts *accounts, const struct feature_context *context,
		   uint32_t event);
void accounts_deinit(struct accounts *accounts);

/* Just after the sampler has started, each time. */
void accounts_begin(struct accounts *accounts);

/* These three are hooks of record/feature.h, whose state is the accounts. */
bool accounts_notice(void *state, const struct sampdrv_record *record);
void accounts_add_process(void *state, uint32_t pid);

/*
 * Unless the sampler tells a process's time at its end, all that it used since the last reading
 * is then lost. So this reads the clocks of those that have samples often.
 */
void accounts_tick(void *state);

/* Adds the records up to now, if @at_once or if enough time has passed for what that costs. */
void accounts_record(struct accounts *accounts, bool at_once);

/* Just before the sampler pauses or stops. */
void accounts_end(struct accounts *accounts);

/* The share of user mode in the targets' time, or 1 if that is not known. */
double accounts_user_share(const struct accounts *accounts);

/* The rest is for the files that implement the above. */

#define ACCOUNTS_BOTH_MODES (SAMPDRV_EVENT_USER | SAMPDRV_EVENT_KERNEL)

/* Moves *@last on to @now, and returns by how much. Rounding can make a total seem to fall. */
static inline uint64_t accounts_advance(uint64_t *last, uint64_t now)
{
	uint64_t before = *last;

	*last = MAX(before, now);
	return *last - before;
}

/* Notes that @time is for the most part that of @thread, a number in this segment. */
void accounts_name_user(struct accounts *accounts, uint32_t thread, uint64_t time);

/* accounts_processes.c */
void accounts_begin_processes(struct accounts *accounts);
void accounts_record_processes(struct accounts *accounts);

#endif
