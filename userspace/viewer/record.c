// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/record.h"

#include "base/clock.h"
#include "query/warning.h"
#include "report/summary.h"
#include "viewer/order.h"
#include "viewer/threads.h"

struct entry {
	uint64_t time;
	uint64_t weight;
	uint32_t thread;
	uint32_t stack;
};

static const struct viewer_column entry_columns[] = {
	VIEWER_COLUMN(struct entry, time, true),
	VIEWER_COLUMN(struct entry, weight, true),
	VIEWER_COLUMN(struct entry, thread),
	VIEWER_COLUMN(struct entry, stack, true),
	{},
};

static struct error *check_size(const struct viewer_record *record)
{
	bool entries = record->entry_count > VIEWER_MAX_ENTRIES;

	if (!entries && record->stacks->graft.copies.count <= VIEWER_MAX_STACKS)
		return NULL;
	return error_remedy(
		error_new("the result '%s' has more than the %s %s that a page holds",
			  record->query->profile->reader.path,
			  number_grouped(entries ? VIEWER_MAX_ENTRIES : VIEWER_MAX_STACKS).text,
			  entries ? "samples, waits and tasks" : "different calls"),
		"export a part of it, with -filter or -time-filter");
}

static struct viewer_table add_entries(struct viewer_record *record,
				       const struct profile_sequence *sequence,
				       const uint32_t *order, size_t event)
{
	AUTO_FREE VECTOR(struct entry) entries = {};

	for (size_t i = 0; i < sequence->steps.count; i++) {
		const struct profile_step *step = &sequence->steps.items[order[i]];
		struct entry entry = { MIN(step->time, INT64_MAX), step->weight };

		if (step->event != event || record->stacks->graft.copies.count > VIEWER_MAX_STACKS)
			continue;
		entry.thread = viewer_threads_add(record, &sequence->threads.items[step->thread]);
		entry.stack = viewer_stacks_add(record->stacks, step);
		vector_push(&entries, entry);
	}
	return viewer_columns_add(record->block, entry_columns, entries.items, entries.count,
				  sizeof(struct entry));
}

static void add_series(struct viewer_record *record, const struct profile_sequence *sequence,
		       const uint32_t *order, size_t event)
{
	struct viewer_series series = { record->query->profile->run->events[event].name, 0, event,
					sequence->waits,
					add_entries(record, sequence, order, event) };

	if (sequence->waits || profile_measures_time(&sequence->query->metrics, event)) {
		series.title = sequence->waits ? "Wait time" : "CPU time";
		series.per_second = sequence->waits ? SECOND :
						      sequence->query->metrics.clock.frequency;
	}
	vector_push(&record->series, series);
}

/* An event that never got a counter has no figures, and so no series. */
static struct error *add_sequence(struct viewer_record *record, bool waits)
{
	CLEANUP(profile_sequence_deinit)
	struct profile_sequence sequence = { .all_events = true, .waits = waits };
	struct error *error = profile_sequence_build(&sequence, record->query);
	AUTO_FREE uint32_t *order = NULL;

	record->entry_count += sequence.steps.count;
	error = error ?: check_size(record);
	if (error)
		return error;
	viewer_stacks_begin(record->stacks, &sequence);
	order = viewer_order_steps(&sequence, record->stacks->tops.items);
	for (size_t event = 0; event < (waits ? 1 : record->query->profile->run->event_count);
	     event++)
		if (waits || profile_is_counted(record->query->profile, event))
			add_series(record, &sequence, order, event);
	return check_size(record);
}

/* A comparison has no waits or tasks: it shows no threads, and knows no margin of noise for waits. */
struct error *viewer_record_build(struct viewer_record *record)
{
	struct error *error = add_sequence(record, false);

	if (error || record->stacks->baseline)
		return error;
	if (profile_query_has_waits(record->query))
		error = add_sequence(record, true);
	if (error || !record->query->profile->track.any)
		return error;
	return viewer_record_add_track(record) ?: check_size(record);
}

void viewer_record_deinit(struct viewer_record *record)
{
	vector_deinit(&record->series);
	dict_deinit(&record->threads);
}

static void series_to_json(const struct viewer_series *series, const struct profile *profile,
			   struct json *json)
{
	json_begin_object(json, NULL);
	json_text(json, "title", series->title);
	json_count(json, "perSecond", series->per_second);
	json_count(json, "period", profile->run->events[series->event].period);
	json_flag(json, "waits", series->waits);
	json_flag(json, "estimated", !series->waits && profile->events[series->event].estimated);
	viewer_table_to_json(&series->entries, "entries", json);
	json_end(json);
}

void viewer_record_to_json(const struct viewer_record *record, struct json *json)
{
	const struct profile_query *query = record->query;
	AUTO_FREE char *sampler = profile_describe_sampler(query->profile);

	json_begin_object(json, NULL);
	json_begin_object(json, "summary");
	summary_to_json(query, json);
	json_end(json);
	json_text(json, "sampler", sampler);
	json_count(json, "begin", query->range.begin);
	json_count(json, "end", query->range.end);
	viewer_threads_to_json(record, json);
	json_begin_array(json, "series");
	vector_for_each(series, &record->series)
		series_to_json(series, query->profile, json);
	json_end(json);
	if (record->tasks.columns)
		viewer_table_to_json(&record->tasks, "tasks", json);
	json_end(json);
}
