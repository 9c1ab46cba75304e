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
			       profile_seconds(&query->metrics,
					       query->busy[query->metrics.clock.event].weight));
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
	if (query->marks.count)
		fputc('\n', out);
	for (size_t i = 0; i < MIN(query->marks.count, MAX_MARKS_SHOWN); i++) {
		const struct profile_mark *mark = &query->marks.items[i];

		text_write_field(out, i ? "" : "Marks", "%s s%s%s", seconds(mark->time).text,
				 *mark->text ? ": " : "", mark->text);
	}
	if (query->marks.count > MAX_MARKS_SHOWN)
		text_write_field(out, "", "(and %zu more, which -report timeline shows)",
				 query->marks.count - MAX_MARKS_SHOWN);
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

static void marks_to_json(const struct profile_query *query, struct json *json)
{
	json_begin_array(json, "marks");
	vector_for_each(mark, &query->marks) {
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
	json_begin_array(json, "pauses");
	vector_for_each(pause, &query->pauses)
		put_range(json, NULL, *pause);
	json_end(json);
	marks_to_json(query, json);
	if (query->profile->outcome.window.length)
		window_to_json(query->profile, json);
	else
		json_literal(json, "window", "null");
}
