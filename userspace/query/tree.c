// SPDX-License-Identifier: GPL-2.0-only
#include "query/tree.h"

struct call {
	const struct profile_function *function;
	uint32_t parent;
	uint32_t inlined;
};

struct builder {
	struct call_placer placer;
	struct profile_tree *tree;
	DICT(uint32_t) calls; /* their nodes */
	struct map spellings;
};

static uint32_t add_node(struct builder *builder, uint32_t parent, struct profile_node node)
{
	struct profile_tree *tree = builder->tree;

	builder->placer.is_full |= tree->nodes.count > (tree->max_nodes ?: PROFILE_MAX_NODES);
	node.parent = parent;
	node.depth = tree->nodes.count ? tree->nodes.items[parent].depth + 1 : 0;
	vector_push(&tree->nodes, node);
	return tree->nodes.count - 1;
}

static const struct profile_function *spelled(struct builder *builder, const char *name)
{
	const struct profile_function *function = map_get(&builder->spellings, (uintptr_t)name);
	AUTO_FREE char *spelling = NULL;

	if (function)
		return function;
	spelling = builder->tree->spell(name);
	function = profile_code_label(builder->placer.query->code, spelling);
	map_put(&builder->spellings, (uintptr_t)name, (void *)function);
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

static uint32_t add_call(struct builder *builder, const struct call *call)
{
	struct profile_node *nodes = builder->tree->nodes.items;
	struct profile_node node = { call->function, .group = nodes[call->parent].group,
				     .inlined = call->inlined };
	uint32_t earlier = builder->tree->folds_recursion ? fold(nodes, call) : 0;

	return earlier ?: add_node(builder, call->parent, node);
}

/* Until the tree is linked, a node's child is the call that it made last, and most likely again. */
static uint32_t enter(struct call_placer *placer, uint32_t parent,
		      const struct profile_place *frame)
{
	struct builder *builder = container_of(placer, struct builder, placer);
	struct profile_tree *tree = builder->tree;
	struct call call = { frame->function, parent, frame->inlined };
	uint32_t node = tree->nodes.items[parent].child;

	if (tree->spell)
		call = (struct call){ spelled(builder, frame->function->name), parent };
	if (!is_call(&tree->nodes.items[node], &call))
		node = *dict_get(&builder->calls, &call, sizeof(call), add_call(builder, &call));
	return tree->nodes.items[parent].child = node;
}

/* The node of the first @count of @values. */
static uint32_t enter_group(struct builder *builder, const struct profile_value *values,
			    size_t count)
{
	struct profile_tree *tree = builder->tree;
	const uint32_t *known = dict_get(&tree->groups, values, count * sizeof(*values),
					 UINT32_MAX);
	uint32_t group = known - tree->groups.items, parent = 0;

	if (*known != UINT32_MAX)
		return *known;
	if (count)
		parent = enter_group(builder, values,
				     profile_grouping_level(&tree->grouping, count));
	return tree->groups.items[group] = add_node(builder, parent,
						    (struct profile_node){ .group = group });
}

static void add_sample(void *context, const struct profile_sample *sample)
{
	struct builder *builder = context;
	struct profile_tree *tree = builder->tree;
	struct profile_cost cost = profile_cost_of(&tree->query->metrics, sample);
	struct profile_value values[COLUMN_COUNT];
	uint32_t leaf;

	if (builder->placer.is_full || profile_cost_is_zero(&cost))
		return;
	group_by_key(&tree->grouping, sample, values);
	for (size_t i = 0; tree->spell && i < tree->grouping.count; i++)
		if (values[i].text)
			values[i].text = spelled(builder, values[i].text)->name;
	leaf = call_placer_add(&builder->placer, enter_group(builder, values, tree->grouping.count),
			       sample->stack);
	profile_cost_add(&tree->nodes.items[leaf].self, &cost);
}

const struct profile_value *profile_tree_values(const struct profile_tree *tree, uint32_t group,
						size_t *count)
{
	*count = pool_key_size(&tree->groups.keys, group) / sizeof(struct profile_value);
	return *count ? pool_key(&tree->groups.keys, group) : NULL;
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
	return profile_values_order(values, pool_key(&tree->groups.keys, b->group), count);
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

struct error *profile_tree_build(struct profile_tree *tree, struct profile_query *query)
{
	struct builder builder = { { query, enter, .by_function = true }, tree };
	struct error *error;

	tree->query = query;
	if (query->profile->has_stacks || profile_grouping_needs_sources(&tree->grouping))
		profile_code_want_sources(query->code);
	enter_group(&builder, &(struct profile_value){}, 0);
	error = profile_replay(query, add_sample, &builder);
	call_placer_deinit(&builder.placer);
	dict_deinit(&builder.calls);
	map_deinit(&builder.spellings);
	if (!error && builder.placer.is_full)
		return error_remedy(error_new("the stacks make a tree of more than %zu calls",
					      tree->max_nodes ?: PROFILE_MAX_NODES),
				    "take a part of the result with -filter or -time-filter");
	add_up_and_link(tree);
	return error;
}

void profile_tree_deinit(struct profile_tree *tree)
{
	vector_deinit(&tree->nodes);
	dict_deinit(&tree->groups);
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
