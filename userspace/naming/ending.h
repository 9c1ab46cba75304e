/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stack's ending says why it has no more frames: it is whole, or unwinding stopped early. This
 * table has the words that users see for each, with the cause and a remedy.
 */
#ifndef NAMING_ENDING_H
#define NAMING_ENDING_H

#include "base/error.h"
#include "result/format.h"

/* An ending is an enum result_stack_end, or one of these. */
enum {
	PROFILE_ENDING_OTHER = 14, /* one that this version does not know */
	PROFILE_ENDING_LOST, /* its callers' record is missing from the result */
	PROFILE_ENDING_COUNT,
};

struct profile_ending {
	const char *name; /* in the column stack-end */
	const char *root; /* the label that trees show above its frames; NULL if it is not broken */
	const char *cause; /* NULL for a whole stack */
	const char *remedy; /* or NULL */
};

/* By ending. A number that is not in use has no name. */
extern const struct profile_ending profile_endings[PROFILE_ENDING_COUNT];

/* The ending that a record's number stands for. */
unsigned int profile_ending_of(uint32_t recorded);

/* Replaces @text, an ending's name or root in any letter case, by its proper name. */
MUST_CHECK struct error *profile_ending_find(const char **text);

#endif
