// SPDX-License-Identifier: GPL-2.0-only
#include "naming/stack.h"

/* Far above what the writer puts in a segment. Stacks beyond it count as lost. */
#define MAX_SIZE (256 << 20)

static size_t size_of(size_t depth)
{
	return sizeof(struct profile_stack) + depth * sizeof(struct result_frame);
}

struct profile_stack *profile_stack_create(const struct result_frame *frames, size_t depth,
					   unsigned int ending, uint64_t serial)
{
	struct profile_stack *stack = xcalloc(1, size_of(depth));

	memcpy(stack->frames, frames, depth * sizeof(*frames));
	stack->depth = stack->chain_depth = depth;
	stack->outermost = &stack->frames[depth - 1];
	stack->serial = serial;
	stack->ending = ending;
	return stack;
}

void profile_stack_destroy(struct profile_stack *stack)
{
	free(stack->unfolded);
	free(stack);
}

void profile_stacks_init(struct profile_stacks *stacks, struct profile_code *code,
			 unsigned int lost_ending)
{
	*stacks = (struct profile_stacks){ .code = code };
	stacks->lost = profile_stack_create(&(struct result_frame){ .module = UINT64_MAX }, 1,
					    lost_ending, stacks->serial++);
}

void profile_stacks_clear(struct profile_stacks *stacks)
{
	vector_deinit_each(stack, &stacks->all, profile_stack_destroy(*stack));
	vector_deinit(&stacks->by_number);
	stacks->size = 0;
}

void profile_stacks_deinit(struct profile_stacks *stacks)
{
	profile_stacks_clear(stacks);
	free(stacks->lost);
	free(stacks->missing);
}

/* Only a stack that is there already can be the callers, so no chain has a loop. */
static void attach(struct profile_stack *stack, struct profile_stack *callers)
{
	if (!callers) {
		stack->ending = PROFILE_ENDING_LOST;
	} else if (stack->depth + callers->chain_depth > PROFILE_MAX_DEPTH) {
		stack->ending = RESULT_STACK_TOO_DEEP;
	} else {
		stack->callers = callers;
		stack->outermost = callers->outermost;
		stack->chain_depth += callers->chain_depth;
		stack->ending = callers->ending;
		stack->needs_date |= callers->needs_date;
	}
}

void profile_stacks_define(struct profile_stacks *stacks, uint32_t number,
			   const struct result_stack *recorded)
{
	size_t depth = MIN(recorded->depth, PROFILE_MAX_DEPTH);
	struct profile_stack *stack;

	stacks->size += size_of(depth) + 2 * sizeof(struct map_slot);
	if (stacks->size + number * sizeof(struct map_slot) > MAX_SIZE)
		return;
	stack = profile_stack_create(recorded->frames, depth, profile_ending_of(recorded->end),
				     stacks->serial++);
	for (size_t i = 0; stacks->code->generated.spaces.count && i < depth; i++)
		stack->needs_date |= profile_generated_has_names(&stacks->code->generated,
								 stack->frames[i].module);
	if (depth < recorded->depth)
		stack->ending = RESULT_STACK_TOO_DEEP;
	else if (recorded->callers != RESULT_NO_CALLERS)
		attach(stack, profile_stacks_get(stacks, recorded->callers));
	vector_push(&stacks->all, stack);
	while (stacks->by_number.count <= number)
		vector_push(&stacks->by_number, NULL);
	stacks->by_number.items[number] = stack;
}

static struct profile_stack *create_dated(struct profile_stacks *stacks,
					  const struct profile_stack *stack, uint64_t time)
{
	struct profile_stack *dated = profile_stack_create(stack->frames, stack->depth,
							   stack->ending, stacks->serial++);

	dated->validity = (struct profile_validity){ 0, UINT64_MAX };
	if (stack->callers) {
		attach(dated, profile_stacks_date(stacks, stack->callers, time));
		if (dated->callers && dated->callers != stack->callers)
			dated->validity = dated->callers->validity;
	}
	for (size_t i = 0; i < stack->depth; i++)
		dated->frames[i] = profile_generated_date(stacks->code, stack->frames[i], time,
							  &dated->validity);
	vector_push(&stacks->all, dated);
	return dated;
}

struct profile_stack *profile_stacks_date(struct profile_stacks *stacks,
					  struct profile_stack *stack, uint64_t time)
{
	struct profile_stack *dated = stack->dated;

	if (likely(!stack->needs_date))
		return stack;
	if (dated && time >= dated->validity.first && time <= dated->validity.last)
		return dated;
	stacks->size += size_of(stack->depth);
	if (stacks->size > MAX_SIZE)
		return stack;
	return stack->dated = create_dated(stacks, stack, time);
}

// NOLINTBEGIN(misc-no-recursion)
static const struct profile_function *unfold(struct profile_code *code,
					     const struct profile_stack *stack, size_t index,
					     const struct profile_function *folded)
{
	if (++index == stack->depth) {
		stack = stack->callers;
		index = 0;
	}
	if (!stack)
		return folded;
	return profile_code_callee(code, folded, &stack->frames[index],
				   profile_stack_frame(code, stack, index).function);
}

/* Each answer is kept, since in a recursion it depends on all the callers. */
struct profile_frame profile_stack_frame(struct profile_code *code,
					 const struct profile_stack *stack, size_t index)
{
	struct profile_frame frame = profile_code_frame(code, &stack->frames[index]);

	if (likely(!frame.function->fold))
		return frame;
	if (!stack->unfolded)
		((struct profile_stack *)stack)->unfolded = xcalloc(stack->depth, sizeof(void *));
	if (!stack->unfolded[index])
		stack->unfolded[index] = unfold(code, stack, index, frame.function);
	return profile_code_unfolded(stack->unfolded[index], stack->frames[index].offset);
}
// NOLINTEND(misc-no-recursion)

/* Only the kernel's symbols tell its parts apart. No file has to be read. */
static struct profile_module *module_of(struct profile_code *code, const struct result_frame *frame)
{
	struct profile_module *module = profile_code_module(code, frame->module);

	if (module->kind == RESULT_MODULE_KERNEL)
		return profile_code_frame(code, frame).function->module;
	return module;
}

struct profile_stack *profile_stacks_find(struct profile_stacks *stacks, uint32_t number,
					  uint64_t time)
{
	struct profile_stack *stack = profile_stacks_date(
		stacks, profile_stacks_get(stacks, number) ?: stacks->lost, time);

	if (stack->leaf.function)
		return stack;
	stack->leaf = profile_stack_frame(stacks->code, stack, 0);
	if (profile_endings[stack->ending].root)
		stack->last_module = module_of(stacks->code, stack->outermost);
	return stack;
}

struct profile_stack *profile_stacks_missing(struct profile_stacks *stacks)
{
	const struct result_frame frame = { .module = PROFILE_MISSING_MODULE };

	if (!stacks->missing) {
		stacks->missing = profile_stack_create(&frame, 1, RESULT_STACK_LEAF_ONLY,
						       stacks->serial++);
		stacks->missing->leaf = profile_code_frame(stacks->code, &frame);
	}
	return stacks->missing;
}
