/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Grouping, as in SQL's GROUP BY: one row for each combination of the values that samples, waits or
 * spans have in some columns. What a row adds up is the query's own affair. It keeps its rows in a
 * DICT of any structure whose first member is `const struct profile_value *values`.
 */
#ifndef QUERY_GROUP_BY_H
#define QUERY_GROUP_BY_H

#include "base/dict.h"
#include "profile/column.h"

/* Fills @key with the values of @sample, one for each column, and returns their size in bytes. */
static inline size_t group_by_key(const struct profile_grouping *grouping,
				  const struct profile_sample *sample, struct profile_value *key)
{
	for (size_t i = 0; i < grouping->count; i++)
		key[i] = profile_column_value(grouping->columns[i], sample);
	return grouping->count * sizeof(*key);
}

/* A pointer to the row that @sample belongs to. A new row starts as the last argument. */
#define group_by_row(rows, grouping, sample, ...)                              \
	({                                                                     \
		struct profile_value group_key[COLUMN_COUNT];                  \
		size_t group_size = group_by_key(grouping, sample, group_key); \
                                                                               \
		dict_get(rows, group_key, group_size, __VA_ARGS__);            \
	})

/*
 * Ends the grouping: gives each row its values, and sorts the rows by @order. Ties go by value, as
 * do all rows if @order is NULL.
 */
#define group_by_sort(rows, order) \
	group_by_sort_rows((rows)->items, sizeof(*(rows)->items), &(rows)->keys, order)

void group_by_sort_rows(void *rows, size_t row_size, const struct pool *keys,
			comparison_fn_t order);

#endif
