// SPDX-License-Identifier: GPL-2.0-only
/* Choosing samples by their columns and their times. */
#include "base/text.h"
#include "profile/track.h"

/* A set of matches has a bit for each column with a value that was asked for, and these. */
#define RULED_OUT (1U << COLUMN_COUNT)
#define KNOWN (2U << COLUMN_COUNT)

#define FUNCTION_COLUMNS (1U << COLUMN_FUNCTION | 1U << COLUMN_SOURCE_FUNCTION)
#define ROW_COLUMNS (FUNCTION_COLUMNS | 1U << COLUMN_MODULE)

static struct error *bad_condition(const char *text, const char *fault)
{
	return error_remedy(
		error_usage("the filter '%s' %s", text, fault),
		"write COLUMN=VALUE or COLUMN!=VALUE, as in pid=1234 or module!=vmlinux");
}

struct error *profile_filter_add(struct profile_filter *filter, const char *text)
{
	const char *equals = strchr(text, '=');
	struct profile_condition condition = { .negated = equals && equals > text &&
							  equals[-1] == '!' };
	AUTO_FREE char *name = NULL;
	struct error *error;

	if (!equals || !equals[1])
		return bad_condition(text, "has no value");
	name = text_trimmed(text, equals - text - condition.negated);
	error = profile_column_find(name, &condition.column);
	if (error)
		return error;
	condition.text = equals + 1;
	/* A name may begin with a space, so only "COLUMN = VALUE" and numbers lose theirs. */
	if (equals[-1 - condition.negated] == ' ' || profile_columns[condition.column].is_number)
		condition.text += strspn(condition.text, " ");
	condition.is_number = text_to_number(condition.text, &condition.number);
	if (profile_columns[condition.column].is_number && !condition.is_number)
		return bad_condition(text, "needs a number");
	error = condition.column == COLUMN_STACK_END ? profile_ending_find(&condition.text) : NULL;
	if (condition.column == COLUMN_CAUSE)
		error = profile_cause_find(&condition.text);
	if (!error)
		vector_push(&filter->conditions, condition);
	return error;
}

/* Whether the first @length bytes of @text are @path, or the whole last parts of it. */
static bool ends_path(const char *text, size_t length, const char *path)
{
	size_t start = strlen(path) - length;

	return length <= strlen(path) && !memcmp(path + start, text, length) &&
	       (!start || path[start - 1] == '/');
}

static bool is_at_line(const char *text, const struct profile_source *source)
{
	const char *colon = strrchr(text, ':');
	uint64_t line;

	return colon && text_to_number(colon + 1, &line) && line == source->line &&
	       ends_path(text, colon - text, source->file);
}

/* "fd 3" is also 3, and an address may have capitals or leading zeros. */
static bool is_object(const struct profile_condition *condition, const char *object)
{
	uint64_t number;

	return condition->is_number &&
	       text_to_number(object + (text_starts_with(object, "fd ") ? strlen("fd ") : 0),
			      &number) &&
	       number == condition->number;
}

static bool is_within_task(const struct profile_condition *condition,
			   const struct profile_track_event *task)
{
	for (; task; task = task->outer)
		if (!strcmp(condition->text,
			    condition->column == COLUMN_TASK ? task->name : task->domain))
			return true;
	return false;
}

/* The other ways to write a value than as a report shows it. */
static bool matches_loosely(const struct profile_condition *condition,
			    const struct profile_sample *sample)
{
	const struct profile_frame *leaf = &sample->stack->leaf;
	bool has_line = leaf->source && leaf->source->file;
	const char *text = condition->text;

	switch (condition->column) {
	case COLUMN_CONTAINER:
		return profile_container_matches(sample->thread->container, text);
	case COLUMN_THREAD:
		return condition->is_number && condition->number == sample->thread->tid;
	case COLUMN_TASK:
	case COLUMN_DOMAIN:
		return is_within_task(condition, profile_track_task_of(sample));
	case COLUMN_WAKER:
		return condition->is_number && condition->number == sample->wait->waker.tid;
	case COLUMN_OBJECT:
		return sample->wait->object && is_object(condition, sample->wait->object);
	case COLUMN_FUNCTION:
	case COLUMN_SOURCE_FUNCTION:
		return leaf->function->fold && profile_function_has_name(leaf->function, text);
	case COLUMN_MODULE:
		return !strcmp(text, leaf->function->module->base_name);
	case COLUMN_SOURCE_FILE:
		return has_line && ends_path(text, strlen(text), leaf->source->file);
	case COLUMN_SOURCE_LINE:
		return has_line && is_at_line(text, leaf->source);
	default:
		return false;
	}
}

static bool matches(const struct profile_condition *condition, const struct profile_sample *sample)
{
	struct profile_value value = profile_column_value(condition->column, sample);

	if (!value.text)
		return value.number == condition->number;
	return !strcmp(condition->text, value.text) || matches_loosely(condition, sample);
}

static unsigned int match_of(const struct profile_condition *condition)
{
	return condition->negated ? RULED_OUT : 1U << condition->column;
}

static bool satisfies(const struct profile_filter *filter, unsigned int columns, unsigned int found)
{
	vector_for_each(condition, &filter->conditions)
		if (!condition->negated && match_of(condition) & columns & ~found)
			return false;
	return !(found & RULED_OUT);
}

static unsigned int match_function(const struct profile_filter *filter, unsigned int columns,
				   const struct profile_function *function)
{
	const struct profile_module *module = function->module;
	unsigned int found = 0;

	vector_for_each(condition, &filter->conditions) {
		const char *text = condition->text;

		if (columns & 1U << condition->column &&
		    (condition->column == COLUMN_MODULE ?
			     !strcmp(text, module->name) || !strcmp(text, module->base_name) :
			     profile_function_has_name(function, text)))
			found |= match_of(condition);
	}
	return found;
}

static unsigned int match_stack(const struct profile_filter *filter, struct profile_code *code,
				struct profile_stack *stack)
{
	if (stack->matches)
		return stack->matches;
	stack->matches = stack->callers ? match_stack(filter, code, stack->callers) : KNOWN;
	for (size_t i = 0; i < stack->depth; i++) {
		struct profile_frame frame = profile_stack_frame(code, stack, i);

		stack->matches |= match_function(filter, FUNCTION_COLUMNS, frame.function);
		for (const struct profile_source *at = frame.source; at; at = at->caller)
			stack->matches |= match_function(filter, FUNCTION_COLUMNS, at->function);
	}
	return stack->matches;
}

bool profile_filter_passes(const struct profile_filter *filter, struct profile_code *code,
			   const struct profile_sample *sample)
{
	unsigned int columns = ~filter->ignored, found = 0;

	if (!filter->conditions.count)
		return true;
	if (filter->scope == FILTER_ROWS)
		columns &= ~ROW_COLUMNS;
	vector_for_each(condition, &filter->conditions) {
		unsigned int column = 1U << condition->column & columns;

		if (filter->scope == FILTER_STACKS && column & FUNCTION_COLUMNS)
			found |= match_stack(filter, code, sample->stack);
		else if (column && matches(condition, sample))
			found |= match_of(condition);
	}
	return satisfies(filter, columns, found);
}

bool profile_filter_shows(const struct profile_filter *filter,
			  const struct profile_function *function)
{
	return satisfies(filter, ROW_COLUMNS, match_function(filter, ROW_COLUMNS, function));
}

bool profile_filter_fits(const struct profile_filter *filter, unsigned int columns)
{
	vector_for_each(condition, &filter->conditions)
		if (!(columns & 1U << condition->column))
			return false;
	return true;
}

bool profile_filter_needs_sources(const struct profile_filter *filter)
{
	vector_for_each(condition, &filter->conditions)
		if (profile_column_needs_sources(condition->column) &&
		    !(filter->ignored & 1U << condition->column))
			return true;
	return false;
}

void profile_filter_deinit(struct profile_filter *filter)
{
	vector_deinit(&filter->conditions);
}
