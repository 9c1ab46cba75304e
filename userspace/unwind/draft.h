/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An unwind table while it is compiled. Each source of rules, such as .eh_frame or Go's function
 * table, adds a layer, and a layer counts only where earlier ones left a gap. Code is addressed by
 * its offset in the file. Once the table has reached its limits, further code gets no rule.
 */
#ifndef UNWIND_DRAFT_H
#define UNWIND_DRAFT_H

#include "base/pool.h"
#include "object/object.h"
#include "unwind/instruction.h"
#include "unwind/table.h"

#define UNWIND_WORD 8

struct unwind_span {
	uint32_t start;
	uint32_t end;
};

/* The part of an executable PT_LOAD that is code. */
struct unwind_segment {
	struct unwind_span span;
	uint64_t address;
};

struct unwind_piece {
	struct unwind_span span;
	uint32_t rule;
};

NAMED_VECTOR(unwind_pieces, struct unwind_piece);

NAMED_VECTOR(unwind_spans, struct unwind_span);

struct unwind_draft {
	const struct object *object;
	const uint8_t *bytes; /* of the file */
	VECTOR(struct unwind_segment) segments; /* in order, and apart */
	struct unwind_pieces settled; /* the ended layers; likewise */
	struct unwind_pieces layer;
	struct unwind_pieces forced;
	struct pool rules; /* a rule that has nothing but a kind has that kind as its number */
	struct pool expressions;
};

/* For qsort(), on anything that begins with a span. */
int unwind_compare_spans(const void *left, const void *right);

void unwind_draft_init(struct unwind_draft *draft, const struct object *object);

/* Appends the table's bytes to @out, and frees the draft. */
void unwind_draft_finish(struct unwind_draft *draft, struct buffer *out);

/* The offsets of the @size bytes at @address, cut where the code ends. Empty if that is no code. */
struct unwind_span unwind_draft_locate(const struct unwind_draft *draft, uint64_t address,
				       uint64_t size);

static inline struct cursor unwind_draft_code(const struct unwind_draft *draft, uint32_t start,
					      uint32_t end)
{
	return cursor_over(draft->bytes + start, end - start);
}

/* The rest of the file. Empty if @offset is not in it. */
static inline struct cursor unwind_draft_code_from(const struct unwind_draft *draft,
						   uint32_t offset)
{
	return cursor_from(draft->object->bytes, offset);
}

/* Decodes the first instruction of @rest, and takes it off. */
static inline struct instruction unwind_draft_take(const struct unwind_draft *draft,
						   struct unwind_span *rest)
{
	struct instruction instruction =
		instruction_decode(unwind_draft_code(draft, rest->start, rest->end));

	rest->start = MIN(rest->start + instruction.size, rest->end);
	return instruction;
}

/* Moves *@offset on to where @bytes are next found before @end. False if they are not. */
bool unwind_draft_search(const struct unwind_draft *draft, uint32_t *offset, uint32_t end,
			 const char *bytes, size_t size);

/* Interns @rule, which must be valid, and returns its number. */
uint32_t unwind_draft_rule(struct unwind_draft *draft, const struct unwind_rule *rule);

/* Sets the size and value of @place. False if the table cannot hold @expression. */
bool unwind_draft_expression(struct unwind_draft *draft, struct cursor expression,
			     struct unwind_place *place);

/* Adds to the present layer. That is fastest in order. */
void unwind_draft_add(struct unwind_draft *draft, uint32_t start, uint32_t end, uint32_t rule);
void unwind_draft_end_layer(struct unwind_draft *draft);

/* Adds a rule that will hold whatever the layers say. */
void unwind_draft_force(struct unwind_draft *draft, uint32_t start, uint32_t end, uint32_t rule);

/* The code that no ended layer covers, in order. Its items are to be freed. */
struct unwind_spans unwind_draft_gaps(const struct unwind_draft *draft);

#endif
