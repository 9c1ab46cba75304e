// SPDX-License-Identifier: GPL-2.0-only
#include "profile/column.h"

#include <strings.h>

#include "base/text.h"
#include "profile/track.h"

const struct profile_column_names profile_columns[COLUMN_COUNT] = {
	[COLUMN_CONTAINER] = { "container", "container", "Container" },
	[COLUMN_IMAGE] = { "image", "image", "Image" },
	[COLUMN_POD] = { "pod", "pod", "Pod" },
	[COLUMN_PROCESS] = { "process", "process", "Process" },
	[COLUMN_PID] = { "pid", "pid", "PID", true },
	[COLUMN_INNER_PID] = { "inner-pid", "inner_pid", "Inner PID", true },
	[COLUMN_THREAD] = { "thread", "thread", "Thread" },
	[COLUMN_TID] = { "tid", "tid", "TID", true },
	[COLUMN_CPU] = { "cpu", "cpu", "CPU", true },
	[COLUMN_STACK_END] = { "stack-end", "stack_end", "Stack End" },
	[COLUMN_TASK] = { "task", "task", "Task" },
	[COLUMN_DOMAIN] = { "domain", "domain", "Domain" },
	[COLUMN_CAUSE] = { "cause", "cause", "Cause" },
	[COLUMN_OBJECT] = { "object", "object", "Object" },
	[COLUMN_WAKER] = { "waker", "waker", "Waker" },
	[COLUMN_WAKER_TID] = { "waker-tid", "waker_tid", "Waker TID", true },
	[COLUMN_MODULE] = { "module", "module", "Module" },
	[COLUMN_FUNCTION] = { "function", "function", "Function" },
	[COLUMN_SOURCE_FUNCTION] = { "source-function", "source_function", "Source Function" },
	[COLUMN_SOURCE_FILE] = { "source-file", "source_file", "Source File" },
	[COLUMN_SOURCE_LINE] = { "source-line", "source_line", "Source Line" },
	[COLUMN_STACK] = { "stack", "stack", "Stack" },
};

bool profile_column_needs_sources(enum profile_column column)
{
	return column >= COLUMN_SOURCE_FUNCTION;
}

/* An address means something only within its module. */
static struct profile_value function_value(const struct profile_function *function)
{
	return (struct profile_value){ function->name,
				       function->named ? 0 : function->module->index };
}

static struct profile_value code_value(enum profile_column column, const struct profile_frame *leaf)
{
	static const char unknown[] = "[unknown]";
	const struct profile_source *source = leaf->source;

	switch (column) {
	case COLUMN_MODULE:
		return (struct profile_value){ leaf->function->module->name };
	case COLUMN_SOURCE_FUNCTION:
		return function_value(source ? source->function : leaf->function);
	case COLUMN_SOURCE_FILE:
		return (struct profile_value){ source && source->file ? source->file : unknown };
	case COLUMN_SOURCE_LINE:
		return (struct profile_value){ source && source->file ? source->position :
									unknown };
	default:
		return function_value(leaf->function);
	}
}

/* An object means something only within its process. */
static struct profile_value wait_value(enum profile_column column,
				       const struct profile_sample *sample)
{
	static const char none[] = "";
	const struct profile_wait *wait = sample->wait;

	switch (column) {
	case COLUMN_CAUSE:
		return (struct profile_value){ profile_causes[wait->cause].name };
	case COLUMN_OBJECT:
		return (struct profile_value){ wait->object ?: none,
					       wait->object ? sample->thread->pid : 0 };
	case COLUMN_WAKER:
		return (struct profile_value){ wait->waker.name ?: none };
	case COLUMN_WAKER_TID:
		return (struct profile_value){ NULL, wait->waker.tid };
	default:
		return (struct profile_value){ wait->stack ?: none };
	}
}

static struct profile_value task_value(enum profile_column column,
				       const struct profile_track_event *task)
{
	static const char none[] = "[no task]";

	if (!task)
		return (struct profile_value){ none };
	return (struct profile_value){ column == COLUMN_TASK ? task->name : task->domain };
}

struct profile_value profile_column_value(enum profile_column column,
					  const struct profile_sample *sample)
{
	switch (column) {
	case COLUMN_CONTAINER:
		return (struct profile_value){ sample->thread->container->label };
	case COLUMN_IMAGE:
		return (struct profile_value){ sample->thread->container->facts.image };
	case COLUMN_POD:
		return (struct profile_value){ sample->thread->container->facts.pod };
	case COLUMN_INNER_PID:
		return (struct profile_value){ NULL, sample->thread->inner_pid };
	case COLUMN_PROCESS:
		return (struct profile_value){ sample->thread->process_name };
	case COLUMN_PID:
		return (struct profile_value){ NULL, sample->thread->pid };
	case COLUMN_THREAD:
		return (struct profile_value){ sample->thread->thread_name };
	case COLUMN_TID:
		return (struct profile_value){ NULL, sample->thread->tid };
	case COLUMN_CPU:
		return sample->is_missing ? (struct profile_value){ "" } :
					    (struct profile_value){ NULL, sample->cpu };
	case COLUMN_STACK_END:
		return (struct profile_value){ profile_endings[sample->stack->ending].name };
	case COLUMN_TASK:
	case COLUMN_DOMAIN:
		return task_value(column, profile_track_task_of(sample));
	default:
		if (sample->is_missing)
			return function_value(sample->stack->leaf.function);
		return COLUMNS_OF_SAMPLES & 1U << column ?
			       code_value(column, &sample->stack->leaf) :
			       wait_value(column, sample);
	}
}

int profile_values_order(const struct profile_value *a, const struct profile_value *b, size_t count)
{
	int order = 0;

	for (size_t i = 0; !order && i < count; i++)
		order = strcmp(a[i].text ?: "", b[i].text ?: "") ?: ORDER(a[i].number, b[i].number);
	return order;
}

char *profile_spell_folded(const char *name)
{
	char *field = text_printable(name);

	for (char *semicolon = field; (semicolon = strchr(semicolon, ';'));)
		*semicolon = ':';
	return field;
}

struct error *profile_column_find(const char *name, enum profile_column *column)
{
	const char *names[COLUMN_COUNT + 1] = {};

	for (*column = 0; *column < COLUMN_COUNT; ++*column) {
		const struct profile_column_names *known = &profile_columns[*column];

		if (!strcasecmp(name, known->name) || !strcasecmp(name, known->key) ||
		    !strcasecmp(name, known->title))
			return NULL;
		names[*column] = known->name;
	}
	return error_offer(error_usage("there is no column '%s'", name), names);
}

static struct error *check_column(enum profile_column column, unsigned int allowed)
{
	if (allowed & 1U << column)
		return NULL;
	return error_remedy(error_usage("the column '%s' does not apply here",
					profile_columns[column].name),
			    "leave it out, or use -report %s",
			    COLUMNS_OF_SAMPLES & 1U << column ? "hotspots" : "waits");
}

struct error *profile_columns_check(const struct profile_grouping *grouping,
				    const struct profile_filter *filter, unsigned int allowed)
{
	struct error *error = NULL;

	for (size_t i = 0; i < grouping->count; i++)
		error = error ?: check_column(grouping->columns[i], allowed);
	vector_for_each(condition, &filter->conditions)
		error = error ?: check_column(condition->column, allowed);
	return error;
}

/* The column that @column brings with it, or itself. */
static enum profile_column companion_of(enum profile_column column)
{
	switch (column) {
	case COLUMN_THREAD:
		return COLUMN_TID;
	case COLUMN_WAKER:
		return COLUMN_WAKER_TID;
	case COLUMN_PID:
		return COLUMN_INNER_PID;
	case COLUMN_SOURCE_LINE:
		return COLUMN_SOURCE_FILE;
	default:
		return column;
	}
}

bool profile_grouping_has(const struct profile_grouping *grouping, enum profile_column column)
{
	for (size_t i = 0; i < grouping->count; i++)
		if (grouping->columns[i] == column)
			return true;
	return false;
}

static void add_column(struct profile_grouping *grouping, enum profile_column column)
{
	if (!profile_grouping_has(grouping, column))
		grouping->columns[grouping->count++] = column;
}

struct error *profile_grouping_add(struct profile_grouping *grouping, const char *list)
{
	CLEANUP(strings_deinit) struct strings names = {};

	text_split(list, ",", &names);
	if (!names.count)
		vector_push(&names, xstrdup(list));
	vector_for_each(name, &names) {
		enum profile_column column;
		struct error *error = profile_column_find(*name, &column);

		if (error)
			return error;
		add_column(grouping, column);
		add_column(grouping, companion_of(column));
	}
	return NULL;
}

bool profile_grouping_needs_sources(const struct profile_grouping *grouping)
{
	for (size_t i = 0; i < grouping->count; i++)
		if (profile_column_needs_sources(grouping->columns[i]))
			return true;
	return false;
}

size_t profile_grouping_level(const struct profile_grouping *grouping, size_t count)
{
	const enum profile_column *last = &grouping->columns[count - 1];

	return count - (count > 1 && companion_of(last[-1]) == *last ? 2 : 1);
}
