// SPDX-License-Identifier: GPL-2.0-only
#include "query/call_tree.h"

/* A stack's serial is of no use after its segment, so the memory of placed ones is kept short. */
#define MAX_PLACED (1 << 20)

uint32_t call_placer_add_label(struct call_placer *placer, uint32_t caller, const char *name)
{
	struct profile_place label = { profile_code_label(placer->query->code, name) };

	return placer->enter(placer, caller, &label);
}

/* @frame starts as the function that was called, and then becomes each that is inlined in it. */
static uint32_t enter_source(struct call_placer *placer, uint32_t caller,
			     struct profile_place *frame, const struct profile_source *source)
{
	if (source->caller) {
		caller = enter_source(placer, caller, frame, source->caller);
		frame->function = source->function;
		frame->inlined = 1;
	}
	if (!placer->by_function) {
		frame->file = source->file;
		frame->line = source->line;
	}
	return placer->enter(placer, caller, frame);
}

/* A sample that has no callers stays one frame, even in inlined code. */
static uint32_t enter_frame(struct call_placer *placer, uint32_t caller,
			    const struct profile_stack *stack, size_t index)
{
	struct profile_frame named = profile_stack_frame(placer->query->code, stack, index);
	struct profile_place frame = { named.function };

	profile_query_module(placer->query, named.function->module)->in_tree = true;
	if (!placer->by_function)
		frame.offset = profile_code_offset(placer->query->code, &stack->frames[index]);
	if (!named.source)
		return placer->enter(placer, caller, &frame);
	if (placer->without_inlined || stack->ending == RESULT_STACK_LEAF_ONLY)
		while (named.source->caller)
			named.source = named.source->caller;
	return enter_source(placer, caller, &frame, named.source);
}

static uint32_t place(struct call_placer *placer, uint32_t top, struct profile_stack *stack);

static uint32_t enter_stack(struct call_placer *placer, uint32_t at,
			    const struct profile_stack *stack)
{
	const char *root = profile_endings[stack->ending].root;

	if (stack->callers)
		at = place(placer, at, stack->callers);
	else if (root)
		at = call_placer_add_label(placer, at, root);
	for (size_t i = stack->depth; i-- && !placer->is_full;)
		at = enter_frame(placer, at, stack, i);
	return at;
}

/* Placing the callers moves the dictionary's items, so this one is found again by its number. */
static uint32_t place_again(struct call_placer *placer, uint32_t top,
			    const struct profile_stack *stack)
{
	const uint64_t key[] = { stack->serial, top };
	const uint32_t *known = dict_get(&placer->placed, key, sizeof(key), 0);
	size_t number = known - placer->placed.items;
	uint32_t node = *known ?: enter_stack(placer, top, stack);

	return placer->placed.items[number] = node;
}

/* Most stacks lie below only one top, so the first node is kept in the stack itself. */
static uint32_t place(struct call_placer *placer, uint32_t top, struct profile_stack *stack)
{
	if (!stack->node) {
		stack->node = enter_stack(placer, top, stack);
		stack->top_node = top;
	}
	return stack->top_node == top ? stack->node : place_again(placer, top, stack);
}

uint32_t call_placer_add(struct call_placer *placer, uint32_t top, struct profile_stack *stack)
{
	if (placer->placed.count > MAX_PLACED)
		dict_deinit(&placer->placed);
	return place(placer, top, stack);
}

void call_placer_deinit(struct call_placer *placer)
{
	dict_deinit(&placer->placed);
}

/*
 * Inlining has no bound on depth, so this does not recurse. It goes outwards as far as a call that
 * was copied before, and leaves each new call's own number where that of its copy will be.
 */
uint32_t call_graft_add(struct call_graft *graft, uint32_t top, uint32_t innermost)
{
	size_t first_new = graft->copies.count;
	uint32_t at = top;

	for (uint32_t call = innermost; call; call = call_tree_calls(graft->from)[call].caller) {
		const uint32_t key[] = { call, top };
		const uint32_t *copy = dict_get(&graft->copies, key, sizeof(key), call);

		if (copy < graft->copies.items + first_new) {
			at = *copy;
			break;
		}
	}
	for (size_t i = graft->copies.count; i-- > first_new;) {
		uint32_t *copy = &graft->copies.items[i];

		at = *copy = call_tree_enter(graft->to, at, graft->frame_of(graft->context, *copy));
	}
	return at;
}

void call_graft_deinit(struct call_graft *graft)
{
	dict_deinit(&graft->copies);
}
