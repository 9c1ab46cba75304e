/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adds up the samples of each function by instruction and by source line, as perf annotate does.
 * Only a sample's innermost frame counts.
 */
#ifndef QUERY_ANNOTATION_H
#define QUERY_ANNOTATION_H

#include "base/dict.h"
#include "profile/query.h"

struct profile_instruction {
	uint64_t offset;
	uint64_t address; /* as in objdump; without a text, as profile_code_offset() gives it */
	const char *text; /* interned; NULL if the code cannot be had */
	const struct profile_source *source; /* or NULL */
	struct profile_cost cost;
	uint64_t module; /* of a sampled one, as in its frame */
};

struct profile_line {
	const char *file;
	uint32_t number;
	struct profile_cost self;
	struct profile_cost total; /* with what was inlined there */
};

struct profile_listing {
	const struct profile_function *function;
	struct profile_cost cost;
	const char *problem; /* why its instructions have no texts, or NULL */
	DICT(struct profile_instruction) instructions; /* in order */
	DICT(struct profile_line) lines; /* with samples; its own file first, and in order */
	struct profile_cost without_line;
};

/* A zeroed one is empty. */
struct profile_annotation {
	const struct profile_query *query;
	DICT(struct profile_listing) listings; /* heaviest first */
	size_t listed; /* the first so many are whole; the rest have only their cost */
};

/* Replays @query, and lists its heaviest @limit functions. */
MUST_CHECK struct error *profile_annotation_build(struct profile_annotation *annotation,
						  struct profile_query *query, size_t limit);
void profile_annotation_deinit(struct profile_annotation *annotation);

#endif
