// SPDX-License-Identifier: GPL-2.0-only
#include "profile/span.h"

#include <string.h>

void profile_span_deinit(struct profile_span *span)
{
	vector_for_each(mark, &span->marks)
		free(mark->text);
	vector_deinit(&span->marks);
	vector_deinit(&span->pauses);
}

void profile_span_add_mark(struct profile_span *span, uint64_t time, const char *text)
{
	const char *rest = strlen(text) > PROFILE_MAX_MARK_LENGTH ? "..." : "";

	if (span->marks.count == PROFILE_MAX_MARKS)
		span->overflowed = true;
	else
		vector_push(&span->marks, (struct profile_mark){
						  time, xasprintf("%.*s%s", PROFILE_MAX_MARK_LENGTH,
								  text, rest) });
}

void profile_span_add_pause(struct profile_span *span, uint64_t begin, uint64_t end)
{
	struct profile_range *last = span->pauses.count ?
					     &span->pauses.items[span->pauses.count - 1] :
					     NULL;

	if (last && begin >= last->begin && begin <= last->end)
		last->end = MAX(last->end, end);
	else if (span->pauses.count == PROFILE_MAX_PAUSES)
		span->overflowed = true;
	else if (begin < end)
		vector_push(&span->pauses, (struct profile_range){ begin, end });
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

static void settle_marks(struct profile_span *span)
{
	vector_for_each(mark, &span->marks) {
		mark->time = profile_span_offset(span, mark->time);
		span->length = MAX(span->length, mark->time);
	}
	vector_sort(&span->marks, compare_marks);
}

/* Adding them again in order, over themselves, joins those that overlap. */
static void settle_pauses(struct profile_span *span)
{
	size_t count = span->pauses.count;

	vector_sort(&span->pauses, order_u64);
	span->pauses.count = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t begin = profile_span_offset(span, span->pauses.items[i].begin);
		uint64_t end = profile_span_offset(span, span->pauses.items[i].end);

		profile_span_add_pause(span, begin, MIN(end, span->length));
	}
}

/* Nothing else decides where a result starts. */
static void find_start(struct profile_span *span, const struct result_run *run,
		       const struct result_window *window)
{
	span->start = window->length ? window->before.time : run->start_time;
	span->start_date = window->length ? window->date : run->start_date;
}

void profile_span_settle(struct profile_span *span, const struct result_run *run,
			 const struct result_window *window, uint64_t last)
{
	find_start(span, run, window);
	span->length = profile_span_offset(span, last);
	settle_marks(span);
	settle_pauses(span);
}

uint64_t profile_span_paused(const struct profile_span *span, struct profile_range range)
{
	size_t first = count_leading(i, span->pauses.count,
				     span->pauses.items[i].end <= range.begin);
	uint64_t paused = 0;

	for (size_t i = first; i < span->pauses.count && span->pauses.items[i].begin < range.end;
	     i++) {
		struct profile_range part = profile_range_overlap(span->pauses.items[i], range);

		paused += part.end - part.begin;
	}
	return paused;
}
