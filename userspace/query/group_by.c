// SPDX-License-Identifier: GPL-2.0-only
#include "query/group_by.h"

/* What every row begins with. */
struct row {
	const struct profile_value *values;
};

struct sorting {
	comparison_fn_t order;
	size_t value_count;
};

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct row *a = first, *b = second;
	const struct sorting *sorting = context;
	int order = sorting->order ? sorting->order(first, second) : 0;

	return order ?: profile_values_order(a->values, b->values, sorting->value_count);
}

void group_by_sort_rows(void *rows, size_t row_size, const struct pool *keys, comparison_fn_t order)
{
	struct sorting sorting = { order };

	if (!pool_count(keys))
		return;
	for (size_t i = 0; i < pool_count(keys); i++)
		((struct row *)((char *)rows + i * row_size))->values = pool_key(keys, i);
	sorting.value_count = pool_key_size(keys, 0) / sizeof(struct profile_value);
	qsort_r(rows, pool_count(keys), row_size, compare_rows, &sorting);
}
