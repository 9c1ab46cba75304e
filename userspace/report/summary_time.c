// SPDX-License-Identifier: GPL-2.0-only
/* What the summary says of time: the range that was asked for, and its marks and pauses. */
#include "output/text.h"
#include "report/summary.h"

#define MAX_MARKS_SHOWN 10

static struct number seconds(uint64_t time)
{
	return number_fixed(number_seconds(time), 3);
}

double summary_cpu_use(const struct profile_query *query)
{
	return profile_cpu_use(query->profile, query->range,
			       profile_seconds(&query->metrics.clock, query->busy));
}

/* How much of the collection came before a flight recorder's window. */
static uint64_t dropped_time(const struct profile *profile)
{
	return profile->extent.start - MIN(profile->run->start_time, profile->extent.start);
}

void summary_write_range(const struct profile_query *query, FILE *out)
{
	const struct profile_range *range = &query->range;

	if (range->end - range->begin < query->profile->extent.length)
		text_write_field(out, "Range", "from %s s to %s s, of %s s",
				 seconds(range->begin).text, seconds(range->end).text,
				 seconds(query->profile->extent.length).text);
}

void summary_write_elapsed(const struct profile_query *query, FILE *out)
{
	const struct profile *profile = query->profile;
	uint64_t paused = profile_extent_paused(&profile->extent, query->range);

	text_write_field(out, "Elapsed", "%s s",
			 seconds(query->range.end - query->range.begin).text);
	if (paused)
		text_write_field(out, "Paused", "%s s of that", seconds(paused).text);
	if (profile->outcome.window.length)
		text_write_field(out, "Window",
				 "of a %s s ring buffer, from %s s into the collection",
				 seconds(profile->outcome.window.length).text,
				 seconds(dropped_time(profile)).text);
}

void summary_write_marks(const struct profile_query *query, FILE *out)
{
	size_t count = 0;

	vector_for_each(mark, &query->profile->extent.marks) {
		if (!profile_extent_includes(&query->profile->extent, query->range, mark->time) ||
		    count++ >= MAX_MARKS_SHOWN)
			continue;
		if (count == 1)
			fputc('\n', out);
		text_write_field(out, count == 1 ? "Marks" : "", "%s s%s%s",
				 seconds(mark->time).text, *mark->text ? ": " : "", mark->text);
	}
	if (count > MAX_MARKS_SHOWN)
		text_write_field(out, "", "(and %zu more, which -report timeline shows)",
				 count - MAX_MARKS_SHOWN);
}

static void put_seconds(struct json *json, const char *key, uint64_t time)
{
	json_figure(json, key, number_seconds(time));
}

static void put_range(struct json *json, const char *key, struct profile_range range)
{
	json_begin_object(json, key);
	put_seconds(json, "begin", range.begin);
	put_seconds(json, "end", range.end);
	json_end(json);
}

static void pauses_to_json(const struct profile_query *query, struct json *json)
{
	json_begin_array(json, "pauses");
	vector_for_each(pause, &query->profile->extent.pauses) {
		struct profile_range part = profile_range_overlap(*pause, query->range);

		if (part.begin < part.end)
			put_range(json, NULL, part);
	}
	json_end(json);
}

static void marks_to_json(const struct profile_query *query, struct json *json)
{
	json_begin_array(json, "marks");
	vector_for_each(mark, &query->profile->extent.marks) {
		if (!profile_extent_includes(&query->profile->extent, query->range, mark->time))
			continue;
		json_begin_object(json, NULL);
		put_seconds(json, "time", mark->time);
		json_text(json, "text", mark->text);
		json_end(json);
	}
	json_end(json);
}

static void window_to_json(const struct profile *profile, struct json *json)
{
	json_begin_object(json, "window");
	put_seconds(json, "ring_buffer", profile->outcome.window.length);
	put_seconds(json, "dropped_time", dropped_time(profile));
	json_end(json);
}

void summary_times_to_json(const struct profile_query *query, struct json *json)
{
	put_range(json, "range", query->range);
	put_seconds(json, "elapsed_time", query->range.end - query->range.begin);
	put_seconds(json, "paused_time",
		    profile_extent_paused(&query->profile->extent, query->range));
	pauses_to_json(query, json);
	marks_to_json(query, json);
	if (query->profile->outcome.window.length)
		window_to_json(query->profile, json);
	else
		json_literal(json, "window", "null");
}
