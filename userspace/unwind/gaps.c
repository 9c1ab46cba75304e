// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/gaps.h"

#include "base/text.h"
#include "unwind/instruction.h"
#include "unwind/trace.h"

#define MAX_NAME_LENGTH 4096
#define ENTRY_PROLOGUE_SIZE 16
#define V8_PREFIX "_ZN2v88internal"
#define MIN_BUILTINS_SIZE (256 << 10)
#define MIN_HUGE_SIZE (8 << 20)
#define MAX_FRAMED_SIZE (16 << 10)
#define COPY_SP_TO_DI "\x48\x89\xe7"

struct filler {
	struct unwind_draft *draft;
	struct unwind_spans gaps;
	struct unwind_spans functions; /* those that start in a gap */
	size_t next_function; /* to be traced */
	bool is_v8;
};

static struct unwind_span *gap_at(const struct filler *filler, struct unwind_span span)
{
	struct unwind_span *gaps = filler->gaps.items;
	size_t count = count_leading(i, filler->gaps.count, gaps[i].start <= span.start);

	return span.end && count && span.start < gaps[count - 1].end ? &gaps[count - 1] : NULL;
}

static void add_function(void *context, const struct object_symbol *symbol)
{
	struct filler *filler = context;
	struct unwind_span span = unwind_draft_locate(filler->draft, symbol->address, symbol->size);
	const struct unwind_span *gap = gap_at(filler, span);

	filler->is_v8 |= text_starts_with(symbol->name, V8_PREFIX);
	/* A cold part starts within the other part's frame. */
	if (gap && symbol->size &&
	    !memmem(symbol->name, strnlen(symbol->name, MAX_NAME_LENGTH), ".cold", strlen(".cold")))
		vector_push(&filler->functions,
			    (struct unwind_span){ span.start, MIN(span.end, gap->end) });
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
	for (bool is_after_call = false; span.start < span.end;) {
		uint32_t start = span.start;
		struct instruction instruction = unwind_draft_take(draft, &span);

		if (is_after_call && instruction.kind == INSTRUCTION_PADDING)
			return start;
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
		if (function->start == span.start)
			span = *function;
	unwind_draft_force(draft, span.start, span.end, UNWIND_OUTERMOST);
}

/* Most gaps are only that, between functions. */
static bool is_padding(const struct unwind_draft *draft, struct unwind_span span)
{
	while (span.start < span.end)
		if (unwind_draft_take(draft, &span).kind != INSTRUCTION_PADDING)
			return false;
	return true;
}

/*
 * V8's builtins are one block of code that its own compiler made. Many of them work in a frame that
 * another has set up, which tracing cannot show, but all keep to frame pointers.
 */
static bool holds_builtins(const struct filler *filler, const struct unwind_span *gap)
{
	return filler->is_v8 && gap->end - gap->start >= MIN_BUILTINS_SIZE;
}

static void trace(struct filler *filler, struct unwind_span span)
{
	const struct unwind_spans *functions = &filler->functions;
	size_t *next = &filler->next_function, first;

	while (*next < functions->count && functions->items[*next].start < span.start)
		++*next;
	for (first = *next; *next < functions->count && functions->items[*next].start < span.end;)
		++*next;
	if (!is_padding(filler->draft, span))
		unwind_trace(filler->draft, span, first < *next ? &functions->items[first] : NULL,
			     *next - first);
}

/*
 * Chromium has 230 MB without unwind data, and samples could not wait for all that to be traced.
 * It keeps frame pointers, so only the long stretches without a prologue are: its assembly.
 */
static void trace_huge(struct filler *filler, struct unwind_span gap)
{
	for (uint32_t start = gap.start, end; start < gap.end; start = end) {
		end = start + 1;
		if (!unwind_draft_search(filler->draft, &end, gap.end, INSTRUCTION_PROLOGUE,
					 strlen(INSTRUCTION_PROLOGUE)))
			end = gap.end;
		if (end - start > MAX_FRAMED_SIZE)
			trace(filler, (struct unwind_span){ start, end });
		else
			unwind_draft_add(filler->draft, start, end, UNWIND_FRAME_POINTER);
	}
}

static void trace_gaps(struct filler *filler)
{
	vector_for_each(gap, &filler->gaps) {
		if (holds_builtins(filler, gap))
			unwind_draft_add(filler->draft, gap->start, gap->end, UNWIND_FRAME_POINTER);
		else if (gap->end - gap->start >= MIN_HUGE_SIZE)
			trace_huge(filler, *gap);
		else
			trace(filler, *gap);
	}
	unwind_draft_end_layer(filler->draft);
}

void unwind_fill_gaps(struct unwind_draft *draft)
{
	struct filler filler = { draft, unwind_draft_gaps(draft) };

	find_functions(&filler);
	add_entry(&filler);
	trace_gaps(&filler);
	vector_deinit(&filler.gaps);
	vector_deinit(&filler.functions);
}
