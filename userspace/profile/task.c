// SPDX-License-Identifier: GPL-2.0-only
#include "profile/task.h"

#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

/* Far above what the collector writes in a segment, or in a roll call. */
#define MAX_HELD (1 << 20)

struct open_task {
	struct profile_task task;
	struct profile_thread thread;
};

struct reading {
	struct profile_pass pass;
	profile_task_visitor *visit;
	void *context;
	struct map labels; /* tasks with only their kind and names */
	struct map open; /* as of the last roll call, by identity */
};

static void clear_labels(void *context)
{
	map_free_values(&((struct reading *)context)->labels);
}

static void define_label(void *context, uint32_t number, const struct result_label *label)
{
	struct reading *reading = context;
	struct names *names = &reading->pass.profile->names;
	struct profile_task model = { .kind = MIN(label->kind, RESULT_TRACK_KINDS) };

	if (reading->labels.count >= MAX_HELD)
		return;
	model.name = names_intern(names, *label->name ? label->name : "[unnamed]");
	model.domain = names_intern(names, label->domain);
	free(map_put(&reading->labels, number, xmemdup(&model, sizeof(model))));
}

static void withdraw_open(void *context, uint64_t lost)
{
	(void)lost;
	map_free_values(&((struct reading *)context)->open);
}

static uint64_t identity_of(const struct result_track_event *task,
			    const struct profile_thread *thread)
{
	const uint64_t fields[] = { thread->pid, thread->inner_tid, task->begin, task->place };

	return XXH3_64bits(fields, sizeof(fields));
}

/* Returns whether anything of @task is left. */
static bool cut_to(struct profile_task *task, const struct profile_span *span,
		   struct profile_range range)
{
	if (task->begin == task->end)
		return profile_span_includes(span, range, task->begin) && task->begin <= range.end;
	task->cut_begin |= task->begin < range.begin;
	task->cut_end |= task->end > range.end;
	task->begin = MAX(task->begin, range.begin);
	task->end = MIN(task->end, range.end);
	return task->begin < task->end;
}

static bool fill_task(struct profile_task *task, const struct result_track_event *recorded,
		      const struct profile_span *span)
{
	if (task->kind == RESULT_TRACK_KINDS ||
	    result_track_kinds[task->kind].scope == RESULT_SCOPE_COLLECTION)
		return false;
	if (!(recorded->flags & RESULT_TRACK_OPEN)) {
		task->arguments = recorded->arguments;
		task->argument_count = recorded->argument_count;
	}
	task->begin = profile_span_offset(span, recorded->begin);
	task->end = profile_span_offset(span, recorded->end);
	task->cut_begin = recorded->flags & RESULT_TRACK_CUT_BEGIN || recorded->begin < span->start;
	task->cut_end = recorded->flags & RESULT_TRACK_CUT_END;
	task->depth = profile_task_shape(task->kind) == RESULT_SHAPE_NESTED ? recorded->place : 0;
	task->value = isfinite(recorded->value) ? recorded->value : NAN;
	return recorded->end >= span->start &&
	       cut_to(task, span, (struct profile_range){ 0, span->length });
}

static void take_task(void *context, const struct result_track_event *recorded)
{
	struct reading *reading = context;
	const struct profile_task *model = map_get(&reading->labels, recorded->label);
	const struct profile_thread *thread = profile_pass_thread(&reading->pass, recorded->thread);
	bool is_open = recorded->flags & RESULT_TRACK_OPEN;
	struct profile_task task;

	if (!model || !thread || (is_open && reading->open.count >= MAX_HELD)) {
		reading->pass.profile->tasks.incomplete = true;
		return;
	}
	if (reading->open.count)
		free(map_remove(&reading->open, identity_of(recorded, thread)));
	task = *model;
	task.thread = thread;
	if (!fill_task(&task, recorded, &reading->pass.profile->span))
		return;
	if (is_open)
		map_put(&reading->open, identity_of(recorded, thread),
			xmemdup(&(struct open_task){ task, *thread }, sizeof(struct open_task)));
	else
		reading->visit(reading->context, &task);
}

struct error *profile_tasks_read(struct profile *profile, profile_task_visitor *visit,
				 void *context)
{
	static const struct result_visitor visitor = { .segment = clear_labels,
						       .label = define_label,
						       .thread_event = take_task,
						       .open_events = withdraw_open };
	struct reading reading = { { profile }, visit, context };
	struct error *error = profile_pass_run(&reading.pass, visitor);

	profile->tasks.incomplete |= reading.pass.outcome.damaged;
	map_for_each(slot, &reading.open) {
		struct open_task *open = slot->value;

		open->task.thread = &open->thread;
		visit(context, &open->task);
	}
	map_free_values(&reading.open);
	return error;
}

struct replay {
	const struct profile_query *query;
	struct profile_filter filter;
	profile_task_visitor *visit;
	void *context;
};

static void replay_task(void *context, const struct profile_task *whole)
{
	struct replay *replay = context;
	struct profile *profile = replay->query->profile;
	struct profile_task task = *whole;
	struct profile_sample sample = { .thread = task.thread,
					 .stack = &(struct profile_stack){},
					 .task = &task };

	if (profile_task_shape(task.kind) != RESULT_SHAPE_HIDDEN &&
	    !profile_task_is_paused(&profile->tasks, task.thread->pid,
				    (struct profile_range){ task.begin, task.end }) &&
	    cut_to(&task, &profile->span, replay->query->range) &&
	    profile_filter_passes(&replay->filter, &profile->code, &sample))
		replay->visit(replay->context, &task);
}

struct error *profile_tasks_replay(struct profile_query *query, profile_task_visitor *visit,
				   void *context)
{
	struct replay replay = { query, query->filter, visit, context };
	struct error *error = profile_query_begin(query);

	if (error || !query->profile->tasks.any)
		return error;
	replay.filter.ignored = ~COLUMNS_OF_TASKS;
	return profile_tasks_read(query->profile, replay_task, &replay);
}

static char *spell_argument(const struct result_argument *argument)
{
	if (argument->type == RESULT_ARGUMENT_TEXT)
		return xstrdup(argument->text);
	return argument->type == RESULT_ARGUMENT_REAL ? xasprintf("%g", argument->real) :
							xasprintf("%" PRIu64, argument->count);
}

const char *profile_task_arguments(struct profile *profile, const struct profile_task *task)
{
	const char *const *names = result_track_kinds[task->kind].arguments;
	AUTO_FREE char *text = NULL;

	for (size_t i = 0; i < task->argument_count; i++) {
		AUTO_FREE char *value = spell_argument(&task->arguments[i]);
		AUTO_FREE char *before = text;

		text = xasprintf("%s%s%s%s%s", before ?: "", i ? ", " : "", names[i] ?: "",
				 names[i] ? ": " : "", value);
	}
	return text ? names_intern(&profile->names, text) : "";
}
