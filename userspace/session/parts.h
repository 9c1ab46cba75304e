/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of collection.h share. */
#ifndef SESSION_PARTS_H
#define SESSION_PARTS_H

#include <sys/utsname.h>

#include "control/control.h"
#include "cputime/speeds.h"
#include "flight/trigger.h"
#include "flight/window.h"
#include "session/collection.h"
#include "wait/scan.h"

struct flight {
	struct window window;
	struct trigger trigger;
	uint64_t wanted_since; /* when a save was asked for that is still to be made, or 0 */
	bool wants_dump;
	char *spike; /* the one to be saved, in words; or NULL */
	uint32_t dump_number; /* the last that was used */
	uint32_t spike_number;
	struct strings spikes; /* the suffixes of those that are kept, oldest first */
};

struct collection {
	const struct collection_plan *plan;
	struct collection_observer *observer;
	struct signals signals;
	struct targets targets;
	struct containers *containers;
	struct result_directory directory;
	struct sampler_request request;
	struct choice choice;
	struct recorder recorder;
	struct blocked_scan scan;
	struct control control;
	struct result_run run; /* as the result has it */
	struct utsname host;
	char *target; /* in words */
	const char *stop_request; /* the command that asked for the end, or NULL */
	bool cut_short; /* it stopped before its user wanted it to */
	bool paused;
	uint64_t pause_time; /* when that began, on the records' clock */
	uint64_t resume_after; /* 0 once nothing is due */
	struct stats stats; /* as last saved */
	const char *sampler_note;
	struct quotas quotas;
	struct cpu_speeds speeds;
	struct flight flight;
	uint64_t start_time; /* these three on this process's clock */
	uint64_t save_time;
	uint64_t speeds_time;
};

static inline bool collection_takes_everything(const struct collection *collection)
{
	return !collection->request.pid_count && !collection->request.by_cgroup;
}

/* collection.c: writes all that has been drained, the books, and the accounts that are due. */
void collection_save(struct collection *collection);

/* What counts against the data limit, in bytes. */
uint64_t collection_data_size(const struct collection *collection);

/* Passes a sentence on to the observer. */
void collection_tell(struct collection *collection, const char *news);

/* targets.c */
MUST_CHECK struct error *collection_find_targets(struct collection *collection);
NEVER_NULL char *collection_describe_targets(const struct collection *collection);

/* Makes targets of the descendants that /proc shows and the sideband has not told of. */
void collection_find_descendants(struct collection *collection);

/* accounts.c: once the sampler has been chosen. */
void collection_init_accounts(struct collection *collection);

/* These start and pause the sampler, and the accounts of CPU time with it. */
MUST_CHECK struct error *collection_start_sampler(struct collection *collection);
void collection_pause_sampler(struct collection *collection);

/* Right after a drain: adds the accounts that are due, or with @at_once all up to now. */
void collection_record_accounts(struct collection *collection, bool at_once);

/* reasons.c: the first returns why to stop now, to be freed; or NULL. */
char *collection_reason_to_stop(struct collection *collection, bool signalled);
const char *collection_describe_ending(enum sampdrv_ending ending);

/* After a collection that was cut short: lets its command run for as long as it was meant to. */
void collection_await_command(struct collection *collection);

/* flight.c: the first comes once the sampler has started, and its failure is final. */
MUST_CHECK struct error *collection_prepare_flight(struct collection *collection);
void collection_tell_trigger(struct collection *collection);
void collection_deinit_flight(struct collection *collection);

/* For the first segment. */
void collection_open_segment(struct collection *collection);

/* Right after a drain: begins and drops segments, and saves the window when that is wanted. */
void collection_tend_segments(struct collection *collection);
void collection_want_dump(struct collection *collection);

/* Makes now any save that has been waiting. */
void collection_save_wanted(struct collection *collection);

/* commands.c: these go on a paused or a running collection alike. */
void collection_pause(struct collection *collection);
MUST_CHECK struct error *collection_resume(struct collection *collection);

/* Carries out a command, if one has come. */
void collection_obey(struct collection *collection);

/* Once the result is whole, or has met @error: answers those who wait. */
void collection_answer_last(struct collection *collection, const struct error *error);

#endif
