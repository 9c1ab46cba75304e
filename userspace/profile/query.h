/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A query is one question put to a profile: a filter, and the totals of all that passed it. Reports
 * and exports replay the profile through a query, and then describe it from those totals. They are
 * the query's own, so any number of queries can run on one profile, one after another.
 */
#ifndef PROFILE_QUERY_H
#define PROFILE_QUERY_H

#include "profile/column.h"
#include "profile/metric.h"

/* Counts of samples here are of all events together. */
struct profile_module_totals {
	const struct profile_module *module;
	uint64_t samples;
	uint64_t named_samples;
	uint64_t endings[PROFILE_ENDING_COUNT]; /* of the broken stacks that stop in this module */
	bool in_tree; /* some stack that is shown has a frame in it */
};

struct profile_container_totals {
	const struct profile_container *container;
	uint64_t samples;
};

/* What a replay of context switches found; see schedule/schedule.h. */
struct profile_schedule {
	uint64_t observed; /* the time in the range that was neither paused nor lost */
	bool replayed;
	bool lossy; /* switches were missing */
	bool paused; /* a pause cut waits short */
	bool overflowed; /* there were more stacks than are kept */
};

struct profile_query {
	struct profile *profile;
	struct profile_code *code; /* the profile's */
	struct profile_filter filter; /* its conditions are borrowed */
	struct profile_metrics metrics;
	struct profile_range range; /* the part of the result's time that the filter takes */
	VECTOR(struct profile_mark) marks; /* those in the range */
	VECTOR(struct profile_range) pauses; /* cut to the range */
	struct profile_schedule schedule;
	/* The rest is filled in by profile_replay(). */
	struct profile_count totals[RESULT_MAX_EVENTS];
	struct profile_count busy[RESULT_MAX_EVENTS]; /* without the idle threads */
	uint64_t endings[PROFILE_ENDING_COUNT];
	uint64_t samples;
	uint64_t named_samples;
	uint64_t idle_samples;
	uint64_t paused_samples; /* left out, since their program had called __itt_pause() */
	uint64_t missing_weight; /* the part of the totals that stands for time without samples */
	VECTOR(struct profile_module_totals) modules; /* by index, up to the last that was met */
	VECTOR(struct profile_container_totals) containers; /* all, by index */
};

/* @filter is NULL for everything. Its conditions, and @profile, must outlive @query. */
void profile_query_init(struct profile_query *query, struct profile *profile,
			const struct profile_filter *filter);
void profile_query_deinit(struct profile_query *query);

/*
 * Opens the result at @path as profile_init() does, with @query as the owner of that profile. A
 * query that is zeroed stays so after an error, and closing it then does nothing.
 */
MUST_CHECK struct error *profile_query_open(struct profile_query *query, const char *path,
					    const struct profile_filter *filter);
void profile_query_close(struct profile_query *query);

/* Every replay starts with this. It is an error if the result ends before the range begins. */
MUST_CHECK struct error *profile_query_begin(struct profile_query *query);

/* A sample's thread and stack last only for the call; what they point to lasts with the profile. */
typedef void profile_visitor(void *context, const struct profile_sample *sample);

/*
 * Adds the samples that pass the filter to the totals, and visits them in the order stored unless
 * @visit is NULL. Call it at most once for a query.
 */
MUST_CHECK struct error *profile_replay(struct profile_query *query, profile_visitor *visit,
					void *context);

/* The totals of @module. They move when those of another are first asked for. */
static inline struct profile_module_totals *profile_query_module(
	struct profile_query *query, const struct profile_module *module)
{
	struct profile_module *const *all = query->code->modules.items;

	for (size_t i = query->modules.count; i <= module->index; i++)
		vector_push(&query->modules, (struct profile_module_totals){ all[i] });
	return &query->modules.items[module->index];
}

/* Whether the result has waits, and the filter can be applied to them. */
static inline bool profile_query_has_waits(const struct profile_query *query)
{
	return query->profile->has_switches &&
	       profile_filter_fits(&query->filter, COLUMNS_OF_WAITS);
}

/* How many containers had samples. The host counts as one. */
size_t profile_query_container_count(const struct profile_query *query);

/* Whether any sample was not the host's. */
bool profile_query_has_containers(const struct profile_query *query);

#endif
