// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/order.h"

/* Each call's place in a walk that goes depth first; to be freed. */
static uint32_t *rank_calls(const struct profile_sequence *sequence)
{
	size_t count = call_tree_count(&sequence->calls);
	AUTO_FREE uint32_t *below = xcalloc(count, sizeof(*below));
	AUTO_FREE uint32_t *taken = xcalloc(count, sizeof(*taken));
	uint32_t *ranks = xcalloc(count, sizeof(*ranks));

	for (size_t call = count; call-- > 1;)
		below[profile_sequence_call(sequence, call)->caller] += below[call] + 1;
	for (size_t call = 1; call < count; call++) {
		uint32_t caller = profile_sequence_call(sequence, call)->caller;

		ranks[call] = ranks[caller] + 1 + taken[caller];
		taken[caller] += below[call] + 1;
	}
	return ranks;
}

static int compare_steps(const void *a, const void *b, void *context)
{
	uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
	const uint64_t *keys = context;

	return ORDER(keys[first], keys[second]) ?: ORDER(first, second);
}

uint32_t *viewer_order_steps(const struct profile_sequence *sequence, const uint32_t *groups)
{
	size_t count = sequence->steps.count;
	AUTO_FREE uint32_t *ranks = rank_calls(sequence);
	AUTO_FREE uint64_t *keys = xcalloc(count, sizeof(*keys));
	uint32_t *order = xcalloc(count, sizeof(*order));

	for (size_t i = 0; i < count; i++) {
		const struct profile_step *step = &sequence->steps.items[i];

		keys[i] = (uint64_t)groups[step->thread] << 32 | ranks[step->call];
		order[i] = i;
	}
	qsort_r(order, count, sizeof(*order), compare_steps, keys);
	return order;
}
