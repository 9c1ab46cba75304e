/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Columns are what samples, waits and spans can be grouped and filtered by: the process, the
 * function, and so on. This module names them, gets a sample's value in each, and implements
 * -group-by and -filter on them.
 */
#ifndef PROFILE_COLUMN_H
#define PROFILE_COLUMN_H

#include "profile/profile.h"

enum profile_column {
	COLUMN_CONTAINER,
	COLUMN_IMAGE,
	COLUMN_POD,
	COLUMN_PROCESS,
	COLUMN_PID,
	COLUMN_INNER_PID,
	COLUMN_THREAD,
	COLUMN_TID,
	COLUMN_CPU,
	COLUMN_STACK_END,
	COLUMN_TASK,
	COLUMN_DOMAIN,
	COLUMN_CAUSE,
	COLUMN_OBJECT,
	COLUMN_WAKER,
	COLUMN_WAKER_TID,
	COLUMN_MODULE,
	COLUMN_FUNCTION,
	COLUMN_SOURCE_FUNCTION,
	COLUMN_SOURCE_FILE,
	COLUMN_SOURCE_LINE,
	COLUMN_STACK,
	COLUMN_COUNT,
};

struct profile_column_names {
	const char *name; /* "inner-pid" */
	const char *key; /* "inner_pid" */
	const char *title; /* "Inner PID" */
	bool is_number;
};

extern const struct profile_column_names profile_columns[COLUMN_COUNT];

/* Sets of columns, with a bit for each. */
#define COLUMNS_OF_THREADS ((1U << COLUMN_CPU) - 1)
#define COLUMNS_OF_TASKS (COLUMNS_OF_THREADS | 1U << COLUMN_TASK | 1U << COLUMN_DOMAIN)
#define COLUMNS_OF_WAITS (~(1U << COLUMN_CPU | 1U << COLUMN_TASK | 1U << COLUMN_DOMAIN))
#define COLUMNS_OF_SAMPLES                                                 \
	(~(1U << COLUMN_CAUSE | 1U << COLUMN_OBJECT | 1U << COLUMN_WAKER | \
	   1U << COLUMN_WAKER_TID | 1U << COLUMN_STACK))

/* Two samples belong together if their values have the same bytes. */
struct profile_value {
	const char *text; /* interned; NULL in a column of numbers */
	uint64_t number; /* in a column of texts, tells apart values that read alike */
};

struct profile_grouping {
	enum profile_column columns[COLUMN_COUNT];
	size_t count;
};

struct profile_condition {
	enum profile_column column;
	bool negated;
	const char *text;
	bool is_number;
	uint64_t number;
};

/* Which frames a condition on a function is tested against. */
enum profile_filter_scope {
	FILTER_LEAVES, /* only the innermost */
	FILTER_STACKS, /* any frame of a sample's stack, inlined ones too */
	FILTER_ROWS, /* none: profile_filter_shows() tests rows by function and module */
};

/* A zeroed filter passes everything. */
struct profile_filter {
	VECTOR(struct profile_condition) conditions;
	enum profile_filter_scope scope;
	struct profile_range range; /* an end of 0 is the result's */
	unsigned int ignored; /* the set of columns whose conditions do not count */
};

/* Finds a column by its name or its title, in any letter case. */
MUST_CHECK struct error *profile_column_find(const char *name, enum profile_column *column);

bool profile_column_needs_sources(enum profile_column column);
struct profile_value profile_column_value(enum profile_column column,
					  const struct profile_sample *sample);

int profile_values_order(const struct profile_value *a, const struct profile_value *b,
			 size_t count);

/* @name as a frame of a folded stack, to be freed: printable, and with colons for semicolons. */
NEVER_NULL char *profile_spell_folded(const char *name);

/*
 * Appends the columns in @list, such as "process,function". A pid brings the inner pid with it, a
 * thread or a waker its id, and a source line its file.
 */
MUST_CHECK struct error *profile_grouping_add(struct profile_grouping *grouping, const char *list);

bool profile_grouping_has(const struct profile_grouping *grouping, enum profile_column column);
bool profile_grouping_needs_sources(const struct profile_grouping *grouping);

/*
 * As levels of a tree, a column and the one that it brings are one. Returns how many columns lie
 * above the level that the first @count end with.
 */
size_t profile_grouping_level(const struct profile_grouping *grouping, size_t count);

/* Adds COLUMN=VALUE or COLUMN!=VALUE. @condition must outlive the filter. */
MUST_CHECK struct error *profile_filter_add(struct profile_filter *filter, const char *condition);

/* In each column, a sample must have one of the values asked for, and none of those ruled out. */
bool profile_filter_passes(const struct profile_filter *filter, struct profile_code *code,
			   const struct profile_sample *sample);

/* The same for a row about @function, by the conditions on functions and modules alone. */
bool profile_filter_shows(const struct profile_filter *filter,
			  const struct profile_function *function);

/* Whether it is only about the set of @columns. */
bool profile_filter_fits(const struct profile_filter *filter, unsigned int columns);

/* Refuses what is grouped or filtered by a column that is not in the set @allowed. */
MUST_CHECK struct error *profile_columns_check(const struct profile_grouping *grouping,
					       const struct profile_filter *filter,
					       unsigned int allowed);

bool profile_filter_needs_sources(const struct profile_filter *filter);
void profile_filter_deinit(struct profile_filter *filter);

#endif
