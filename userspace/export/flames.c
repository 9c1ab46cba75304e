// SPDX-License-Identifier: GPL-2.0-only
#include "export/flames.h"

#include "query/change.h"

struct stacker {
	struct flames *flames;
	const struct profile_sequence *sequence;
	const struct profile *other; /* with which it is compared, or NULL */
};

/* What tells boxes on one parent apart. */
struct frame {
	const char *name;
	uint64_t kind;
};

static uint32_t add_frame(struct flames *flames, const char *name, enum result_module_kind kind)
{
	struct frame frame = { names_intern(&flames->names, name), kind };

	return pool_intern(&flames->frames, &frame, sizeof(frame), NULL);
}

static uint32_t frame_of(void *context, uint32_t call)
{
	const struct stacker *stacker = context;
	const struct profile_function *function =
		profile_sequence_place(stacker->sequence, call)->function;

	return add_frame(stacker->flames,
			 stacker->other ? profile_common_name(function, stacker->other) :
					  function->name,
			 function->module->kind);
}

static uint32_t enter_label(struct flames *flames, uint32_t parent, const char *name)
{
	return call_tree_enter(&flames->calls, parent,
			       add_frame(flames, name, RESULT_MODULE_UNKNOWN));
}

static uint32_t enter_process(struct flames *flames, const struct profile_thread *thread)
{
	uint32_t below = flames->by_container ? enter_label(flames, 0, thread->container->label) :
						0;

	return enter_label(flames, below, thread->process_name);
}

/* Makes the boxes of the calls that are new. */
static struct flame *box_of(struct flames *flames, uint32_t number)
{
	while (flames->boxes.count <= number) {
		struct profile_call call = call_tree_calls(&flames->calls)[flames->boxes.count];
		const struct frame *frame = pool_key(&flames->frames, call.frame);
		uint32_t level = flames->boxes.items[call.caller].level + 1;

		vector_push(&flames->boxes,
			    (struct flame){ frame->name, frame->kind, call.caller, level });
	}
	return &flames->boxes.items[number];
}

static void stack_up(struct flames *flames, const struct profile_sequence *sequence,
		     const struct profile *other, bool is_baseline)
{
	struct stacker stacker = { flames, sequence, other };
	CLEANUP(call_graft_deinit)
	struct call_graft graft = { &sequence->calls, &flames->calls, frame_of, &stacker };

	vector_for_each(step, &sequence->steps) {
		uint32_t process = enter_process(flames, &sequence->threads.items[step->thread]);
		struct flame *box = box_of(flames, call_graft_add(&graft, process, step->call));

		profile_cost_add(is_baseline ? &box->before : &box->count,
				 &(struct profile_cost){ step->samples, step->weight,
							 step->weight });
	}
}

static int compare_boxes(const void *first, const void *second)
{
	const struct flame *a = *(void *const *)first, *b = *(void *const *)second;

	return ORDER(a->parent, b->parent) ?: strcmp(a->name, b->name) ?: ORDER(a->kind, b->kind);
}

static void lay_out(struct flames *flames)
{
	struct flame *boxes = flames->boxes.items;
	size_t count = flames->boxes.count - 1;
	AUTO_FREE struct flame **order = xcalloc(count, sizeof(void *));

	for (size_t i = count; i; i--) {
		profile_cost_add(&boxes[boxes[i].parent].count, &boxes[i].count);
		profile_cost_add(&boxes[boxes[i].parent].before, &boxes[i].before);
		order[i - 1] = &boxes[i];
	}
	qsort(order, count, sizeof(void *), compare_boxes);
	for (size_t i = 0; i < count; i++) {
		if (i && order[i - 1]->parent == order[i]->parent)
			order[i]->start = order[i - 1]->start + order[i - 1]->count.weight;
		else
			order[i]->start = boxes[order[i]->parent].start;
	}
}

static bool has_several_containers(const struct profile_sequence *sequence)
{
	vector_for_each(thread, &sequence->threads)
		if (thread->container != sequence->threads.items->container)
			return true;
	return false;
}

/* Containers' ids, and often their names, differ from run to run, so a comparison leaves them out. */
struct error *flames_build(struct flames *flames, struct profile_query *query,
			   const struct export_request *request)
{
	CLEANUP(profile_sequence_deinit)
	struct profile_sequence now = { .merged = true,
					.by_function = true,
					.waits = request->waits },
				before = now;
	struct error *error = profile_sequence_build(&now, query);

	if (!error && request->baseline)
		error = profile_check_comparable(request->baseline, query) ?:
				profile_sequence_build(&before, request->baseline);
	if (error)
		return error;
	flames->measure = export_measure_of(&now);
	flames->by_container = !request->baseline && has_several_containers(&now);
	call_tree_init(&flames->calls, UINT32_MAX);
	vector_push(&flames->boxes, (struct flame){ "all", RESULT_MODULE_UNKNOWN });
	stack_up(flames, &now, request->baseline ? request->baseline->profile : NULL, false);
	stack_up(flames, &before, query->profile, true);
	lay_out(flames);
	return NULL;
}

void flames_deinit(struct flames *flames)
{
	vector_deinit(&flames->boxes);
	names_deinit(&flames->names);
	pool_deinit(&flames->frames);
	call_tree_deinit(&flames->calls);
}
