/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finding code that mremap() has moved or extended, of which perf reports nothing.
 *
 * Before a sample is passed on, its process is checked as it is now, which covers all of its samples
 * up to now. The kernel's count of its executable memory costs little to read, and is compared with
 * what the records add up to. The mappings themselves are read if that differs, if pages of files
 * have gone, if the sample is where no code is known to be, and now and then regardless.
 *
 * The tracepoints of mremap() would tell at once, but they slow every system call on the machine.
 */
#ifndef SAMPLER_PERF_MOVES_H
#define SAMPLER_PERF_MOVES_H

#include "base/map.h"
#include "sampler/perf/maps_reader.h"
#include "sampler/perf/rings.h"

struct watched_space;

/* Zeroed but for the rings, it is empty. */
struct perf_moves {
	const struct perf_rings *rings;
	struct map spaces;
	struct watched_space *last;
	struct worker reader;
	uint64_t paid_until; /* the checks so far have used up their share of the time until then */
};

/* During a drain, and before @sample: brings the mappings that @sink has for it up to date. */
void perf_moves_check(struct perf_moves *moves, const struct sampdrv_sample *sample,
		      struct record_sink *sink);

/* Forgets the address spaces that have had no sample for a while before @time. */
void perf_moves_forget(struct perf_moves *moves, uint64_t time);
void perf_moves_deinit(struct perf_moves *moves);

#endif
