// SPDX-License-Identifier: GPL-2.0-only
#include "query/callers.h"

#define NO_CALL UINT32_MAX

struct step {
	uint32_t depth;
	uint32_t callee;
	uint32_t call;
};

struct walk {
	struct profile_callers *found;
	VECTOR(struct step) path;
};

static uint32_t enter_callee(struct walk *walk, const struct profile_node *node)
{
	const uint64_t key[] = { (uintptr_t)node->function, node->group };
	struct profile_callee *callee =
		dict_get(&walk->found->callees, key, sizeof(key),
			 (struct profile_callee){ node->function, node->group, true });

	callee->inlined &= node->inlined;
	profile_cost_add(&callee->self, &node->self);
	if (!callee->on_path++)
		profile_cost_add(&callee->total, &node->total);
	return callee - walk->found->callees.items;
}

static uint32_t enter_call(struct walk *walk, const struct profile_function *from, uint32_t callee,
			   const struct profile_node *node)
{
	const uint64_t key[] = { (uintptr_t)from, callee };
	struct profile_caller *caller =
		dict_get(&walk->found->callers, key, sizeof(key),
			 (struct profile_caller){ from, .inlined = true, .callee = callee });

	caller->inlined &= node->inlined;
	if (!caller->on_path++)
		profile_cost_add(&caller->total, &node->total);
	return caller - walk->found->callers.items;
}

/* Takes off the path what is not above @depth. */
static void retreat(struct walk *walk, uint32_t depth)
{
	while (walk->path.count && walk->path.items[walk->path.count - 1].depth >= depth) {
		const struct step *step = &walk->path.items[--walk->path.count];

		walk->found->callees.items[step->callee].on_path--;
		if (step->call != NO_CALL)
			walk->found->callers.items[step->call].on_path--;
	}
}

static void visit(struct walk *walk, const struct profile_tree *tree,
		  const struct profile_node *node)
{
	const struct profile_function *from = tree->nodes.items[node->parent].function;
	struct step step = { node->depth };

	retreat(walk, node->depth);
	if (!node->function)
		return;
	step.callee = enter_callee(walk, node);
	step.call = from ? enter_call(walk, from, step.callee, node) : NO_CALL;
	vector_push(&walk->path, step);
}

static int compare_callers(const void *first, const void *second)
{
	const struct profile_caller *a = first, *b = second;

	return ORDER(a->callee, b->callee)		       ?:
		       ORDER(b->total.weight, a->total.weight) ?:
		       profile_function_order(a->function, b->function);
}

static int compare_callees(const void *first, const void *second)
{
	const struct profile_callee *a = first, *b = second;
	int order = ORDER(b->total.weight, a->total.weight) ?:
							      ORDER(b->self.weight, a->self.weight);

	return order							?:
		       profile_function_order(a->function, b->function) ?:
									  ORDER(a->group, b->group);
}

static void rank(struct profile_callers *found)
{
	vector_sort(&found->callers, compare_callers);
	vector_for_each(caller, &found->callers) {
		struct profile_callee *callee = &found->callees.items[caller->callee];

		if (!callee->caller_count++)
			callee->callers = caller;
	}
	vector_sort(&found->callees, compare_callees);
}

void profile_callers_init(struct profile_callers *callers, const struct profile_tree *tree)
{
	struct walk walk = { callers };

	*callers = (struct profile_callers){};
	for (uint32_t at = 0; (at = profile_tree_next(tree, at));)
		visit(&walk, tree, &tree->nodes.items[at]);
	vector_deinit(&walk.path);
	rank(callers);
}

void profile_callers_deinit(struct profile_callers *callers)
{
	dict_deinit(&callers->callees);
	dict_deinit(&callers->callers);
}
