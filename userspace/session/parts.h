/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of session/ share. Features see only the context, and others collection.h. */
#ifndef SESSION_PARTS_H
#define SESSION_PARTS_H

#include "control/control.h"
#include "record/recorder.h"
#include "session/choice.h"
#include "session/collection.h"

struct collection {
	const struct collection_plan *plan;
	struct feature_context context;
	struct signals signals;
	struct loop loop;
	struct targets targets;
	struct result_directory directory;
	struct sampler_request request;
	struct choice choice;
	struct control control;
	struct result_run run; /* as the result has it */
	struct utsname host;
	char *target; /* in words */
	const char *sampler_note;
	const char *stop_request; /* the command that asked for the end, or NULL */
	bool cut_short; /* it stopped before its user wanted it to */
	uint64_t resume_after; /* since the start; 0 once nothing is due */

	/* On the records' clock. */
	uint64_t pause_time;
	uint64_t segment_time;

	/* By clock_now(), which differs from that in a time namespace. */
	uint64_t start_time;
	uint64_t save_time;
};

/* features.c */
void collection_add_features(struct feature_context *context);

/* containers.c: gives the sampler the selected cgroups that it does not have yet. */
MUST_CHECK struct error *collection_follow_containers(const struct feature_context *context);
extern const struct feature containers_feature;

/* targets.c: selects containers, attaches to processes, and forks the command without running it. */
MUST_CHECK struct error *collection_find_targets(struct collection *collection);
NEVER_NULL char *collection_describe_targets(const struct collection *collection);

/* Makes targets of the descendants that /proc shows and the sideband has not told of. */
void collection_find_descendants(struct feature_context *context);

/* saving.c: writes all that has been drained, and the sample counts. See the hook save(). */
void collection_save(struct collection *collection, bool is_urgent);

/* After the recorder has opened a segment: adds what each must have. */
void collection_open_segment(struct collection *collection);

/* The context's next_segment(). */
void collection_next_segment(struct feature_context *context, bool is_urgent);

/* After each tick: begins a segment and saves, each if it is due. */
void collection_save_when_due(struct collection *collection);

/* Takes over @error, which may be NULL. Once there is a result to lose, an error is only a note. */
void collection_note_error(const struct feature_context *context, struct error *error);

/* pausing.c: these turn sampling on and off. */
MUST_CHECK struct error *collection_start_sampler(struct feature_context *context);
void collection_pause_sampler(struct feature_context *context);

/* These do so for the user, and do nothing if the collection is in that state already. */
void collection_pause(struct collection *collection);
MUST_CHECK struct error *collection_resume(struct collection *collection);

/* commands.c: carries out a command, if one has come. */
void collection_obey(struct collection *collection);

/* Once the result is whole, or has met @error: answers those who wait for the end. */
void collection_answer_last(struct collection *collection, const struct error *error);

/* stopping.c: returns why to stop now, to be freed; or NULL. */
char *collection_reason_to_stop(struct collection *collection, bool signalled);
const char *collection_describe_ending(enum sampdrv_ending ending);

/* After a collection that was cut short: lets its command run for as long as it was meant to. */
void collection_await_command(struct collection *collection);

#endif
