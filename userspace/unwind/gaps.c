// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/gaps.h"

#include "base/text.h"
#include "unwind/instruction.h"
#include "unwind/trace.h"

#define MAX_NAME_LENGTH 4096
#define ENTRY_PROLOGUE_SIZE 16
#define V8_PREFIX "_ZN2v88internal"
#define MIN_BUILTINS_SIZE (256 << 10)
#define COPY_SP_TO_DI "\x48\x89\xe7"

struct function {
	struct unwind_span span;
	bool is_whole; /* and no cold part, which starts within the other part's frame */
};

struct filler {
	struct unwind_draft *draft;
	struct unwind_spans gaps;
	VECTOR(struct function) functions; /* those that start in a gap */
	bool is_v8;
};

static int compare_with_span(const void *key, const void *element)
{
	const struct unwind_span *span = element;
	uint32_t offset = *(const uint32_t *)key;

	return (offset >= span->end) - (offset < span->start);
}

static struct unwind_span *gap_at(const struct filler *filler, struct unwind_span span)
{
	if (!span.end || !filler->gaps.count)
		return NULL;
	return bsearch(&span.start, filler->gaps.items, filler->gaps.count, sizeof(span),
		       compare_with_span);
}

static void add_function(void *context, const struct object_symbol *symbol)
{
	struct filler *filler = context;
	struct unwind_span span = unwind_draft_locate(filler->draft, symbol->address, symbol->size);
	const struct unwind_span *gap = gap_at(filler, span);

	filler->is_v8 |= text_starts_with(symbol->name, V8_PREFIX);
	if (gap && symbol->size)
		vector_push(&filler->functions,
			    (struct function){ { span.start, MIN(span.end, gap->end) },
					       !memmem(symbol->name,
						       strnlen(symbol->name, MAX_NAME_LENGTH),
						       ".cold", strlen(".cold")) });
}

static void find_functions(struct filler *filler)
{
	if (!object_visit_symbols(filler->draft->object, add_function, filler))
		object_visit_dynamic_symbols(filler->draft->object, add_function, filler);
	vector_sort(&filler->functions, unwind_compare_spans);
}

bool unwind_is_entry(const struct object *object, uint64_t address)
{
	GElf_Phdr header;

	return address == object->header.e_entry &&
	       (object->header.e_type == ET_EXEC || object_segment(object, PT_INTERP, &header));
}

/* A call that padding follows does not return. */
static uint32_t end_of_flow(const struct unwind_draft *draft, struct unwind_span span)
{
	bool is_after_call = false;

	while (span.start < span.end) {
		struct instruction instruction =
			instruction_decode(unwind_draft_code(draft, span.start, span.end));

		if (is_after_call && instruction.kind == INSTRUCTION_PADDING)
			break;
		span.start += instruction.size;
		if (instruction_ends_flow(&instruction))
			break;
		is_after_call = instruction_is_call(&instruction);
	}
	return span.start;
}

/* Loaders and static PIEs look like libraries, but they begin by passing on the stack pointer. */
static void add_entry(const struct filler *filler)
{
	struct unwind_draft *draft = filler->draft;
	uint64_t entry = draft->object->header.e_entry;
	struct unwind_span span = unwind_draft_locate(draft, entry, ENTRY_PROLOGUE_SIZE);
	const struct unwind_span *gap = gap_at(filler, span);

	if (!gap || (!unwind_is_entry(draft->object, entry) &&
		     !memmem(draft->bytes + span.start, span.end - span.start, COPY_SP_TO_DI,
			     strlen(COPY_SP_TO_DI))))
		return;
	span.end = end_of_flow(draft, (struct unwind_span){ span.start, gap->end });
	vector_for_each(function, &filler->functions)
		if (function->span.start == span.start)
			span = function->span;
	unwind_draft_force(draft, span.start, span.end, UNWIND_OUTERMOST);
}

/* Most gaps are only the padding between functions. */
static void trace_unknown(struct unwind_draft *draft, uint32_t start, uint32_t end)
{
	while (start < end) {
		struct instruction instruction =
			instruction_decode(unwind_draft_code(draft, start, end));

		if (instruction.kind != INSTRUCTION_PADDING)
			return unwind_trace(draft, (struct unwind_span){ start, end }, false);
		start += instruction.size;
	}
}

/*
 * V8's builtins are one block of code that its own compiler made. Most of them work in a frame that
 * another has set up, which tracing cannot show, but all keep to frame pointers.
 */
static bool holds_builtins(const struct filler *filler, const struct unwind_span *gap)
{
	return filler->is_v8 && gap->end - gap->start >= MIN_BUILTINS_SIZE;
}

static void trace_gaps(const struct filler *filler)
{
	const struct function *functions = filler->functions.items;
	size_t next = 0, count = filler->functions.count;

	vector_for_each(gap, &filler->gaps) {
		uint32_t done = gap->start;

		if (holds_builtins(filler, gap)) {
			unwind_draft_add(filler->draft, gap->start, gap->end, UNWIND_FRAME_POINTER);
			while (next < count && functions[next].span.start < gap->end)
				next++;
			continue;
		}
		for (; next < count && functions[next].span.start < gap->end; next++) {
			struct unwind_span span = functions[next].span;

			if (next + 1 < count)
				span.end = MIN(span.end, functions[next + 1].span.start);
			trace_unknown(filler->draft, done, span.start);
			if (span.start < span.end)
				unwind_trace(filler->draft, span, functions[next].is_whole);
			done = span.end;
		}
		trace_unknown(filler->draft, done, gap->end);
	}
}

void unwind_fill_gaps(struct unwind_draft *draft)
{
	struct filler filler = { draft, unwind_draft_gaps(draft) };

	find_functions(&filler);
	add_entry(&filler);
	trace_gaps(&filler);
	unwind_draft_end_layer(draft);
	vector_deinit(&filler.gaps);
	vector_deinit(&filler.functions);
}
