// SPDX-License-Identifier: GPL-2.0-only
#include "profile/query.h"

#include <inttypes.h>

#include "base/clock.h"

void profile_query_init(struct profile_query *query, struct profile *profile,
			const struct profile_filter *filter)
{
	*query = (struct profile_query){ profile, &profile->code,
					 filter ? *filter : (struct profile_filter){} };
	profile_metrics_init(&query->metrics, profile);
	query->range.begin = query->filter.range.begin;
	query->range.end = MIN(query->filter.range.end ?: UINT64_MAX, profile->extent.length);
	vector_for_each(mark, &profile->extent.marks)
		if (profile_extent_includes(&profile->extent, query->range, mark->time))
			vector_push(&query->marks, *mark);
	vector_for_each(pause, &profile->extent.pauses)
		if (pause->begin < query->range.end &&
		    query->range.begin < MIN(pause->end, query->range.end))
			vector_push(&query->pauses, profile_range_overlap(*pause, query->range));
	vector_for_each(container, &profile->containers.list)
		vector_push(&query->containers, (struct profile_container_totals){ *container });
}

void profile_query_deinit(struct profile_query *query)
{
	vector_deinit(&query->marks);
	vector_deinit(&query->pauses);
	vector_deinit(&query->modules);
	vector_deinit(&query->containers);
}

struct error *profile_query_open(struct profile_query *query, const char *path,
				 const struct profile_filter *filter)
{
	AUTO_FREE struct profile *profile = xcalloc(1, sizeof(*profile));
	struct error *error = profile_init(profile, path);

	if (!error)
		profile_query_init(query, steal(profile), filter);
	return error;
}

void profile_query_close(struct profile_query *query)
{
	profile_query_deinit(query);
	if (query->profile)
		profile_deinit(query->profile);
	free(query->profile);
}

struct error *profile_query_begin(struct profile_query *query)
{
	uint64_t length = query->profile->extent.length;

	if (profile_filter_needs_sources(&query->filter))
		profile_code_want_sources(query->code);
	if (!query->range.begin || query->range.begin < length)
		return NULL;
	return error_remedy(error_new("the result ends after %" PRIu64 ".%03" PRIu64
				      " s, before -time-filter begins",
				      length / SECOND, length % SECOND / MILLISECOND),
			    "give times from the start of the result");
}

size_t profile_query_container_count(const struct profile_query *query)
{
	size_t count = 0;

	vector_for_each(totals, &query->containers)
		count += totals->samples > 0;
	return count;
}

bool profile_query_has_containers(const struct profile_query *query)
{
	return query->containers.items[query->profile->containers.host->index].samples <
	       query->samples;
}
