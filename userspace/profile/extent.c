// SPDX-License-Identifier: GPL-2.0-only
#include "profile/extent.h"

#include <string.h>

void profile_extent_deinit(struct profile_extent *extent)
{
	vector_deinit_each(mark, &extent->marks, free(mark->text));
	vector_deinit(&extent->pauses);
}

void profile_extent_add_mark(struct profile_extent *extent, uint64_t time, const char *text)
{
	const char *rest = strlen(text) > PROFILE_MAX_MARK_LENGTH ? "..." : "";

	if (extent->marks.count == PROFILE_MAX_MARKS)
		extent->overflowed = true;
	else
		vector_push(&extent->marks,
			    (struct profile_mark){
				    time,
				    xasprintf("%.*s%s", PROFILE_MAX_MARK_LENGTH, text, rest) });
}

void profile_extent_add_pause(struct profile_extent *extent, uint64_t begin, uint64_t end)
{
	struct profile_range *last = vector_last(&extent->pauses);

	if (last && begin >= last->begin && begin <= last->end)
		last->end = MAX(last->end, end);
	else if (extent->pauses.count == PROFILE_MAX_PAUSES)
		extent->overflowed = true;
	else if (begin < end)
		vector_push(&extent->pauses, (struct profile_range){ begin, end });
}

struct profile_range profile_range_overlap(struct profile_range a, struct profile_range b)
{
	uint64_t begin = MAX(a.begin, b.begin), end = MIN(a.end, b.end);

	return (struct profile_range){ MIN(begin, end), end };
}

static int compare_marks(const void *first, const void *second)
{
	const struct profile_mark *a = first, *b = second;

	return ORDER(a->time, b->time) ?: strcmp(a->text, b->text);
}

static void settle_marks(struct profile_extent *extent)
{
	vector_for_each(mark, &extent->marks) {
		mark->time = profile_extent_offset(extent, mark->time);
		extent->length = MAX(extent->length, mark->time);
	}
	vector_sort(&extent->marks, compare_marks);
}

/* Adding them again in order, over themselves, joins those that overlap. */
static void settle_pauses(struct profile_extent *extent)
{
	size_t count = extent->pauses.count;

	vector_sort(&extent->pauses, order_u64);
	extent->pauses.count = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t begin = profile_extent_offset(extent, extent->pauses.items[i].begin);
		uint64_t end = profile_extent_offset(extent, extent->pauses.items[i].end);

		profile_extent_add_pause(extent, begin, MIN(end, extent->length));
	}
}

/* Nothing else decides where a result starts. */
void profile_extent_settle(struct profile_extent *extent, const struct result_run *run,
			   const struct result_window *window, uint64_t last)
{
	extent->start = window->length ? window->before.time : run->start_time;
	extent->start_date = window->length ? window->date : run->start_date;
	extent->length = profile_extent_offset(extent, last);
	settle_marks(extent);
	settle_pauses(extent);
}

uint64_t profile_extent_paused(const struct profile_extent *extent, struct profile_range range)
{
	size_t first = count_leading(i, extent->pauses.count,
				     extent->pauses.items[i].end <= range.begin);
	uint64_t paused = 0;

	for (size_t i = first;
	     i < extent->pauses.count && extent->pauses.items[i].begin < range.end; i++) {
		struct profile_range part = profile_range_overlap(extent->pauses.items[i], range);

		paused += part.end - part.begin;
	}
	return paused;
}
