/* SPDX-License-Identifier: GPL-2.0-only */
/* A result thread by thread, for the formats that give each a lane on a time line. */
#ifndef EXPORT_LANES_H
#define EXPORT_LANES_H

#include "export/export.h"
#include "export/measure.h"

/* Above any that Linux gives out. */
#define EXPORT_FIRST_SPARE_ID 10000000

/* The shapes of track events, and then waits. */
enum export_stretch_kind {
	STRETCH_TASK = RESULT_SHAPE_NESTED,
	STRETCH_SPAN = RESULT_SHAPE_SPAN,
	STRETCH_MARKER = RESULT_SHAPE_INSTANT,
	STRETCH_COUNTER = RESULT_SHAPE_COUNTER,
	STRETCH_WAIT,
};

/* Texts last with the profile. */
struct export_stretch {
	struct profile_range time;
	const char *name; /* of the task, or of the wait's cause */
	const char *detail; /* the task's domain, or the function that waited; or "" */
	const char *arguments; /* in words, or "" */
	double value; /* of a counter */
	uint32_t depth; /* of a task */
	uint32_t thread;
	enum export_stretch_kind kind;
};

/* A thread under one name, in one program and container. */
struct export_lane {
	const struct profile_thread *thread;
	/* The real ids, unless a heavier lane's process or thread has those; then spare ones. */
	uint32_t pid;
	uint32_t tid;
	uint64_t weight;
	const struct profile_step *steps; /* in order of time */
	size_t step_count;
	const struct export_stretch *stretches; /* by kind, then by beginning, the outer first */
	size_t stretch_count;
};

/* Set the sequence's flags and the next member, and zero the rest. */
struct export_lanes {
	struct profile_sequence sequence;
	bool with_stretches;

	struct export_measure measure;
	uint64_t interval; /* between a busy thread's samples; a millisecond if that is unknown */
	VECTOR(struct export_lane) list; /* heaviest first */
	VECTOR(struct export_stretch) stretches;
	uint32_t spare_id; /* the next that is free */
	bool overflowed;
};

/* Replays @query. */
MUST_CHECK struct error *export_lanes_build(struct export_lanes *lanes,
					    struct profile_query *query);
void export_lanes_deinit(struct export_lanes *lanes);

/* "redis-server", or with its container "redis-server in cache". To be freed. */
NEVER_NULL char *export_lane_process(const struct export_lane *lane);

/* When the time that @step stands for began: at the sample before, unless the thread was away. */
uint64_t export_lane_began(const struct export_lanes *lanes, const struct export_lane *lane,
			   const struct profile_step *step);

#endif
