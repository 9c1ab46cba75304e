// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/go.h"

#include "base/text.h"
#include "object/go.h"
#include "unwind/gaps.h"
#include "unwind/go_switch.h"
#include "unwind/instruction.h"
#include "unwind/landmarks.h"

#define PUSH_BP "\x55"
#define SAVE_BP "\x48\x89"
#define SHORT_ADD_SIZE 4
#define LONG_ADD_SIZE 7
#define NO_FRAME UINT32_MAX
#define RUNTIME "runtime."

/* These stand in for the flags that tables lack before Go 1.17. */
static const char *const outermost[] = { "runtime.goexit", "runtime.mstart", "runtime.rt0_go",
					 "_rt0_amd64", NULL };
static const char *const switching[] = { "runtime.asmcgocall",	  "runtime.callCgoMmap",
					 "runtime.callCgoMunmap", "runtime.callCgoSigaction",
					 "runtime.cgocallback",	  "runtime.cgocallback_gofunc",
					 "runtime.clone",	  "runtime.gogo",
					 "runtime.mcall",	  "runtime.morestack",
					 "runtime.nanotime",	  "runtime.nanotime1",
					 "runtime.systemstack",	  "runtime.walltime",
					 "runtime.walltime1",	  NULL };

/* Go's own walk stops at the first, but a trampoline calls it as any other handler. */
static const char *const handlers[] = { "runtime.sigtramp", NULL };

struct function {
	struct object_go_function entry;
	struct unwind_span span;
	uint32_t saved_from; /* rbp is below the return address from here on, if there is a frame */
	uint32_t switch_from; /* rsp may be anywhere from here on */
	uint32_t switched_rule;
	int32_t path; /* see unwind_go_context_path() */
	struct unwind_go_moves moves; /* of its program */
	uint32_t rule_flags;
};

static bool is_among(const char *name, const char *const *names)
{
	while (*names && strcmp(name, *names) != 0)
		names++;
	return *names;
}

/* The next run of code with one size of frame. */
static bool take_run(const struct function *function, struct object_go_program *sizes,
		     struct unwind_span *run)
{
	uint32_t size = function->span.end - function->span.start;

	run->start = function->span.start + MIN(sizes->end, size);
	if (!object_go_program_step(sizes) || sizes->value < 0 ||
	    sizes->value > INT32_MAX - UNWIND_WORD)
		return false;
	run->end = function->span.start + MIN(sizes->end, size);
	return run->start < run->end;
}

/* mov %rbp,@displacement(%rsp) */
static bool saves_bp(struct cursor code, int32_t displacement)
{
	if (code_starts_with(code, SAVE_BP "\x2c\x24"))
		return !displacement;
	if (code_starts_with(code, SAVE_BP "\x6c\x24"))
		return cursor_bytes(&code, 4) && (int8_t)cursor_u8(&code) == displacement;
	return code_starts_with(code, SAVE_BP "\xac\x24") && cursor_bytes(&code, 4) &&
	       (int32_t)cursor_u32(&code) == displacement;
}

/* Go pushes rbp, or up to 1.20 stores it at once after making room for the frame. */
static uint32_t find_saving(const struct unwind_draft *draft, const struct object_go *go,
			    const struct function *function)
{
	struct object_go_program sizes = object_go_program(go, function->entry.size_program);
	struct unwind_span run;
	struct cursor code;

	do {
		if (!take_run(function, &sizes, &run))
			return NO_FRAME;
	} while (!sizes.value);
	code = unwind_draft_code(draft, run.start, function->span.end);
	if (saves_bp(code, sizes.value - UNWIND_WORD))
		return run.start + instruction_decode(code).size;
	if (sizes.value == UNWIND_WORD && run.start > function->span.start &&
	    code_starts_with(unwind_draft_code(draft, run.start - 1, run.start), PUSH_BP))
		return run.start;
	return NO_FRAME;
}

/* A system call may be clone, after which the child is on a stack of its own. */
static uint32_t find_switch(const struct unwind_draft *draft, struct unwind_span span,
			    bool *is_clone)
{
	while (span.start < span.end) {
		struct instruction instruction = unwind_draft_take(draft, &span);

		*is_clone = instruction.kind == INSTRUCTION_SYSCALL;
		if (*is_clone || instruction.kind == INSTRUCTION_INVALID ||
		    (instruction.operand == INSTRUCTION_SP &&
		     instruction.kind != INSTRUCTION_GROW_STACK))
			break;
	}
	return span.start;
}

static uint32_t path_rule(struct unwind_draft *draft, enum unwind_rule_kind kind, int32_t path,
			  uint32_t flags)
{
	return unwind_draft_rule(draft,
				 &(struct unwind_rule){ kind, .cfa.value = path, .flags = flags });
}

/*
 * After mcall the goroutine runs on elsewhere, so the scheduler's stack is whole by itself.
 * morestack moves the goroutine's stack, and only the goroutine knows where that is by now.
 */
static uint32_t rule_in_runtime(struct unwind_draft *draft, const struct function *function)
{
	const char *name = function->entry.name;

	if (!strcmp(name, "runtime.morestack"))
		return function->path ? path_rule(draft, UNWIND_SAVED_CONTEXT, function->path, 0) :
					UNWIND_NONE;
	if (function->saved_from != NO_FRAME && strcmp(name, "runtime.mcall") != 0)
		return UNWIND_OTHER_STACK;
	return unwind_go_is_switcher(name) ? UNWIND_FRAMELESS_SWITCH : UNWIND_OUTERMOST;
}

/* Outside the runtime, a function only aligns its stack. */
static void plan_switch(struct unwind_draft *draft, struct function *function)
{
	const char *name = function->entry.name;
	bool is_runtime = text_starts_with(name, RUNTIME) || !strcmp(name, "time.now") ||
			  !strcmp(name, "gogo");
	bool has_frame = function->saved_from != NO_FRAME, is_clone = false;

	function->switch_from = find_switch(draft, function->span, &is_clone);
	if (is_runtime && (has_frame || !is_clone))
		function->switched_rule = rule_in_runtime(draft, function);
	else
		function->switched_rule = has_frame ? UNWIND_FRAME_POINTER : UNWIND_NONE;
}

/*
 * These let the garbage collector scan, and so shrink, their goroutine's stack while their closure
 * runs on the system stack. Up to Go 1.20 they then go on with the old rbp, as cgocall does after a
 * callback.
 */
static bool may_have_stale_bp(const struct function *function)
{
	static const char *const scanned[] = { "gcAssistAlloc", "stopTheWorld", "forEachP",
					       "traceAdvance" };
	const char *name = function->entry.name;

	if (!text_starts_with(name, RUNTIME))
		return false;
	for (size_t i = 0; function->moves.by_shrinking && i < ARRAY_SIZE(scanned); i++)
		if (strstr(name, scanned[i]))
			return true;
	return function->moves.by_callbacks && !strcmp(name, RUNTIME "cgocall");
}

/* The releases that restore rbp after a switch of stack are those that push it. */
static bool goes_on_with_stale_bp(const struct unwind_draft *draft, const struct function *function)
{
	return function->rule_flags & UNWIND_BP_MAY_BE_STALE &&
	       !code_starts_with(unwind_draft_code_from(draft, function->saved_from - 1), PUSH_BP);
}

/* Go keeps no other register for its caller, but has the running goroutine in r14. */
static uint32_t stack_rule(struct unwind_draft *draft, const struct function *function,
			   int32_t size, bool has_frame)
{
	struct unwind_rule rule = unwind_stack_rule(size + UNWIND_WORD, has_frame * 2 * UNWIND_WORD,
						    UNWIND_UNDEFINED);

	rule.saved[UNWIND_SAVED_R14].kind = UNWIND_SAME;
	rule.flags = function->rule_flags;
	if (has_frame && !goes_on_with_stale_bp(draft, function))
		rule.flags |= UNWIND_KEEPS_FRAME_POINTER;
	return unwind_draft_rule(draft, &rule);
}

/* Once rsp is back on the goroutine's stack it leads to the caller, whatever rbp is. */
static void mark_way_back(struct unwind_draft *draft, const struct function *function,
			  const struct unwind_go_call *call)
{
	const bool has_frame = function->saved_from != NO_FRAME;

	unwind_draft_force(draft, call->away.end, call->return_at + !has_frame,
			   stack_rule(draft, function, has_frame * UNWIND_WORD, has_frame));
}

/* A callback may move the goroutine's stack, and then asmcgocall's rbp is stale until it returns. */
static void mark_c_call(struct unwind_draft *draft, const struct function *function)
{
	const struct unwind_go_call call = unwind_go_find_call(
		draft, (struct unwind_span){ function->switch_from, function->span.end });
	uint32_t words;

	if (!unwind_go_find_saved_depth(draft, &call, &words))
		return;
	words |= function->saved_from != NO_FRAME ? UNWIND_MOVABLE_HAS_FRAME : 0;
	unwind_draft_force(draft, call.away.start, call.away.end,
			   path_rule(draft, UNWIND_MOVABLE_STACK, (int32_t)words,
				     function->moves.by_callbacks ? UNWIND_BP_MAY_BE_STALE : 0));
	mark_way_back(draft, function, &call);
}

/*
 * While systemstack runs its closure, the goroutine's saved context is that of systemstack itself.
 * After the closure has returned, no frame is left to tell whether it was one that moves the stack.
 */
static void mark_closure_call(struct unwind_draft *draft, const struct function *function)
{
	const struct unwind_go_call call = unwind_go_find_call(
		draft, (struct unwind_span){ function->switch_from, function->span.end });
	const int32_t path = function->path | SAMPDRV_CONTEXT_IN_CALL |
			     (function->saved_from != NO_FRAME ? SAMPDRV_CONTEXT_HAS_FRAME : 0);

	if (!call.away.end)
		return;
	unwind_draft_force(draft, call.away.start, call.after,
			   path_rule(draft, UNWIND_SAVED_CONTEXT, path, 0));
	unwind_draft_force(draft, call.after, call.away.end,
			   path_rule(draft, UNWIND_SAVED_CONTEXT, path, UNWIND_BP_MAY_BE_STALE));
	mark_way_back(draft, function, &call);
}

/* Up to Go 1.20, rbp is the caller's again at the add that ends a frame. Returns that add's size. */
static uint32_t final_add(const struct unwind_draft *draft, struct unwind_span run, int32_t size)
{
	uint32_t length = size <= INT8_MAX ? SHORT_ADD_SIZE : LONG_ADD_SIZE;
	struct instruction last;

	if (run.end - run.start < length)
		return 0;
	last = instruction_decode(unwind_draft_code(draft, run.end - length, run.end));
	return last.kind == INSTRUCTION_GROW_STACK && last.amount == -size ? length : 0;
}

static void add_run(struct unwind_draft *draft, const struct function *function,
		    struct unwind_span run, int32_t size)
{
	bool has_left_frame = !size && function->saved_from != NO_FRAME;
	uint32_t switched = has_left_frame ? run.end :
					     MIN(MAX(function->switch_from, run.start), run.end);
	uint32_t saved = size ? MIN(MAX(function->saved_from, run.start), switched) : switched;
	uint32_t back = MAX(switched, run.end - final_add(draft, run, size));

	if (run.start < saved)
		unwind_draft_add(draft, run.start, saved, stack_rule(draft, function, size, false));
	if (saved < switched)
		unwind_draft_add(draft, saved, switched, stack_rule(draft, function, size, true));
	unwind_draft_add(draft, switched, back, function->switched_rule);
	if (back < run.end)
		unwind_draft_add(draft, back, run.end, stack_rule(draft, function, size, false));
}

static void add_function(struct unwind_draft *draft, const struct object_go *go,
			 struct function *function)
{
	const struct object_go_function *entry = &function->entry;
	struct object_go_program sizes = object_go_program(go, entry->size_program);
	bool is_outermost =
		(entry->flags & OBJECT_GO_TOP_FRAME && !is_among(entry->name, handlers)) ||
		is_among(entry->name, outermost) || unwind_is_entry(draft->object, entry->address);

	function->saved_from = find_saving(draft, go, function);
	function->switch_from = function->span.end;
	function->rule_flags = may_have_stale_bp(function) ? UNWIND_BP_MAY_BE_STALE : 0;
	if (entry->flags & OBJECT_GO_WRITES_SP ||
	    (go->layout != GO_1_18 && is_among(entry->name, switching)))
		plan_switch(draft, function);
	if (function->moves.by_shrinking && function->path &&
	    !strcmp(entry->name, "runtime.systemstack"))
		mark_closure_call(draft, function);
	if (!strcmp(entry->name, "runtime.asmcgocall"))
		mark_c_call(draft, function);
	for (struct unwind_span run; take_run(function, &sizes, &run);)
		if (is_outermost)
			unwind_draft_add(draft, run.start, run.end, UNWIND_OUTERMOST);
		else
			add_run(draft, function, run, sizes.value);
}

void unwind_add_go(struct unwind_draft *draft)
{
	bool has_frameless_switch = false;
	struct object_go go;
	struct unwind_go_moves moves;
	int32_t path;

	object_go_init(&go, draft->object);
	path = unwind_go_context_path(draft, &go);
	moves = unwind_go_find_moves(&go);
	for (size_t i = 0; i < go.function_count; i++) {
		struct function function = { .path = path, .moves = moves };

		object_go_get(&go, i, &function.entry);
		function.span = unwind_draft_locate(draft, function.entry.address,
						    function.entry.room);
		if (function.span.start < function.span.end &&
		    !unwind_mark_trampoline(draft, function.span.start))
			add_function(draft, &go, &function);
		has_frameless_switch |= function.switched_rule == UNWIND_FRAMELESS_SWITCH;
	}
	unwind_draft_end_layer(draft);
	if (has_frameless_switch)
		unwind_go_add_call_sites(draft, &go);
}
