// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/stacks.h"

#include "query/change.h"

/* web/data.js has the same. */
enum kind {
	KIND_USER,
	KIND_KERNEL,
	KIND_GENERATED,
	KIND_LABEL, /* the root of a broken stack, or the cause of a wait */
	KIND_CONTAINER,
	KIND_PROCESS,
};

struct function {
	uint32_t kind;
	uint32_t name;
	uint32_t module;
};

uint32_t viewer_stacks_text(struct viewer_stacks *stacks, const char *text)
{
	return text ? pool_intern(&stacks->texts, text, strlen(text) + 1, NULL) : 0;
}

static uint32_t function_of(struct viewer_stacks *stacks, enum kind kind, const char *name,
			    const char *module)
{
	struct function function = { kind, viewer_stacks_text(stacks, name) };

	function.module = viewer_stacks_text(stacks, module);
	return pool_intern(&stacks->functions, &function, sizeof(function), NULL);
}

static uint32_t add_frame(struct viewer_stacks *stacks, struct viewer_frame frame)
{
	const uint32_t place[] = { frame.file, frame.line };

	frame.place = pool_intern(&stacks->places, place, sizeof(place), NULL);
	return pool_intern(&stacks->frames, &frame, sizeof(frame), NULL);
}

static uint32_t enter_group(struct viewer_stacks *stacks, uint32_t caller, enum kind kind,
			    const char *name)
{
	struct viewer_frame frame = { function_of(stacks, kind, name, NULL) };

	return call_tree_enter(&stacks->stacks, caller, add_frame(stacks, frame));
}

void viewer_stacks_init(struct viewer_stacks *stacks, const struct profile *profile,
			const struct profile *baseline)
{
	*stacks = (struct viewer_stacks){ profile, baseline };
	viewer_stacks_text(stacks, "");
	/* The root's module keeps it apart from a container of that name. */
	call_tree_init(&stacks->stacks,
		       add_frame(stacks, (struct viewer_frame){ function_of(stacks, KIND_CONTAINER,
									    "all", "all") }));
}

static void forget_sequence(struct viewer_stacks *stacks)
{
	vector_deinit(&stacks->frame_numbers);
	vector_deinit(&stacks->tops);
	call_graft_deinit(&stacks->graft);
}

void viewer_stacks_deinit(struct viewer_stacks *stacks)
{
	forget_sequence(stacks);
	pool_deinit(&stacks->texts);
	pool_deinit(&stacks->functions);
	pool_deinit(&stacks->places);
	pool_deinit(&stacks->frames);
	call_tree_deinit(&stacks->stacks);
	map_deinit(&stacks->rebuilt);
}

static enum kind kind_of(const struct profile_place *place)
{
	enum result_naming naming = result_naming_of(place->function->module->kind);

	if (profile_place_is_label(place))
		return KIND_LABEL;
	if (naming == RESULT_NAMED_BY_KERNEL)
		return KIND_KERNEL;
	return naming == RESULT_NAMED_BY_RUNTIME ? KIND_GENERATED : KIND_USER;
}

/* An address means something only within its module. */
static const char *module_of(const struct viewer_stacks *stacks,
			     const struct profile_function *function)
{
	if (!stacks->baseline)
		return function->module->name;
	return function->named ? NULL : function->module->base_name;
}

/* The result that the current sequence is compared with. */
static const struct profile *other_of(const struct viewer_stacks *stacks)
{
	return stacks->sequence->query->profile == stacks->baseline ? stacks->profile :
								      stacks->baseline;
}

static const char *name_of(const struct viewer_stacks *stacks,
			   const struct profile_function *function)
{
	return stacks->baseline ? profile_common_name(function, other_of(stacks)) : function->name;
}

static uint32_t frame_of(struct viewer_stacks *stacks, const struct profile_place *place)
{
	struct viewer_frame frame = { .line = place->file ? place->line : 0,
				      .inlined = place->inlined };

	frame.function = function_of(stacks, kind_of(place), name_of(stacks, place->function),
				     module_of(stacks, place->function));
	frame.file = viewer_stacks_text(stacks, place->file);
	if (stacks->baseline && frame.file &&
	    !profile_has_same_file(other_of(stacks), place->function->module))
		map_put(&stacks->rebuilt, frame.file, place->function->module);
	return add_frame(stacks, frame);
}

static uint32_t frame_of_call(void *context, uint32_t call)
{
	const struct viewer_stacks *stacks = context;

	return stacks->frame_numbers.items[profile_sequence_call(stacks->sequence, call)->frame];
}

void viewer_stacks_begin(struct viewer_stacks *stacks, const struct profile_sequence *sequence)
{
	forget_sequence(stacks);
	stacks->sequence = sequence;
	stacks->graft = (struct call_graft){ &sequence->calls, &stacks->stacks, frame_of_call,
					     stacks };
	for (size_t i = 0; i < pool_count(&sequence->frames); i++)
		vector_push(&stacks->frame_numbers,
			    frame_of(stacks, profile_sequence_frame(sequence, i)));
	vector_for_each(thread, &sequence->threads) {
		uint32_t top = enter_group(stacks, 0, KIND_CONTAINER, thread->container->label);

		vector_push(&stacks->tops,
			    enter_group(stacks, top, KIND_PROCESS, thread->process_name));
	}
}

uint32_t viewer_stacks_add(struct viewer_stacks *stacks, const struct profile_step *step)
{
	return call_graft_add(&stacks->graft, stacks->tops.items[step->thread], step->call);
}

/* Keys of one size lie evenly spaced. */
static void add_table(struct json *head, const char *key, struct buffer *block,
		      const struct viewer_column *columns, const struct pool *pool)
{
	size_t spacing = pool_count(pool) > 1 ? pool->entries.items[1].offset : 0;
	struct viewer_table table = viewer_columns_add(block, columns, pool_key(pool, 0),
						       pool_count(pool), spacing);

	viewer_table_to_json(&table, key, head);
}

void viewer_stacks_finish(const struct viewer_stacks *stacks, struct buffer *block,
			  struct json *head)
{
	static const struct viewer_column functions[] = {
		VIEWER_COLUMN(struct function, kind),
		VIEWER_COLUMN(struct function, name, true),
		VIEWER_COLUMN(struct function, module),
		{},
	};
	static const struct viewer_column frames[] = {
		VIEWER_COLUMN(struct viewer_frame, function, true),
		VIEWER_COLUMN(struct viewer_frame, file),
		VIEWER_COLUMN(struct viewer_frame, line),
		VIEWER_COLUMN(struct viewer_frame, place, true),
		VIEWER_COLUMN(struct viewer_frame, inlined),
		{},
	};
	static const struct viewer_column calls[] = {
		VIEWER_COLUMN(struct profile_call, caller, true),
		VIEWER_COLUMN(struct profile_call, frame),
		{},
	};

	json_begin_array(head, "texts");
	for (size_t i = 0; i < pool_count(&stacks->texts); i++)
		json_text(head, NULL, pool_key(&stacks->texts, i));
	json_end(head);
	add_table(head, "functions", block, functions, &stacks->functions);
	add_table(head, "frames", block, frames, &stacks->frames);
	add_table(head, "stacks", block, calls, &stacks->stacks.calls);
}
