// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/compile.h"

#include <dwarf.h>

#include "unwind/cfi.h"
#include "unwind/gaps.h"
#include "unwind/go.h"
#include "unwind/instruction.h"
#include "unwind/landmarks.h"

#define MAX_TRAMPOLINE_SIZE 16
#define MAX_FIBER_ROOT_SIZE 64
#define PROLOGUE_INSTRUCTIONS 4

struct entry {
	struct unwind_span span;
	struct object_frame frame;
};

struct entries {
	struct unwind_draft *draft;
	VECTOR(struct entry) all;
};

/* One that does not lie in the code is left from a function that the linker discarded. */
static void add_entry(void *context, const struct object_frame *frame)
{
	struct entries *entries = context;
	struct unwind_span span = unwind_draft_locate(entries->draft, frame->address, frame->size);

	if (span.end - span.start == frame->size && entries->all.count < SAMPDRV_MAX_TABLE_ROWS)
		vector_push(&entries->all, (struct entry){ span, *frame });
}

/* Some assembly, as OpenBLAS's, opens an entry for each function and then says nothing of its frame. */
static bool is_untrue(const struct unwind_draft *draft, const struct entry *entry)
{
	struct cursor program = entry->frame.program;
	struct unwind_span rest = entry->span;

	while (program.left)
		if (cursor_u8(&program) != DW_CFA_nop)
			return false;
	for (int i = 0; i < PROLOGUE_INSTRUCTIONS && unwind_cfi_is_usual(entry->frame.common);
	     i++) {
		struct instruction instruction = unwind_draft_take(draft, &rest);

		if (instruction.kind == INSTRUCTION_PUSH ||
		    instruction.kind == INSTRUCTION_GROW_STACK)
			return true;
		if (instruction_ends_flow(&instruction))
			break;
	}
	return false;
}

static void add_rules(struct unwind_draft *draft, const struct object_frames *frames,
		      const struct entry *entry)
{
	if (unwind_is_entry(draft->object, entry->frame.address))
		unwind_draft_add(draft, entry->span.start, entry->span.end, UNWIND_OUTERMOST);
	else if (!is_untrue(draft, entry))
		unwind_cfi_run(draft, frames, &entry->frame, entry->span);
	if (entry->frame.size <= MAX_FIBER_ROOT_SIZE)
		unwind_mark_fiber_root(draft, entry->span);
	if (entry->frame.size <= MAX_TRAMPOLINE_SIZE) {
		/* It may start a byte early, for the sake of return addresses less one. */
		unwind_mark_trampoline(draft, entry->span.start);
		if (entry->frame.common->is_signal)
			unwind_mark_trampoline(draft, entry->span.start + 1);
	}
}

/* Where entries overlap, the one that starts last holds, as it does for exceptions. */
static void add_frames(struct unwind_draft *draft, struct object_frames *frames)
{
	struct entries entries = { draft };

	object_frames_visit(frames, add_entry, &entries);
	vector_sort(&entries.all, unwind_compare_spans);
	vector_for_each(entry, &entries.all) {
		if (entry + 1 < entries.all.items + entries.all.count)
			entry->span.end = MIN(entry->span.end, entry[1].span.start);
		add_rules(draft, frames, entry);
	}
	unwind_draft_end_layer(draft);
	vector_deinit(&entries.all);
	object_frames_deinit(frames);
}

void unwind_compile(const struct object *object, struct buffer *out)
{
	struct object_frames frames;
	struct unwind_draft draft;

	unwind_draft_init(&draft, object);
	unwind_add_go(&draft);
	object_frames_init(&frames, object);
	add_frames(&draft, &frames);
	unwind_add_landmarks(&draft);
	object_frames_init_debug(&frames, object);
	add_frames(&draft, &frames);
	unwind_fill_gaps(&draft);
	unwind_draft_finish(&draft, out);
}
