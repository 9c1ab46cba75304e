// SPDX-License-Identifier: GPL-2.0-only
#include "query/callers.h"

#define NO_CALL UINT32_MAX

/* Numbers for pairs of a function and a number, and how often each is on the path being walked. */
struct roster {
	struct pool keys;
	VECTOR(uint32_t) on_path;
};

struct step {
	uint32_t depth;
	uint32_t callee;
	uint32_t call;
};

struct walk {
	struct profile_callers *found;
	struct roster callees;
	struct roster calls;
	VECTOR(struct step) path;
};

static uint32_t number_of(struct roster *known, const struct profile_function *function,
			  uint32_t within, bool *added)
{
	const uint64_t key[] = { (uintptr_t)function, within };
	uint32_t number = pool_intern(&known->keys, key, sizeof(key), added);

	if (*added)
		vector_push(&known->on_path, 0);
	return number;
}

static uint32_t enter_callee(struct walk *walk, const struct profile_node *node)
{
	bool added;
	uint32_t number = number_of(&walk->callees, node->function, node->group, &added);
	struct profile_callee *callee;

	if (added)
		vector_push(&walk->found->callees,
			    (struct profile_callee){ node->function, node->group, true });
	callee = &walk->found->callees.items[number];
	callee->inlined &= node->inlined;
	profile_cost_add(&callee->self, &node->self);
	if (!walk->callees.on_path.items[number]++)
		profile_cost_add(&callee->total, &node->total);
	return number;
}

static uint32_t enter_call(struct walk *walk, const struct profile_function *from, uint32_t callee,
			   const struct profile_node *node)
{
	bool added;
	uint32_t number = number_of(&walk->calls, from, callee, &added);
	struct profile_caller *caller;

	if (added)
		vector_push(&walk->found->callers,
			    (struct profile_caller){ from, .inlined = true, .callee = callee });
	caller = &walk->found->callers.items[number];
	caller->inlined &= node->inlined;
	if (!walk->calls.on_path.items[number]++)
		profile_cost_add(&caller->total, &node->total);
	return number;
}

/* Takes off the path what is not above @depth. */
static void retreat(struct walk *walk, uint32_t depth)
{
	while (walk->path.count && walk->path.items[walk->path.count - 1].depth >= depth) {
		const struct step *step = &walk->path.items[--walk->path.count];

		walk->callees.on_path.items[step->callee]--;
		if (step->call != NO_CALL)
			walk->calls.on_path.items[step->call]--;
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

static void roster_deinit(struct roster *known)
{
	pool_deinit(&known->keys);
	vector_deinit(&known->on_path);
}

void profile_callers_init(struct profile_callers *callers, const struct profile_tree *tree)
{
	struct walk walk = { callers };

	*callers = (struct profile_callers){};
	for (uint32_t at = 0; (at = profile_tree_next(tree, at));)
		visit(&walk, tree, &tree->nodes.items[at]);
	roster_deinit(&walk.callees);
	roster_deinit(&walk.calls);
	vector_deinit(&walk.path);
	rank(callers);
}

void profile_callers_deinit(struct profile_callers *callers)
{
	vector_deinit(&callers->callees);
	vector_deinit(&callers->callers);
}
