/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile is a result that has been opened for reading. Opening makes one pass over it and keeps
 * everything but the samples: modules, containers, marks, and the kernel's accounts of CPU time.
 * Any of those may be recorded long after the samples that it explains. The samples are never held
 * in memory. A query (query.h) streams them, with their threads and stacks, each time it is
 * replayed.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "naming/stack.h"
#include "profile/account.h"
#include "profile/container.h"
#include "profile/extent.h"
#include "profile/quota.h"
#include "profile/thread.h"
#include "profile/track_index.h"
#include "profile/wait.h"

struct profile_sample {
	uint64_t time; /* since the start of the result */
	/*
	 * What it counts for. That is its events, except for the cycles that measure time: their weight
	 * is that time, in cycles at the result's average frequency.
	 */
	uint64_t weight;
	const struct profile_thread *thread;
	struct profile_stack *stack;
	uint32_t cpu;
	uint32_t event;
	const struct profile_wait *wait; /* NULL, unless this stands for a wait */
	const struct profile_track_event *task; /* NULL, unless this stands for a task */
	struct profile *profile; /* of a true sample, for finding the task that it fell in */
	uint64_t events; /* scaled, if its event took turns on the counters */
	struct cursor sections; /* see result/sections.h; they last only for a visitor's call */
	bool is_missing; /* it stands for CPU time that no sample covers, and has no CPU or events */
};

struct profile_count {
	uint64_t samples;
	uint64_t weight; /* stops at INT64_MAX, as does the next */
	uint64_t events;
};

struct profile_event {
	bool estimated; /* it took turns on the counters */
	bool sampled; /* filters aside */
	bool had_counter; /* on a CPU where it took turns */
	uint32_t starved_cpus; /* where its turn never came */
};

struct profile {
	struct result_reader reader;
	const struct result_run *run;
	struct names names;
	struct profile_code code;
	struct profile_containers containers;
	struct names notes;
	const char *end_reason; /* or NULL */
	struct map shares;
	struct profile_extent extent;
	struct profile_quotas quotas;
	struct profile_accounts accounts;
	bool has_stacks; /* callers were asked for */
	bool has_switches; /* it has context switches, or its analysis records them */
	struct profile_track_index track;
	struct result_outcome outcome;
	struct profile_event events[RESULT_MAX_EVENTS];
};

/* Opens the result at @path, or the latest if that is NULL. @profile must not move afterwards. */
MUST_CHECK struct error *profile_init(struct profile *profile, const char *path);
void profile_deinit(struct profile *profile);

/* Scales a sample's weight by its event's share of the time on its CPU. */
uint64_t profile_scale(struct profile *profile, const struct result_sample *sample);

/* Scaling carries its rounding from sample to sample. This makes each replay start alike. */
void profile_rewind_scaling(struct profile *profile);

/* Cycles for each second of the samples' CPU time, or 0 if that was not measured. */
static inline uint64_t profile_measured_frequency(const struct profile *profile)
{
	return profile->accounts.frequency ?: profile->outcome.counts.frequency;
}

/* Whether the analysis is one that is about waits, or about concurrency. */
bool profile_is_about_waits(const struct profile *profile);
bool profile_is_about_concurrency(const struct profile *profile);

/* Whether the collection ended in good order, and all that it wrote could be read. */
bool profile_is_complete(const struct profile *profile);

/* False for an event that never got a counter: its total is unknown, not zero. */
bool profile_is_counted(const struct profile *profile, size_t event);

/* The event that ranks rows and weighs exports: the first that was counted. */
size_t profile_lead_event(const struct profile *profile);

static inline uint64_t profile_add_weights(uint64_t a, uint64_t b)
{
	return MIN(MIN(a, INT64_MAX) + MIN(b, INT64_MAX), INT64_MAX);
}

static inline void profile_count_add(struct profile_count *count,
				     const struct profile_sample *sample)
{
	count->samples += !sample->is_missing;
	count->weight = profile_add_weights(count->weight, sample->weight);
	count->events = profile_add_weights(count->events, sample->events);
}

#endif
