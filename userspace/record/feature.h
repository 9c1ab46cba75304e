/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How a feature joins a collection. The session runs the sampler and the recorder stores its
 * samples; all else is a feature, such as names for generated code, waits or the flight recorder.
 * A feature defines one struct feature, and has one line in the table of session/features.c.
 *
 * A collection calls the hooks in this order, and each hook for all features in the table's order:
 *
 *	create			the sampler has been chosen
 *	sideband ...		it lists the threads and mappings that exist
 *	attach			and then it starts, unless the collection starts paused
 *	change(COLLECTION_BEGUN), new_segment
 *	watch, sideband ..., tick	for each drain of the rings: ten times a second or more
 *	save				twice a second
 *	new_segment			every ten seconds or sooner
 *	stop, save
 *	finish			the sampler is gone
 *	destroy			in reverse order, and also if the collection never began
 *
 * The collector is one thread, and the rings fill while a hook runs. So none but finish() may block:
 * whatever touches a container's files or memory belongs in a worker process.
 */
#ifndef RECORD_FEATURE_H
#define RECORD_FEATURE_H

#include "base/loop.h"
#include "process/tasks.h"
#include "record/plan.h"
#include "record/stats.h"
#include "target/family.h"
#include "target/targets.h"

struct control_request;
struct feature_context;
struct json_t;

enum collection_change {
	/* The start time is known and has been announced. Nothing can be written yet. */
	COLLECTION_BEGUN,
	/* A collection that starts paused has its first pause before it has begun. */
	COLLECTION_PAUSED,
	COLLECTION_RESUMED,

	/* Just before and just after sampling is turned on or off, for whatever reason. */
	SAMPLER_STARTING,
	SAMPLER_STARTED,
	SAMPLER_PAUSING,
	SAMPLER_PAUSED,
};

/* Every hook but create() may be NULL. */
struct feature {
	/* Returns the @state that the other hooks get, or NULL to stay out of this collection. */
	void *(*create)(struct feature_context *context);
	void (*destroy)(void *state);

	/* An error keeps the collection from beginning. */
	struct error *(*attach)(void *state);
	void (*change)(void *state, enum collection_change change);

	/* Sees a sideband record before `tasks` does. Returns true to keep it from all others. */
	bool (*sideband)(void *state, const struct sampdrv_record *record);
	/* A process has become a target, and no record has told of its fork. */
	void (*add_process)(void *state, uint32_t pid);

	/* Tells @loop what is to bring the next tick forward. */
	void (*watch)(void *state, struct loop *loop);
	/* All records up to the sampler's `time` have been taken. */
	void (*tick)(void *state);
	/* Takes the place of tick() after the last drain. */
	void (*stop)(void *state);
	/* The result is about to be flushed. With @is_urgent, nothing may be left for next time. */
	void (*save)(void *state, bool is_urgent);
	/*
	 * The writer has opened a segment, and the one before it, if any, is closed and whole on
	 * disk. Each must be readable alone, so the numbers of threads and modules start afresh.
	 */
	void (*new_segment)(void *state);
	/* Completes the feature's part of the result. It may wait: see loop_wait_or_give_up(). */
	void (*finish)(void *state, struct loop *loop);

	/*
	 * Sets the @frame for an address in code that no file names, or returns false to leave that
	 * to the next feature. The recorder caches the answer until the segment or @space changes.
	 */
	bool (*name_frame)(void *state, struct space *space, uint64_t address,
			   const struct sampdrv_sample *sample, struct result_frame *frame);
	/*
	 * Likewise for a frame of SAMPDRV_SECTION_FRAMES, if it is of this feature's kind. The answer
	 * is not cached.
	 */
	bool (*name_typed_frame)(void *state, struct space *space,
				 const struct sampdrv_frame *typed,
				 const struct sampdrv_sample *sample, struct result_frame *frame);
	/* @sample waits for an unwind table, so its frames may come after its process has gone. */
	void (*defer_sample)(void *state, struct space *space, const struct sampdrv_sample *sample);

	/* Returns whether a -command is this feature's, which must then see that it is answered. */
	bool (*obey)(void *state, const struct control_request *request);
	/* Sets keys of the answer to -command status. */
	void (*describe)(void *state, struct json_t *status);
};

/* Where a segment begins. */
struct segment_start {
	uint32_t number;
	uint64_t bytes_before;
	struct stats before;
};

struct joined_feature {
	const struct feature *feature;
	void *state;
};

/* All that a feature may know of its collection. It outlives the features. */
struct feature_context {
	/* What was asked for, and who asked. */
	const struct collection_plan *plan;
	const struct sampler_request *request;
	struct collection_observer *observer;
	struct control *control;

	/* What is profiled. */
	const struct targets *targets;
	struct family family;
	struct containers *containers;
	struct tasks *tasks;

	/* Where records come from, and where they go. */
	struct sampler *sampler; /* NULL in finish() */
	struct record_sink *sink;
	struct recorder *recorder; /* for the functions of recorder.h */
	struct contents *contents;
	struct result_writer *writer;
	const struct result_directory *directory;

	/* How far it has got. */
	uint64_t start_time; /* on the records' clock; 0 until it has begun */
	struct stats stats; /* as last saved */
	bool is_paused;
	bool awaits_resume; /* it began paused, and no command has paused or resumed it since */

	/* What a feature may set or call. */
	bool wants_resume; /* the collection is to resume after this tick */
	struct segment_start oldest; /* of the segments that are kept; it borrows its shares */
	/* Begins a segment now. @is_urgent is for the save() that comes first in a flight recorder. */
	void (*next_segment)(struct feature_context *context, bool is_urgent);

	VECTOR(struct joined_feature) features;
};

/* Creates @feature, and keeps it if it takes part. */
void features_add(struct feature_context *context, const struct feature *feature);
void features_destroy(struct feature_context *context);

/* The state of another feature, or NULL if it takes no part or has not been created yet. */
void *features_find(const struct feature_context *context, const struct feature *feature);

/* Visits the features that have @hook. */
#define features_for_each(joined, context, hook)      \
	vector_for_each(joined, &(context)->features) \
		if (joined->feature->hook)

/* Calls @hook of each feature that has it, with its state and any further arguments. */
#define features_call(context, hook, ...)                                    \
	do {                                                                 \
		features_for_each(joined, context, hook)                     \
			joined->feature->hook(joined->state, ##__VA_ARGS__); \
	} while (0)

/* Passes a sentence on to the user. */
PRINTF_LIKE(2) void feature_tell(const struct feature_context *context, const char *format, ...);

/* The bytes of the segments that are kept, which is what the data limit applies to. */
static inline uint64_t feature_data_size(const struct feature_context *context)
{
	return context->writer->bytes_written - context->oldest.bytes_before;
}

#endif
