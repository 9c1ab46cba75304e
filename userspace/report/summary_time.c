// SPDX-License-Identifier: GPL-2.0-only
/* What the summary says of time: the range that was asked for, and its marks and pauses. */
#include "output/text.h"
#include "report/summary.h"

#define MAX_MARKS_SHOWN 10

static struct number seconds(uint64_t time)
{
	return number_fixed(number_seconds(time), 3);
}

double summary_cpu_use(const struct profile *profile, const struct profile_clock *clock)
{
	return profile_cpu_use(profile, profile->range, profile_seconds(clock, profile->busy));
}

/* How much of the collection came before a flight recorder's window. */
static uint64_t dropped_time(const struct profile *profile)
{
	return profile->span.start - MIN(profile->run->start_time, profile->span.start);
}

void summary_write_range(const struct profile *profile, FILE *out)
{
	const struct profile_range *range = &profile->range;

	if (range->end - range->begin < profile->span.length)
		text_write_field(out, "Range", "from %s s to %s s, of %s s",
				 seconds(range->begin).text, seconds(range->end).text,
				 seconds(profile->span.length).text);
}

void summary_write_elapsed(const struct profile *profile, FILE *out)
{
	uint64_t paused = profile_span_paused(&profile->span, profile->range);

	text_write_field(out, "Elapsed", "%s s",
			 seconds(profile->range.end - profile->range.begin).text);
	if (paused)
		text_write_field(out, "Paused", "%s s of that", seconds(paused).text);
	if (profile->outcome.window.length)
		text_write_field(out, "Window",
				 "of a %s s ring buffer, from %s s into the collection",
				 seconds(profile->outcome.window.length).text,
				 seconds(dropped_time(profile)).text);
}

void summary_write_marks(const struct profile *profile, FILE *out)
{
	size_t count = 0;

	vector_for_each(mark, &profile->span.marks) {
		if (!profile_span_includes(&profile->span, profile->range, mark->time) ||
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

static json_t *range_to_json(struct profile_range range)
{
	json_t *object = json_object();

	json_put(object, "begin", json_figure(number_seconds(range.begin)));
	json_put(object, "end", json_figure(number_seconds(range.end)));
	return object;
}

static json_t *pauses_to_json(const struct profile *profile)
{
	json_t *array = json_array();

	vector_for_each(pause, &profile->span.pauses) {
		struct profile_range part = profile_range_overlap(*pause, profile->range);

		if (part.begin < part.end)
			json_array_append_new(array, range_to_json(part));
	}
	return array;
}

static json_t *mark_to_json(const struct profile_mark *mark)
{
	json_t *object = json_object();

	json_put(object, "time", json_figure(number_seconds(mark->time)));
	json_put(object, "text", json_text(mark->text));
	return object;
}

static json_t *window_to_json(const struct profile *profile)
{
	json_t *object = json_object();

	json_put(object, "ring_buffer",
		 json_figure(number_seconds(profile->outcome.window.length)));
	json_put(object, "dropped_time", json_figure(number_seconds(dropped_time(profile))));
	return object;
}

void summary_add_times(const struct profile *profile, json_t *object)
{
	struct profile_range range = profile->range;
	json_t *marks = json_array();

	vector_for_each(mark, &profile->span.marks)
		if (profile_span_includes(&profile->span, range, mark->time))
			json_array_append_new(marks, mark_to_json(mark));
	json_put(object, "range", range_to_json(range));
	json_put(object, "elapsed_time", json_figure(number_seconds(range.end - range.begin)));
	json_put(object, "paused_time",
		 json_figure(number_seconds(profile_span_paused(&profile->span, range))));
	json_put(object, "pauses", pauses_to_json(profile));
	json_put(object, "marks", marks);
	json_put(object, "window",
		 profile->outcome.window.length ? window_to_json(profile) : json_null());
}
