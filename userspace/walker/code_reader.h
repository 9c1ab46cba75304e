/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Looking at a process's code, for the frames that no table describes. Reading its files or its
 * memory can stall for as long as it likes, so a helper does that, and the wait is rationed.
 */
#ifndef WALKER_CODE_READER_H
#define WALKER_CODE_READER_H

#include "base/helper.h"
#include "process/space.h"
#include "result/directory.h"
#include "unwind/frame.h"

struct code_chunk;
struct known_frame;

struct code_reader {
	bool is_direct; /* this is a helper already, and reads the memory for itself */
	const struct result_directory *directory;
	uint64_t
		time; /* on the records' clock, and later than the samples to come; the user sets it */
	uint64_t steps_left; /* for lookahead.h; likewise */
	unsigned int fetches_left; /* of code that is in no cache; likewise */
	struct code_chunk *chunks; /* these two are caches, made when first needed */
	struct known_frame *frames;
	pid_t helper;
	int channel; /* or -1 */
	struct lingering lingering;
	uint64_t asking_time; /* of a request that has no reply yet, or 0 */
	uint64_t asked_cgroup;
	VECTOR(uint64_t) stalled_cgroups; /* are not asked about again */
	uint64_t waited_until; /* when the waiting so far will have been paid for */
};

void code_reader_init(struct code_reader *reader, const struct result_directory *directory);
void code_reader_deinit(struct code_reader *reader);

/* The frame at @address in the process of @sample, which has @space; or an unknown one. */
struct frame code_reader_look_ahead(struct code_reader *reader, const struct space *space,
				    const struct sampdrv_sample *sample, uint64_t address);

/* Whether that process has the @size @bytes at @address, which are at most an instruction's worth. */
bool code_reader_finds(struct code_reader *reader, const struct space *space,
		       const struct sampdrv_sample *sample, uint64_t address, const char *bytes,
		       size_t size);

#endif
