// SPDX-License-Identifier: GPL-2.0-only
#include "export/flames.h"

#include "query/change.h"

struct stacker {
	struct flames *flames;
	const struct profile_sequence *sequence;
	const struct profile *other; /* with which it is compared, or NULL */
	struct pool placed; /* calls, each above a process */
	VECTOR(uint32_t) placed_boxes;
};

static uint32_t enter(struct flames *flames, uint32_t parent, const char *name,
		      enum result_module_kind kind)
{
	struct flame box = { names_intern(&flames->names, name), kind, parent };
	const uint64_t key[] = { (uintptr_t)box.name, parent, kind, !flames->boxes.count };
	bool added;
	uint32_t number = pool_intern(&flames->keys, key, sizeof(key), &added);

	box.level = flames->boxes.count ? flames->boxes.items[parent].level + 1 : 0;
	if (added)
		vector_push(&flames->boxes, box);
	return number;
}

static uint32_t enter_process(struct flames *flames, const struct profile_thread *thread)
{
	uint32_t below = flames->by_container ?
				 enter(flames, 0, thread->container->label, RESULT_MODULE_UNKNOWN) :
				 0;

	return enter(flames, below, thread->process_name, RESULT_MODULE_UNKNOWN);
}

/* Each shared part of a stack is walked once. */
static uint32_t place(struct stacker *stacker, uint32_t box, uint32_t innermost)
{
	VECTOR(const struct profile_function *) unmet = {};
	uint64_t process = box;

	profile_sequence_for_each_call(call, stacker->sequence, innermost)
	{
		const uint64_t key[] = { process, (uintptr_t)call };
		uint32_t number = pool_intern(&stacker->placed, key, sizeof(key), NULL);

		if (number < stacker->placed_boxes.count) {
			box = stacker->placed_boxes.items[number];
			break;
		}
		vector_push(&stacker->placed_boxes, 0);
		vector_push(&unmet,
			    profile_sequence_frame(stacker->sequence, call->frame)->function);
	}
	for (size_t i = unmet.count; i--;) {
		const struct profile_function *function = unmet.items[i];

		box = enter(stacker->flames, box,
			    stacker->other ? profile_common_name(function, stacker->other) :
					     function->name,
			    function->module->kind);
		stacker->placed_boxes.items[stacker->placed_boxes.count - unmet.count + i] = box;
	}
	vector_deinit(&unmet);
	return box;
}

static void add_count(struct profile_count *sum, struct profile_count count)
{
	sum->samples += count.samples;
	sum->weight = profile_add_weights(sum->weight, count.weight);
}

static void stack_up(struct flames *flames, const struct profile_sequence *sequence,
		     const struct profile *other, bool is_baseline)
{
	struct stacker stacker = { flames, sequence, other };

	vector_for_each(step, &sequence->steps) {
		uint32_t process = enter_process(flames, &sequence->threads.items[step->thread]);
		uint32_t number = place(&stacker, process, step->call);
		struct flame *box = &flames->boxes.items[number];

		add_count(is_baseline ? &box->before : &box->count,
			  (struct profile_count){ step->samples, step->weight });
	}
	pool_deinit(&stacker.placed);
	vector_deinit(&stacker.placed_boxes);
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
		add_count(&boxes[boxes[i].parent].count, boxes[i].count);
		add_count(&boxes[boxes[i].parent].before, boxes[i].before);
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
struct error *flames_build(struct flames *flames, struct profile *profile,
			   const struct export_request *request)
{
	CLEANUP(profile_sequence_deinit)
	struct profile_sequence now = { .merged = true,
					.by_function = true,
					.waits = request->waits },
				before = now;
	struct error *error = profile_sequence_build(&now, profile, &request->filter);

	if (!error && request->baseline)
		error = profile_check_comparable(request->baseline, profile) ?:
				profile_sequence_build(&before, request->baseline,
						       &request->filter);
	if (error)
		return error;
	flames->measure = export_measure_of(&now);
	flames->by_container = !request->baseline && has_several_containers(&now);
	enter(flames, 0, "all", RESULT_MODULE_UNKNOWN);
	stack_up(flames, &now, request->baseline, false);
	stack_up(flames, &before, profile, true);
	lay_out(flames);
	return NULL;
}

void flames_deinit(struct flames *flames)
{
	vector_deinit(&flames->boxes);
	names_deinit(&flames->names);
	pool_deinit(&flames->keys);
}
