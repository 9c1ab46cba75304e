// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/record.h"

#include "base/clock.h"
#include "query/warning.h"
#include "report/summary.h"
#include "viewer/order.h"
#include "viewer/tasks.h"
#include "viewer/threads.h"

struct entry {
	uint64_t time;
	uint64_t weight;
	uint32_t thread;
	uint32_t stack;
};

struct record {
	struct profile *profile;
	const struct profile_filter *filter;
	struct viewer_stacks *stacks;
	struct buffer *block;
	struct pool threads;
	uint32_t *order; /* of the current sequence's steps */
	size_t entry_count;
	json_t *series;
	json_t *tasks; /* or NULL */
};

static const struct viewer_column entry_columns[] = {
	VIEWER_COLUMN(struct entry, time, true),
	VIEWER_COLUMN(struct entry, weight, true),
	VIEWER_COLUMN(struct entry, thread),
	VIEWER_COLUMN(struct entry, stack, true),
	{},
};

static struct error *check_size(const struct record *record)
{
	bool entries = record->entry_count > VIEWER_MAX_ENTRIES;

	if (!entries && record->stacks->graft.copies.count <= VIEWER_MAX_STACKS)
		return NULL;
	return error_remedy(
		error_new("the result '%s' has more than the %s %s that a page holds",
			  record->profile->reader.path,
			  number_grouped(entries ? VIEWER_MAX_ENTRIES : VIEWER_MAX_STACKS).text,
			  entries ? "samples, waits and tasks" : "different calls"),
		"export a part of it, with -filter or -time-filter");
}

static json_t *entries_to_json(struct record *record, const struct profile_sequence *sequence,
			       size_t event)
{
	VECTOR(struct entry) entries = {};
	json_t *table;

	for (size_t i = 0; i < sequence->steps.count; i++) {
		const struct profile_step *step = &sequence->steps.items[record->order[i]];
		struct entry entry = { MIN(step->time, INT64_MAX), step->weight };

		if (step->event != event || record->stacks->graft.copies.count > VIEWER_MAX_STACKS)
			continue;
		entry.thread = viewer_threads_add(&record->threads,
						  &sequence->threads.items[step->thread]);
		entry.stack = viewer_stacks_add(record->stacks, step);
		vector_push(&entries, entry);
	}
	table = viewer_columns_add(record->block, entry_columns, entries.items, entries.count,
				   sizeof(struct entry));
	vector_deinit(&entries);
	return table;
}

/* "perSecond" is the weight that makes a second, or 0 if the series does not measure time. */
static void add_series(struct record *record, const struct profile_sequence *sequence, size_t event)
{
	const struct profile_clock *clock = &sequence->metrics.clock;
	const char *title = record->profile->run->events[event].name;
	json_t *object = json_object();
	uint64_t per_second = 0;

	if (sequence->waits || profile_measures_time(&sequence->metrics, event)) {
		title = sequence->waits ? "Wait time" : "CPU time";
		per_second = sequence->waits ? SECOND : clock->frequency;
	}
	json_put(object, "title", json_text(title));
	json_put(object, "perSecond", json_count(per_second));
	json_put(object, "period", json_count(record->profile->run->events[event].period));
	json_put(object, "waits", json_boolean(sequence->waits));
	json_put(object, "estimated",
		 json_boolean(!sequence->waits && record->profile->events[event].estimated));
	json_put(object, "entries", entries_to_json(record, sequence, event));
	json_array_append_new(record->series, object);
}

/* An event that never got a counter has no figures, and so no series. */
static struct error *add_sequence(struct record *record, bool waits)
{
	CLEANUP(profile_sequence_deinit)
	struct profile_sequence sequence = { .all_events = true, .waits = waits };
	struct error *error = profile_sequence_build(&sequence, record->profile, record->filter);

	record->entry_count += sequence.steps.count;
	error = error ?: check_size(record);
	if (error)
		return error;
	viewer_stacks_begin(record->stacks, &sequence);
	record->order = viewer_order_steps(&sequence, record->stacks->tops.items);
	for (size_t event = 0; event < (waits ? 1 : record->profile->run->event_count); event++)
		if (waits || profile_is_counted(record->profile, event))
			add_series(record, &sequence, event);
	free(steal(record->order));
	return check_size(record);
}

static struct error *add_tasks(struct record *record)
{
	CLEANUP(viewer_tasks_deinit)
	struct viewer_tasks tasks = { record->stacks, &record->threads, VIEWER_MAX_ENTRIES };
	struct error *error = viewer_tasks_find(&tasks, record->profile, record->filter);

	record->entry_count += tasks.list.count;
	record->tasks = viewer_tasks_to_json(&tasks, record->block);
	return error ?: check_size(record);
}

/* A comparison has neither: it shows no threads, and could not tell the noise of waits. */
static struct error *add_intervals(struct record *record)
{
	struct error *error = NULL;

	if (record->profile->has_switches && profile_filter_fits(record->filter, COLUMNS_OF_WAITS))
		error = add_sequence(record, true);
	return error ?: record->profile->tasks.any ? add_tasks(record) : NULL;
}

static json_t *to_json(const struct record *record)
{
	const struct profile *profile = record->profile;
	AUTO_FREE char *sampler = profile_describe_sampler(profile);
	json_t *object = json_object(), *summary = json_object();
	struct profile_metrics metrics;

	profile_metrics_init(&metrics, profile);
	summary_to_json(profile, &metrics, summary);
	json_put(object, "summary", summary);
	json_put(object, "sampler", json_text(sampler));
	json_put(object, "begin", json_count(profile->range.begin));
	json_put(object, "end", json_count(profile->range.end));
	json_put(object, "threads", viewer_threads_to_json(&record->threads));
	json_put(object, "series", json_incref(record->series));
	if (record->tasks)
		json_put(object, "tasks", json_incref(record->tasks));
	return object;
}

struct error *viewer_record(struct profile *profile, const struct profile_filter *filter,
			    struct viewer_stacks *stacks, struct buffer *block, json_t *results)
{
	struct record record = { profile, filter, stacks, block, .series = json_array() };
	struct error *error = add_sequence(&record, false);

	if (!error && !stacks->baseline)
		error = add_intervals(&record);
	if (!error)
		json_array_append_new(results, to_json(&record));
	json_decref(record.series);
	json_decref(record.tasks);
	pool_deinit(&record.threads);
	return error;
}
