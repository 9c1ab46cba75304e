/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names of generated code. What an address is called depends on the time, so such a frame is first
 * dated: its module becomes a number that stands for one piece of code.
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

/* For code.h's files: the id behind a module's number, which is another only in a dated frame. */
uint64_t profile_generated_module(const struct profile_generated *generated, uint64_t module);

/* Likewise: what lies at a dated frame. The function is NULL for any other. */
struct profile_frame profile_generated_frame(struct profile_code *code,
					     const struct result_frame *frame);

#endif
