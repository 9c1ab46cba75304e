/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a process's machine code, to work out the stack frames that no unwind table describes. Its
 * files and its memory can stall a reader indefinitely, so a worker process reads them, and the
 * collector spends only a bounded share of its time waiting for that.
 */
#ifndef WALKER_CODE_READER_H
#define WALKER_CODE_READER_H

#include "base/worker.h"
#include "process/space.h"
#include "result/directory.h"
#include "unwind/frame.h"

struct code_chunk;
struct known_frame;

/* Set one of the first two, and zero the rest. */
struct code_reader {
	bool is_direct; /* this process is a worker already, and reads the memory itself */
	const struct result_directory *directory;
	/* The caller sets these three. */
	uint64_t time; /* on the records' clock, and later than the samples to come */
	uint64_t steps_left; /* the budget of lookahead.h */
	unsigned int fetches_left; /* the budget for code that is in no cache */
	struct code_chunk *chunks; /* these two are caches, made when first needed */
	struct known_frame *frames;
	struct worker worker; /* which has a deadline while a request has no reply */
	uint64_t asked_cgroup;
	VECTOR(uint64_t) stalled_cgroups; /* are not asked about again */
	uint64_t waited_until; /* when the waiting so far will have been paid for */
};

void code_reader_deinit(struct code_reader *reader);

/* The frame at @address in the process of @sample, which has @space; or an unknown one. */
struct frame code_reader_look_ahead(struct code_reader *reader, const struct space *space,
				    const struct sampdrv_sample *sample, uint64_t address);

/*
 * Whether that process has the @size @bytes at @address, which are at most an instruction's worth.
 */
bool code_reader_finds(struct code_reader *reader, const struct space *space,
		       const struct sampdrv_sample *sample, uint64_t address, const char *bytes,
		       size_t size);

#endif
