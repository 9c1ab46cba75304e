// SPDX-License-Identifier: GPL-2.0-only
#include "query/tree.h"

/* A stack's serial is of no use after its segment, so the memory of placed ones is kept short. */
#define MAX_PLACED (1 << 20)

struct call {
	const struct profile_function *function;
	uint32_t parent;
	uint32_t inlined;
};

static uint32_t add_node(struct profile_tree *tree, uint32_t parent, struct profile_node node)
{
	tree->overflowed |= tree->nodes.count > (tree->max_nodes ?: PROFILE_MAX_NODES);
	node.parent = parent;
	node.depth = tree->nodes.count ? tree->nodes.items[parent].depth + 1 : 0;
	vector_push(&tree->nodes, node);
	return tree->nodes.count - 1;
}

static const struct profile_function *spelled(struct profile_tree *tree, const char *name)
{
	const struct profile_function *function = map_get(&tree->spellings, (uintptr_t)name);
	AUTO_FREE char *spelling = NULL;

	if (function)
		return function;
	spelling = tree->spell(name);
	function = profile_code_label(&tree->profile->code, spelling);
	map_put(&tree->spellings, (uintptr_t)name, (void *)function);
	return function;
}

static bool is_call(const struct profile_node *node, const struct call *call)
{
	return node->function == call->function && node->inlined == call->inlined;
}

/* Whether the @length frames up to @later are those up to @earlier. */
static bool ends_alike(const struct profile_node *nodes, uint32_t later, uint32_t earlier,
		       size_t length)
{
	for (; length--; later = nodes[later].parent, earlier = nodes[earlier].parent)
		if (!is_call(&nodes[earlier],
			     &(struct call){ nodes[later].function, 0, nodes[later].inlined }))
			return false;
	return true;
}

/*
 * If @call ends the second round of a cycle, returns where the first ended; or 0. Going back there
 * leaves every function and every call on the path, so totals stay true.
 */
static uint32_t fold(struct profile_node *nodes, const struct call *call)
{
	uint32_t at = call->parent;

	for (size_t i = 0; i < PROFILE_MAX_CYCLE && nodes[at].function;
	     i++, at = nodes[at].parent) {
		if (is_call(&nodes[at], call) &&
		    ends_alike(nodes, call->parent, nodes[at].parent, i)) {
			nodes[at].repeats = true;
			return at;
		}
	}
	return 0;
}

static uint32_t find_call(struct profile_tree *tree, const struct call *call)
{
	struct profile_node node = { call->function, .group = tree->nodes.items[call->parent].group,
				     .inlined = call->inlined };
	bool added;
	uint32_t number = pool_intern(&tree->calls, call, sizeof(*call), &added);

	if (added) {
		uint32_t earlier = tree->folds_recursion ? fold(tree->nodes.items, call) : 0;

		vector_push(&tree->call_nodes, earlier ?: add_node(tree, call->parent, node));
	}
	return tree->call_nodes.items[number];
}

/* Until the tree is linked, a node's child is the call that it made last, and most likely again. */
static uint32_t enter(struct profile_tree *tree, uint32_t parent,
		      const struct profile_function *function, bool inlined)
{
	struct call call = { tree->spell ? spelled(tree, function->name) : function, parent,
			     inlined && !tree->spell };
	uint32_t node = tree->nodes.items[parent].child;

	function->module->in_tree = true;
	if (!is_call(&tree->nodes.items[node], &call))
		node = find_call(tree, &call);
	return tree->nodes.items[parent].child = node;
}

static uint32_t enter_frame(struct profile_tree *tree, uint32_t parent,
			    const struct profile_function *called,
			    const struct profile_source *source)
{
	if (!source || !source->caller)
		return enter(tree, parent, called, false);
	return enter(tree, enter_frame(tree, parent, called, source->caller), source->function,
		     true);
}

static uint32_t place(struct profile_tree *tree, uint32_t top, struct profile_stack *stack);

static uint32_t enter_stack(struct profile_tree *tree, uint32_t at,
			    const struct profile_stack *stack)
{
	const char *root = profile_endings[stack->ending].root;
	bool alone = stack->ending == RESULT_STACK_LEAF_ONLY;

	if (stack->callers)
		at = place(tree, at, stack->callers);
	else if (root)
		at = enter(tree, at, profile_code_label(&tree->profile->code, root), false);
	for (size_t i = stack->depth; i-- && !tree->overflowed;) {
		struct profile_frame frame = profile_stack_frame(&tree->profile->code, stack, i);

		at = enter_frame(tree, at, frame.function, alone ? NULL : frame.source);
	}
	return at;
}

static uint32_t place_again(struct profile_tree *tree, uint32_t top,
			    const struct profile_stack *stack)
{
	const uint64_t key[] = { stack->serial, top };
	bool added;
	uint32_t number = pool_intern(&tree->placed, key, sizeof(key), &added), node;

	if (!added)
		return tree->placed_nodes.items[number];
	vector_push(&tree->placed_nodes, 0);
	node = enter_stack(tree, top, stack);
	tree->placed_nodes.items[number] = node;
	return node;
}

/* The node of @stack's leaf below @top. Each shared part is walked once, and most are in one group. */
static uint32_t place(struct profile_tree *tree, uint32_t top, struct profile_stack *stack)
{
	if (!stack->node) {
		stack->node = enter_stack(tree, top, stack);
		stack->group_node = top;
	}
	return stack->group_node == top ? stack->node : place_again(tree, top, stack);
}

/* The node of the first @count of @values. */
static uint32_t enter_group(struct profile_tree *tree, const struct profile_value *values,
			    size_t count)
{
	bool added;
	uint32_t group = pool_intern(&tree->groups, values, count * sizeof(*values), &added);
	uint32_t parent = 0;

	if (!added)
		return tree->group_nodes.items[group];
	vector_push(&tree->group_nodes, 0);
	if (count)
		parent = enter_group(tree, values, profile_grouping_level(&tree->grouping, count));
	tree->group_nodes.items[group] = add_node(tree, parent,
						  (struct profile_node){ .group = group });
	return tree->group_nodes.items[group];
}

static void add_sample(void *context, const struct profile_sample *sample)
{
	struct profile_tree *tree = context;
	struct profile_cost cost = profile_cost_of(&tree->metrics, sample);
	struct profile_value values[COLUMN_COUNT];
	uint32_t leaf;

	if (tree->overflowed || profile_cost_is_zero(&cost))
		return;
	if (pool_count(&tree->placed) > MAX_PLACED) {
		pool_deinit(&tree->placed);
		tree->placed_nodes.count = 0;
	}
	for (size_t i = 0; i < tree->grouping.count; i++) {
		values[i] = profile_column_value(tree->grouping.columns[i], sample);
		if (tree->spell && values[i].text)
			values[i].text = spelled(tree, values[i].text)->name;
	}
	leaf = place(tree, enter_group(tree, values, tree->grouping.count), sample->stack);
	profile_cost_add(&tree->nodes.items[leaf].self, &cost);
}

const struct profile_value *profile_tree_values(const struct profile_tree *tree, uint32_t group,
						size_t *count)
{
	*count = pool_key_size(&tree->groups, group) / sizeof(struct profile_value);
	return *count ? pool_key(&tree->groups, group) : NULL;
}

int profile_function_order(const struct profile_function *a, const struct profile_function *b)
{
	return strcmp(a->name, b->name) ?: strcmp(a->module->name, b->module->name);
}

static int compare_siblings(const void *first, const void *second, void *context)
{
	const struct profile_tree *tree = context;
	const struct profile_node *a = &tree->nodes.items[*(const uint32_t *)first];
	const struct profile_node *b = &tree->nodes.items[*(const uint32_t *)second];
	int order = ORDER(a->parent, b->parent);
	const struct profile_value *values;
	size_t count;

	if (!order && !tree->spell)
		order = ORDER(b->total.weight, a->total.weight);
	if (order)
		return order;
	if (a->function)
		return profile_function_order(a->function, b->function) ?: a->inlined - b->inlined;
	values = profile_tree_values(tree, a->group, &count);
	return profile_values_order(values, pool_key(&tree->groups, b->group), count);
}

static void add_up_and_link(struct profile_tree *tree)
{
	struct profile_node *nodes = tree->nodes.items;
	size_t count = tree->nodes.count;
	AUTO_FREE uint32_t *order = xcalloc(count, sizeof(*order));

	nodes->child = 0;
	for (size_t i = count; i-- > 1;) {
		nodes[i].child = 0;
		profile_cost_add(&nodes[i].total, &nodes[i].self);
		profile_cost_add(&nodes[nodes[i].parent].total, &nodes[i].total);
		order[i] = i;
	}
	qsort_r(order + 1, count - 1, sizeof(*order), compare_siblings, tree);
	for (size_t i = count; i-- > 1;) {
		struct profile_node *node = &nodes[order[i]];

		node->sibling = nodes[node->parent].child;
		nodes[node->parent].child = order[i];
	}
}

static void forget_lookups(struct profile_tree *tree)
{
	pool_deinit(&tree->calls);
	pool_deinit(&tree->placed);
	vector_deinit(&tree->group_nodes);
	vector_deinit(&tree->call_nodes);
	vector_deinit(&tree->placed_nodes);
	map_deinit(&tree->spellings);
}

struct error *profile_tree_build(struct profile_tree *tree, struct profile *profile,
				 const struct profile_filter *filter)
{
	struct error *error;

	tree->profile = profile;
	profile_metrics_init(&tree->metrics, profile);
	if (profile->has_stacks || profile_grouping_needs_sources(&tree->grouping))
		profile_code_want_sources(&profile->code);
	enter_group(tree, &(struct profile_value){}, 0);
	error = profile_replay(profile, filter, add_sample, tree);
	forget_lookups(tree);
	if (!error && tree->overflowed)
		return error_remedy(error_new("the stacks make a tree of more than %zu calls",
					      tree->max_nodes ?: PROFILE_MAX_NODES),
				    "take a part of the result with -filter or -time-filter");
	add_up_and_link(tree);
	return error;
}

void profile_tree_deinit(struct profile_tree *tree)
{
	vector_deinit(&tree->nodes);
	pool_deinit(&tree->groups);
}

uint32_t profile_tree_next(const struct profile_tree *tree, uint32_t number)
{
	const struct profile_node *nodes = tree->nodes.items;

	if (nodes[number].child)
		return nodes[number].child;
	while (number && !nodes[number].sibling)
		number = nodes[number].parent;
	return nodes[number].sibling;
}
