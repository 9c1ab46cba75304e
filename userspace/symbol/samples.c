// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/samples.h"

static int compare_numbers(const void *first, const void *second, void *context)
{
	const uint64_t *addresses = context;

	return ORDER(addresses[*(const size_t *)first], addresses[*(const size_t *)second]);
}

void symbol_samples_init(struct symbol_samples *samples, const struct symbol_request *request,
			 const struct object *object)
{
	AUTO_FREE uint64_t *by_number = xcalloc(request->count, sizeof(*by_number));
	uint64_t *addresses = xcalloc(request->count, sizeof(*addresses));
	size_t *numbers = xcalloc(request->count, sizeof(*numbers)), count = 0;

	for (size_t i = 0; i < request->count; i++)
		if (object_address_of(object, request->offsets[i], &by_number[i]))
			numbers[count++] = i;
	qsort_r(numbers, count, sizeof(*numbers), compare_numbers, by_number);
	for (size_t i = 0; i < count; i++)
		addresses[i] = by_number[numbers[i]];
	*samples = (struct symbol_samples){ { addresses, count }, numbers };
}

void symbol_samples_deinit(struct symbol_samples *samples)
{
	free((void *)samples->addresses.items);
	free(samples->numbers);
}
