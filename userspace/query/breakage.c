// SPDX-License-Identifier: GPL-2.0-only
#include "query/breakage.h"

static struct profile_break describe(const struct profile_query *query, unsigned int ending)
{
	struct profile_break found = { &profile_endings[ending], query->endings[ending] };

	vector_for_each(totals, &query->modules) {
		if (totals->endings[ending] > found.module_samples) {
			found.module = totals->module;
			found.module_samples = totals->endings[ending];
		}
	}
	found.remedy = found.ending->remedy;
	if (ending == RESULT_STACK_NO_RULE && found.module &&
	    !strcmp(found.module->name, "[jit:java]"))
		found.remedy = "start Java with -XX:+PreserveFramePointer";
	return found;
}

static int compare_breaks(const void *first, const void *second)
{
	const struct profile_break *a = first, *b = second;

	return ORDER(b->samples, a->samples) ?: ORDER(a->ending, b->ending);
}

void profile_breakage_init(struct profile_breakage *breakage, const struct profile_query *query)
{
	*breakage = (struct profile_breakage){
		.samples = query->samples - query->endings[RESULT_STACK_LEAF_ONLY],
		.whole = query->endings[RESULT_STACK_WHOLE],
	};
	for (unsigned int ending = 0; ending < PROFILE_ENDING_COUNT; ending++)
		if (query->endings[ending] && profile_endings[ending].root)
			breakage->breaks[breakage->count++] = describe(query, ending);
	qsort(breakage->breaks, breakage->count, sizeof(*breakage->breaks), compare_breaks);
}
