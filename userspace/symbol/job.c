// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/job.h"

static int compare_numbers(const void *first, const void *second, void *context)
{
	const uint64_t *addresses = context;

	return ORDER(addresses[*(const size_t *)first], addresses[*(const size_t *)second]);
}

static void sort_addresses(struct symbol_job *job)
{
	const struct symbol_request *request = job->request;
	AUTO_FREE uint64_t *by_number = xcalloc(request->count, sizeof(*by_number));
	uint64_t *addresses = xcalloc(request->count, sizeof(*addresses));
	size_t *numbers = xcalloc(request->count, sizeof(*numbers)), count = 0;

	for (size_t i = 0; i < request->count; i++)
		if (object_address_of(&job->file->object, request->offsets[i], &by_number[i]))
			numbers[count++] = i;
	qsort_r(numbers, count, sizeof(*numbers), compare_numbers, by_number);
	for (size_t i = 0; i < count; i++)
		addresses[i] = by_number[numbers[i]];
	job->addresses = (struct symbol_addresses){ addresses, count };
	job->numbers = numbers;
}

bool symbol_job_init(struct symbol_job *job, const struct symbol_request *request)
{
	struct symbol_file *file = symbol_file_create(request->files[0], request->files + 1,
						      request->file_count - 1);

	*job = (struct symbol_job){ request, file, { file } };
	if (file)
		sort_addresses(job);
	return file;
}

void symbol_job_deinit(struct symbol_job *job)
{
	free((void *)job->addresses.items);
	free(job->numbers);
	symbol_units_deinit(&job->units);
	symbol_file_destroy(job->file);
}
