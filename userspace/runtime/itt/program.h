/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One instrumented process in a collection. This copies the spans and the names of generated code
 * from its shared buffer into the result, within a budget of work for each round.
 */
#ifndef RUNTIME_ITT_PROGRAM_H
#define RUNTIME_ITT_PROGRAM_H

#include "record/recorder.h"
#include "runtime/itt/shared.h"

struct jit;
struct result_track_event;

/* Times are on the records' clock. */
struct itt_round {
	struct feature_context *context;
	struct jit *jit;
	uint64_t start; /* of the collection */
	uint64_t now; /* the sideband has told of all before this */
	uint64_t quiet_begin; /* spans wholly within the collection's latest pause are dropped */
	uint64_t quiet_end;
	uint64_t lost; /* since the last snapshot */
	int64_t budget; /* the work that a program may still cause, in records */
	bool is_busy; /* a ring fills so fast that it needs early drains */
	struct strings notes; /* that are still to be written */
	size_t note_count;
};

struct itt_ring_reader {
	uint64_t tail;
	uint64_t last; /* the identity of the latest record, which may still seem open */
};

struct itt_program {
	struct sampdrv_mapping announcement; /* without its path */
	struct itt_shared
		*shared; /* NULL until it is known to be a target, and if it was refused */
	int file; /* of the shared buffer, if there is one */
	char *cgroup_path; /* or NULL */
	uint64_t cgroup;
	int64_t offset; /* its clock less the records' */
	uint64_t since; /* when it was last woken */
	uint64_t exit_time; /* of its latest thread to end */
	uint64_t lost; /* as the shared buffer last had it */
	bool is_new; /* it made its shared buffer during the collection */
	bool is_alive; /* set only while the programs that have ended are looked for */
	bool is_broken; /* it was refused or has written nonsense, and is read no further */
	char *failure_note; /* the note that says so, for each segment; or NULL */
	bool noted_threads;
	bool noted_too_many;
	bool noted_gap;

	VECTOR(struct itt_ring_reader) readers; /* by slot */
	size_t next_slot;
	uint32_t segment; /* in which the next two are good */
	struct map labels;
	struct map unknown_threads; /* threads that the sideband does not know, by inner tid */
	struct map unknown_names; /* what such threads call themselves, in any segment */
	struct map tids; /* by inner tid */
	bool has_fresh_tids;

	size_t code_read;
	size_t code_withdrawn;
};

void itt_program_deinit(struct itt_program *program);

/* Passes over what the rings hold now. */
void itt_program_skip(struct itt_program *program);

/* Notes a call of __itt_resume(), if the collection is waiting for one. */
void itt_program_look_for_resume(const struct itt_program *program, struct itt_round *round);

/* Writes the spans that have ended, as far as the budget goes. */
void itt_program_drain(struct itt_program *program, struct itt_round *round);

/* Likewise, and then those that are open: for the time being, or for good if this @is_last. */
void itt_program_snapshot(struct itt_program *program, struct itt_round *round, bool is_last);

/*
 * Adds a note that starts with the process's name. A broken program's first is kept as its failure
 * note.
 */
PRINTF_LIKE(3)
void itt_program_note(struct itt_program *program, struct itt_round *round, const char *format,
		      ...);

/* labels.c: the numbers that a record needs in this segment. */
uint32_t itt_label_number(struct itt_program *program, struct itt_round *round,
			  const struct itt_record *record);

/* Returns false if the sideband has not told of the thread, unless that is to be @overlooked. */
bool itt_thread_number(struct itt_program *program, struct itt_round *round, uint32_t inner_tid,
		       bool overlooked, uint32_t *number);
bool itt_name_thread(struct itt_program *program, struct itt_round *round, uint32_t inner_tid,
		     uint32_t name);

/* code.c: passes on the names of generated code. */
void itt_program_read_code(struct itt_program *program, struct itt_round *round);

#endif
