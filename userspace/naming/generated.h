/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names the code that a JIT compiler generated, from the perf maps and jitdumps in a result. A
 * runtime reuses addresses, so the name of an address depends on the time. A frame in such code is
 * therefore first "dated": for a given time, its module id is replaced by a number that stands for
 * one piece of code, which can then be named like any other.
 */
#ifndef NAMING_GENERATED_H
#define NAMING_GENERATED_H

#include "base/map.h"
#include "base/vector.h"
#include "result/format.h"

struct profile_code;

/* A zeroed set is empty. */
struct profile_generated {
	VECTOR(struct generated_entry *) entries;
	struct map spaces; /* by module id */
	size_t size;
	uint64_t work;
	bool overflowed; /* there was too much, so nothing is named */
};

/* The times, on the samples' clock, at which an answer holds. Both ends are included. */
struct profile_validity {
	uint64_t first;
	uint64_t last;
};

void profile_generated_deinit(struct profile_generated *generated);
void profile_generated_add(struct profile_code *code, const struct result_code *recorded);

static inline bool profile_generated_has_names(const struct profile_generated *generated,
					       uint64_t module)
{
	return generated->spaces.count && map_get(&generated->spaces, module);
}

/* Returns @frame as it was at @time, and narrows @validity to when that is so. */
struct result_frame profile_generated_date(struct profile_code *code, struct result_frame frame,
					   uint64_t time, struct profile_validity *validity);

/* The real module id of a dated frame's @module. Any other id is returned as it is. */
uint64_t profile_generated_module(const struct profile_generated *generated, uint64_t module);

/* Names a dated frame. For any other frame, the function is NULL. */
struct profile_frame profile_generated_frame(struct profile_code *code,
					     const struct result_frame *frame);

#endif
