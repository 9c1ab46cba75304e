// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/draft.h"

#define MAX_SEGMENTS 64
#define MAX_RULES (1 << 20)
#define MAX_EXPRESSIONS_SIZE (16 << 20)

static struct unwind_span span_within(const GElf_Phdr *load, uint64_t address, uint64_t size)
{
	uint64_t skipped = address - load->p_vaddr;

	if (skipped >= load->p_filesz)
		return (struct unwind_span){};
	return (struct unwind_span){ load->p_offset + skipped,
				     load->p_offset + skipped +
					     MIN(size, load->p_filesz - skipped) };
}

/* Some linkers put headers and constants in the same segment. */
static struct unwind_span code_within(const struct object *object, const GElf_Phdr *load)
{
	struct unwind_span code = { UINT32_MAX, 0 };
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
		struct unwind_span span = {};

		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			span = span_within(load, header.sh_addr, header.sh_size);
		if (span.end)
			code = (struct unwind_span){ MIN(code.start, span.start),
						     MAX(code.end, span.end) };
	}
	return code.end ? code : span_within(load, load->p_vaddr, load->p_filesz);
}

int unwind_compare_spans(const void *left, const void *right)
{
	const struct unwind_span *a = left, *b = right;

	return ORDER(a->start, b->start) ?: ORDER(a->end, b->end);
}

static void add_segment(struct unwind_draft *draft, GElf_Phdr load)
{
	uint64_t limit = MIN(draft->object->bytes.left, INT32_MAX);
	struct unwind_span span;

	if (load.p_offset >= limit || !load.p_filesz)
		return;
	load.p_filesz = MIN(load.p_filesz, limit - load.p_offset);
	span = code_within(draft->object, &load);
	vector_for_each(other, &draft->segments)
		if (span.start < other->span.end && other->span.start < span.end)
			return;
	vector_push(&draft->segments,
		    (struct unwind_segment){ span, load.p_vaddr + (span.start - load.p_offset) });
	vector_sort(&draft->segments, unwind_compare_spans);
}

void unwind_draft_init(struct unwind_draft *draft, const struct object *object)
{
	size_t tried = 0;

	*draft = (struct unwind_draft){ object, object->bytes.position };
	for (uint32_t kind = UNWIND_NONE; kind <= UNWIND_FRAMELESS_SWITCH; kind++) {
		/* Any valid rule will do to fill the number of UNWIND_PLACES. */
		struct unwind_rule rule = kind == UNWIND_PLACES ?
						  unwind_stack_rule(UNWIND_WORD, 0, UNWIND_SAME) :
						  (struct unwind_rule){ kind };

		unwind_draft_rule(draft, &rule);
	}
	if (object->header.e_machine != EM_X86_64 || object->header.e_ident[EI_CLASS] != ELFCLASS64)
		return;
	vector_for_each(load, &object->loads)
		if (load->p_flags & PF_X && tried++ < MAX_SEGMENTS)
			add_segment(draft, *load);
}

struct unwind_span unwind_draft_locate(const struct unwind_draft *draft, uint64_t address,
				       uint64_t size)
{
	vector_for_each(segment, &draft->segments) {
		uint64_t skipped = address - segment->address;
		uint32_t start = segment->span.start + skipped;

		if (skipped < segment->span.end - segment->span.start)
			return (struct unwind_span){ start,
						     start + MIN(size, segment->span.end - start) };
	}
	return (struct unwind_span){};
}

bool unwind_draft_search(const struct unwind_draft *draft, uint32_t *offset, uint32_t end,
			 const char *bytes, size_t size)
{
	const uint8_t *found = *offset + size <= end ?
				       memmem(draft->bytes + *offset, end - *offset, bytes, size) :
				       NULL;

	if (found)
		*offset = found - draft->bytes;
	return found;
}

uint32_t unwind_draft_rule(struct unwind_draft *draft, const struct unwind_rule *rule)
{
	if (pool_count(&draft->rules) >= MAX_RULES)
		return UNWIND_NONE;
	return pool_intern(&draft->rules, rule, sizeof(*rule), NULL);
}

bool unwind_draft_expression(struct unwind_draft *draft, struct cursor expression,
			     struct unwind_place *place)
{
	struct pool *pool = &draft->expressions;
	uint32_t number;

	if (!expression.left || expression.left > UNWIND_MAX_EXPRESSION_SIZE ||
	    pool->bytes.count >= MAX_EXPRESSIONS_SIZE)
		return false;
	number = pool_intern(pool, expression.position, expression.left, NULL);
	place->size = expression.left;
	place->value = (int32_t)pool->entries.items[number].offset;
	return true;
}

static inline void append(struct unwind_pieces *pieces, uint32_t start, uint32_t end, uint32_t rule)
{
	struct unwind_piece *last = vector_last(pieces);

	if (start >= end)
		return;
	if (last && last->span.end == start && last->rule == rule)
		last->span.end = end;
	else if (pieces->count < SAMPDRV_MAX_TABLE_ROWS / 2 - 1)
		vector_push(pieces, (struct unwind_piece){ { start, end }, rule });
}

void unwind_draft_add(struct unwind_draft *draft, uint32_t start, uint32_t end, uint32_t rule)
{
	append(&draft->layer, start, end, rule);
}

void unwind_draft_force(struct unwind_draft *draft, uint32_t start, uint32_t end, uint32_t rule)
{
	append(&draft->forced, start, end, rule);
}

/* Puts them in order, cuts each short where the next starts, and drops those left empty. */
static void tidy(struct unwind_pieces *pieces)
{
	size_t kept = 0;

	for (size_t i = 1; i < pieces->count; i++)
		if (pieces->items[i].span.start < pieces->items[i - 1].span.start) {
			vector_sort(pieces, unwind_compare_spans);
			break;
		}
	for (size_t i = 0; i < pieces->count; i++) {
		struct unwind_piece piece = pieces->items[i];

		if (i + 1 < pieces->count)
			piece.span.end = MIN(piece.span.end, pieces->items[i + 1].span.start);
		if (piece.span.start < piece.span.end)
			pieces->items[kept++] = piece;
	}
	pieces->count = kept;
}

/* Empties both, which are tidy. */
static struct unwind_pieces overlay(struct unwind_pieces *upper, struct unwind_pieces *lower)
{
	struct unwind_pieces both = {};
	uint32_t done = 0;
	size_t next = 0;

	if (!upper->count) {
		both = *lower;
		*lower = (struct unwind_pieces){};
	}
	vector_reserve(&both, upper->count + lower->count);
	for (size_t i = 0; i <= upper->count; i++) {
		struct unwind_piece top =
			i < upper->count ? upper->items[i] :
					   (struct unwind_piece){ { UINT32_MAX, UINT32_MAX } };

		for (; next < lower->count && lower->items[next].span.start < top.span.start;
		     next++) {
			const struct unwind_piece *piece = &lower->items[next];

			append(&both, MAX(done, piece->span.start),
			       MIN(top.span.start, piece->span.end), piece->rule);
			if (piece->span.end > top.span.end)
				break;
		}
		append(&both, top.span.start, top.span.end, top.rule);
		done = top.span.end;
	}
	vector_deinit(upper);
	vector_deinit(lower);
	return both;
}

void unwind_draft_end_layer(struct unwind_draft *draft)
{
	tidy(&draft->layer);
	if (draft->layer.count)
		draft->settled = overlay(&draft->settled, &draft->layer);
}

struct unwind_spans unwind_draft_gaps(const struct unwind_draft *draft)
{
	const struct unwind_pieces *settled = &draft->settled;
	struct unwind_spans gaps = {};
	uint32_t done = 0;
	size_t next = 0;

	vector_for_each(segment, &draft->segments) {
		done = MAX(done, segment->span.start);
		for (; next < settled->count && settled->items[next].span.start < segment->span.end;
		     next++) {
			struct unwind_span span = settled->items[next].span;

			if (done < span.start)
				vector_push(&gaps, (struct unwind_span){ done, span.start });
			done = MAX(done, span.end);
		}
		if (done < segment->span.end)
			vector_push(&gaps, (struct unwind_span){ done, segment->span.end });
	}
	return gaps;
}

static void write_rows(const struct unwind_pieces *pieces, struct buffer *out)
{
	uint32_t done = 0;

	vector_for_each(piece, pieces) {
		if (done < piece->span.start)
			buffer_append(out, &(struct unwind_row){ done }, sizeof(struct unwind_row));
		buffer_append(out, &(struct unwind_row){ piece->span.start, piece->rule },
			      sizeof(struct unwind_row));
		done = piece->span.end;
	}
	buffer_append(out, &(struct unwind_row){ done }, sizeof(struct unwind_row));
}

void unwind_draft_finish(struct unwind_draft *draft, struct buffer *out)
{
	struct unwind_header header = { 0, pool_count(&draft->rules),
					draft->expressions.bytes.count };

	tidy(&draft->forced);
	draft->settled = overlay(&draft->forced, &draft->settled);
	buffer_append(out, &header, sizeof(header));
	write_rows(&draft->settled, out);
	header.row_count = (out->count - sizeof(header)) / sizeof(struct unwind_row);
	memcpy(out->items, &header, sizeof(header));
	for (uint32_t i = 0; i < header.rule_count; i++)
		buffer_append(out, pool_key(&draft->rules, i), sizeof(struct unwind_rule));
	buffer_append(out, draft->expressions.bytes.items, header.expressions_size);

	vector_deinit(&draft->segments);
	vector_deinit(&draft->settled);
	vector_deinit(&draft->layer);
	pool_deinit(&draft->rules);
	pool_deinit(&draft->expressions);
}
