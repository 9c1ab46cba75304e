/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The stacks of a page, as tables of numbers. A stack is a frame and the stack that called it, and
 * begins with frames for its container and its process. Several sequences share the tables, and a
 * function has the same number in all of them.
 */
#ifndef VIEWER_STACKS_H
#define VIEWER_STACKS_H

#include "query/sequence.h"
#include "viewer/columns.h"

#define VIEWER_MAX_STACKS (1 << 23)

/* Texts are given by their numbers, and 0 is the empty one. */
struct viewer_frame {
	uint32_t function;
	uint32_t file;
	uint32_t line;
	uint32_t place; /* the same in all frames of one file and line */
	uint32_t inlined;
};

struct viewer_stacks {
	/* In a comparison, functions of one name are one, whatever their modules. */
	const struct profile *profile;
	const struct profile *baseline; /* or NULL */
	struct pool texts; /* each with its NUL */
	struct pool functions;
	struct pool places;
	struct pool frames;
	struct call_tree stacks;
	/* The source files, by their texts' numbers, of code that is not the very same in both. */
	struct map rebuilt;
	/* The rest is of the current sequence. */
	const struct profile_sequence *sequence;
	VECTOR(uint32_t) frame_numbers;
	VECTOR(uint32_t) tops; /* the stack that each thread's lie below */
	struct call_graft graft;
};

void viewer_stacks_init(struct viewer_stacks *stacks, const struct profile *profile,
			const struct profile *baseline);
void viewer_stacks_deinit(struct viewer_stacks *stacks);

/* The number of @text, which may be NULL. */
uint32_t viewer_stacks_text(struct viewer_stacks *stacks, const char *text);

/* Makes @sequence the current one. */
void viewer_stacks_begin(struct viewer_stacks *stacks, const struct profile_sequence *sequence);

/* The stack of one of its steps. */
uint32_t viewer_stacks_add(struct viewer_stacks *stacks, const struct profile_step *step);

/* Appends the tables to @block, and says in @head where they are. */
void viewer_stacks_finish(const struct viewer_stacks *stacks, struct buffer *block,
			  struct json *head);

#endif
