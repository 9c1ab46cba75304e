// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/tasks.h"

#include "profile/task.h"
#include "viewer/columns.h"
#include "viewer/threads.h"

static void add_task(void *context, const struct profile_task *given)
{
	struct viewer_tasks *tasks = context;
	struct viewer_task task = { MIN(given->begin, INT64_MAX),
				    MIN(given->end - given->begin, INT64_MAX),
				    .cut = given->cut_begin || given->cut_end,
				    .depth = given->depth };

	if (profile_task_shape(given->kind) == RESULT_SHAPE_COUNTER ||
	    tasks->list.count > tasks->limit)
		return;
	task.thread = viewer_threads_add(tasks->threads, given->thread);
	task.name = viewer_stacks_text(tasks->stacks, given->name);
	if (given->argument_count)
		task.arguments = 1 +
				 viewer_stacks_text(tasks->stacks,
						    profile_task_arguments(tasks->profile, given));
	vector_push(&tasks->list, task);
}

/* The outer before the inner. */
static int compare_tasks(const void *first, const void *second)
{
	const struct viewer_task *a = first, *b = second;

	return ORDER(a->time, b->time) ?: ORDER(b->length, a->length) ?: ORDER(a->depth, b->depth);
}

struct error *viewer_tasks_find(struct viewer_tasks *tasks, struct profile_query *query)
{
	struct error *error;

	tasks->profile = query->profile;
	error = profile_tasks_replay(query, add_task, tasks);
	vector_sort(&tasks->list, compare_tasks);
	return error;
}

struct viewer_table viewer_tasks_append(const struct viewer_tasks *tasks, struct buffer *block)
{
	static const struct viewer_column columns[] = {
		VIEWER_COLUMN(struct viewer_task, time, true),
		VIEWER_COLUMN(struct viewer_task, length),
		VIEWER_COLUMN(struct viewer_task, thread),
		VIEWER_COLUMN(struct viewer_task, name),
		VIEWER_COLUMN(struct viewer_task, cut),
		VIEWER_COLUMN(struct viewer_task, arguments),
		{},
	};

	return viewer_columns_add(block, columns, tasks->list.items, tasks->list.count,
				  sizeof(struct viewer_task));
}

void viewer_tasks_deinit(struct viewer_tasks *tasks)
{
	vector_deinit(&tasks->list);
}
