// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/go_switch.h"

#include "base/map.h"
#include "base/text.h"
#include "unwind/instruction.h"

#define CALL "\xe8"
#define CALL_SIZE 5
#define MAX_CALLERS 1024
#define REGISTER_COUNT 16
#define EXPORT_PREFIX "_cgoexp_"
#define SYSTEM_STACK "runtime.systemstack"

/* The releases that have this never shrink a stack while its goroutine is on the system stack. */
#define FORBIDS_SHRINKING "runtime.casGToWaitingForSuspendG"

struct caller {
	const char *name;
	uint32_t start;
	uint32_t site; /* of its call of a switcher; its start if it has several */
};

struct sites {
	struct unwind_draft *draft;
	const struct object_go *go;
	struct map switchers; /* by their starts */
	VECTOR(struct caller) callers; /* in order */
};

bool unwind_go_is_switcher(const char *name)
{
	return !strcmp(name, SYSTEM_STACK) || !strcmp(name, "runtime.asmcgocall");
}

static struct unwind_span get_function(const struct unwind_draft *draft, const struct object_go *go,
				       size_t number, struct object_go_function *function)
{
	object_go_get(go, number, function);
	return unwind_draft_locate(draft, function->address, function->room);
}

/* Other bytes that look like a call would need all 32 bits of the same target to matter. */
static bool take_call(const struct unwind_draft *draft, struct unwind_span *rest, uint32_t *end,
		      uint32_t *target)
{
	struct cursor code;

	if (!unwind_draft_search(draft, &rest->start, rest->end, CALL, 1))
		return false;
	code = unwind_draft_code(draft, ++rest->start, rest->end);
	*end = rest->start + CALL_SIZE - 1;
	*target = *end + cursor_u32(&code);
	return !code.failed;
}

static void find_callers(struct sites *sites)
{
	for (size_t i = 0; i < sites->go->function_count && sites->callers.count < MAX_CALLERS;
	     i++) {
		struct object_go_function function;
		struct unwind_span rest = get_function(sites->draft, sites->go, i, &function);
		struct caller caller = { function.name, rest.start };

		for (uint32_t end, target; take_call(sites->draft, &rest, &end, &target);)
			if (map_get(&sites->switchers, target))
				caller.site = caller.site ? caller.start : end - 1;
		if (caller.site)
			vector_push(&sites->callers, caller);
	}
}

static void add_site(struct sites *sites, struct unwind_span span, enum unwind_rule_kind kind,
		     const struct caller *caller)
{
	struct unwind_rule rule = { kind, .cfa.value = (int32_t)caller->site };

	unwind_draft_add(sites->draft, UNWIND_CALL_SITES + span.start, UNWIND_CALL_SITES + span.end,
			 unwind_draft_rule(sites->draft, &rule));
}

/* A closure is called after the function that it is written in. */
static const struct caller *parent_of(const struct sites *sites, const char *name)
{
	const char *dot = strrchr(name, '.');

	if (!dot || (!text_starts_with(dot, ".func") && (dot[1] < '0' || dot[1] > '9')))
		return NULL;
	vector_for_each(caller, &sites->callers)
		if (!strncmp(caller->name, name, dot - name) && !caller->name[dot - name])
			return caller;
	return NULL;
}

static void add_calls(struct sites *sites, struct unwind_span rest)
{
	for (uint32_t end, target; take_call(sites->draft, &rest, &end, &target);) {
		const struct caller *callers = sites->callers.items;
		size_t at = count_leading(i, sites->callers.count, callers[i].start < target);

		if (at < sites->callers.count && callers[at].start == target)
			add_site(sites, (struct unwind_span){ end - 1, end }, UNWIND_CALLS_SWITCHER,
				 &callers[at]);
	}
}

void unwind_go_add_call_sites(struct unwind_draft *draft, const struct object_go *go)
{
	struct sites sites = { draft, go };
	struct object_go_function function;

	for (size_t i = 0; i < go->function_count; i++) {
		struct unwind_span span = get_function(draft, go, i, &function);

		if (span.end && unwind_go_is_switcher(function.name))
			map_put(&sites.switchers, span.start, &sites);
	}
	find_callers(&sites);
	for (size_t i = 0; i < go->function_count && sites.callers.count; i++) {
		struct unwind_span span = get_function(draft, go, i, &function);
		const struct caller *parent = parent_of(&sites, function.name);

		if (parent)
			add_site(&sites, span, UNWIND_RUN_BY_SWITCHER, parent);
		else
			add_calls(&sites, span);
	}
	unwind_draft_end_layer(draft);
	map_deinit(&sites.switchers);
	vector_deinit(&sites.callers);
}

/* systemstack ends by going back to g.m.curg.sched, which shows each offset. */
static int32_t read_path(struct cursor code)
{
	uint32_t paths[REGISTER_COUNT] = {}, found = 0;

	while (code.left) {
		struct instruction load = instruction_decode(code);
		bool fits = load.amount > 0 && load.amount / UNWIND_WORD <= UINT8_MAX &&
			    !(load.amount % UNWIND_WORD);

		if (load.kind == INSTRUCTION_LOAD && fits)
			paths[load.operand] = paths[load.base] << 8 | load.amount / UNWIND_WORD;
		else if (load.operand != INSTRUCTION_NO_REGISTER)
			paths[load.operand] = 0;
		if (load.operand == INSTRUCTION_SP && paths[INSTRUCTION_SP] >> 16)
			found = paths[INSTRUCTION_SP];
		cursor_bytes(&code, load.size);
	}
	return found >> 24 || found & SAMPDRV_CONTEXT_FLAGS ? 0 : (int32_t)found;
}

int32_t unwind_go_context_path(const struct unwind_draft *draft, const struct object_go *go)
{
	int32_t path = 0;

	/* Before that, no register holds the goroutine. */
	for (size_t i = 0; go->layout == GO_1_18 && !path && i < go->function_count; i++) {
		struct object_go_function function;
		struct unwind_span span = get_function(draft, go, i, &function);

		if (!strcmp(function.name, SYSTEM_STACK))
			path = read_path(unwind_draft_code(draft, span.start, span.end));
	}
	return path;
}

struct unwind_go_moves unwind_go_find_moves(const struct object_go *go)
{
	struct unwind_go_moves moves = { .by_shrinking = true };

	for (size_t i = 0; i < go->function_count; i++) {
		struct object_go_function function;

		object_go_get(go, i, &function);
		moves.by_callbacks |= text_starts_with(function.name, EXPORT_PREFIX) ||
				      strstr(function.name, "/purego.callbackWrap") ||
				      !strcmp(function.name, "plugin.open");
		moves.by_shrinking &= strcmp(function.name, FORBIDS_SHRINKING) != 0;
	}
	return moves;
}

struct unwind_go_call unwind_go_find_call(const struct unwind_draft *draft, struct unwind_span rest)
{
	struct unwind_go_call call = {};
	struct instruction next = {};

	while (rest.start < rest.end && !instruction_is_call(&next)) {
		call.away.start = rest.start;
		next = unwind_draft_take(draft, &rest);
	}
	call.after = rest.start;
	while (rest.start < rest.end && next.kind != INSTRUCTION_RETURN) {
		call.return_at = rest.start;
		next = unwind_draft_take(draft, &rest);
		if ((next.kind == INSTRUCTION_COPY || next.kind == INSTRUCTION_LOAD) &&
		    next.operand == INSTRUCTION_SP)
			call.away.end = rest.start;
	}
	return call.away.end ? call : (struct unwind_go_call){};
}

/* The call is followed by loads of the goroutine and of its stack's top, to find the way back. */
bool unwind_go_find_saved_depth(const struct unwind_draft *draft, const struct unwind_go_call *call,
				uint32_t *words)
{
	struct unwind_span rest = { call->after, call->away.end };
	struct instruction goroutine = unwind_draft_take(draft, &rest), top;

	/* Position-independent code first gets the offset of its thread-local storage. */
	if (goroutine.operand == INSTRUCTION_CX)
		goroutine = unwind_draft_take(draft, &rest);
	top = unwind_draft_take(draft, &rest);
	*words = goroutine.amount / UNWIND_WORD - 1;
	return goroutine.kind == INSTRUCTION_LOAD && goroutine.base == INSTRUCTION_SP &&
	       goroutine.amount >= UNWIND_WORD && goroutine.amount <= INT8_MAX &&
	       top.kind == INSTRUCTION_LOAD && top.base == goroutine.operand &&
	       top.amount == UNWIND_WORD;
}
