// SPDX-License-Identifier: GPL-2.0-only
#include "cli/status_view.h"

#include <pwd.h>

#include "base/clock.h"
#include "base/text.h"
#include "output/number.h"
#include "session/choice.h"

#define LISTED "listed"

#define WORD_FOR(words, value) ((value) < ARRAY_SIZE(words) ? (words)[value] : "unknown")

static const char *const states[] = {
	[SAMPDRV_STATE_NEW] = "new",
	[SAMPDRV_STATE_PAUSED] = "paused",
	[SAMPDRV_STATE_RUNNING] = "running",
	[SAMPDRV_STATE_ENDED] = "ended",
};

static const char *const endings[] = {
	[SAMPDRV_ENDING_NONE] = "",
	[SAMPDRV_ENDING_OWNER] = "owner",
	[SAMPDRV_ENDING_ADMINISTRATOR] = "administrator",
	[SAMPDRV_ENDING_OVERWRITTEN] = "overwritten",
	[SAMPDRV_ENDING_CPU_FAILED] = "cpu-failed",
};

static const char *const events[] = {
	[ADMIN_STARTED] = "started",
	[ADMIN_STOPPED] = "stopped",
	[ADMIN_THROTTLED] = "throttled",
};

static const char *sampler_of(const struct admin_collection *collection)
{
	bool known = collection->sampler >= SAMPLER_PMU && collection->sampler <= SAMPLER_TIMER;

	return known ? sampler_name(collection->sampler) : "unknown";
}

/* The user's name, or else number; to be freed. */
static char *user_of(const struct admin_collection *collection)
{
	const struct passwd *account = getpwuid(collection->uid);

	return account ? xstrdup(account->pw_name) : xasprintf("%u", collection->uid);
}

/* Text leaves out the uid, and has the state last, together with the ending. */
static void put_collection(struct table *table, const struct admin_collection *collection)
{
	const char *state = WORD_FOR(states, collection->state);
	const char *ending = collection->ending ? WORD_FOR(endings, collection->ending) : NULL;
	AUTO_FREE char *both = ending ? xasprintf("%s (%s)", state, ending) : NULL;
	AUTO_FREE char *user = user_of(collection);
	bool is_text = table->format == TABLE_TEXT;

	table_id(table, "ID", collection->id);
	table_id(table, "PID", collection->pid);
	if (!is_text)
		table_id(table, "UID", collection->uid);
	table_text(table, "User", user);
	table_text(table, "Name", collection->name);
	table_text(table, "Sampler", sampler_of(collection));
	if (!is_text) {
		table_text(table, "State", state);
		table_text(table, "Ending", ending);
	}
	table_id(table, "Events", collection->event_count);
	table_fixed(table, "Age", number_seconds(collection->age), false,
		    (struct table_precision){ " s", 1, 3 });
	if (is_text)
		table_text(table, "State", both ?: state);
}

/* Without @counts, the cells are empty. */
static void put_cpu(struct table *table, const struct admin_counts *counts)
{
	table_id(table, "CPU", counts ? counts->cpu : TABLE_NONE);
	table_count(table, "Taken", counts ? counts->taken : TABLE_NONE);
	table_count(table, "Stored", counts ? counts->stored : TABLE_NONE);
	table_count(table, "Lost", counts ? counts->lost : TABLE_NONE);
	table_count(table, "Filtered", counts ? counts->filtered : TABLE_NONE);
	table_count(table, "Throttled", counts ? counts->throttled : TABLE_NONE);
}

static void write_owners_table(const struct admin_collections *collections, FILE *out)
{
	struct table table = { out };

	put_collection(&table, collections->items);
	table_end_row(&table);
	vector_for_each(collection, collections) {
		put_collection(&table, collection);
		table_end_row(&table);
	}
	table_finish(&table);
}

static void write_cpu_row(struct table *table, uint32_t id, const struct admin_counts *counts)
{
	table_id(table, "ID", id);
	put_cpu(table, counts);
	table_end_row(table);
}

static void write_counts_table(const struct admin_collections *collections, FILE *out)
{
	struct table table = { out };

	write_cpu_row(&table, 0, NULL);
	vector_for_each(collection, collections)
		vector_for_each(counts, &collection->cpus)
			write_cpu_row(&table, collection->id, counts);
	table_finish(&table);
}

static void list_as_text(const struct admin_collections *collections, FILE *out)
{
	if (!collections->count) {
		fputs("The driver has no collections.\n", out);
		return;
	}
	fprintf(out, "The driver has %zu collection%s.\n", collections->count,
		collections->count == 1 ? "" : "s");
	write_owners_table(collections, out);
	write_counts_table(collections, out);
}

static void write_text_line(const char *event, const struct admin_collection *collection, FILE *out)
{
	AUTO_FREE char *user = user_of(collection);
	AUTO_FREE char *owner = xasprintf("pid %u, user %s, name %s", collection->pid, user,
					  collection->name);
	AUTO_FREE char *printable = text_printable(owner);

	fprintf(out, "%s  collection %u %s", number_date(time(NULL)).text, collection->id, event);
	if (collection->ending)
		fprintf(out, " (%s)", WORD_FOR(endings, collection->ending));
	fprintf(out, ": sampler %s, %s\n", sampler_of(collection), printable);
}

/* A row of CSV has the one CPU of @counts, and a row of JSON has a list of them all. */
static void write_data_row(struct status_view *view, const char *event,
			   const struct admin_collection *collection,
			   const struct admin_counts *counts)
{
	struct table *table = &view->table;

	if (view->follows) {
		table_text(table, "Time", number_date(time(NULL)).text);
		table_text(table, "Event", event);
	}
	put_collection(table, collection);
	table_begin_list(table, "cpus");
	if (table->format == TABLE_CSV)
		put_cpu(table, counts);
	for (size_t i = 0; table->format == TABLE_JSON && i < collection->cpus.count; i++) {
		table_begin_item(table);
		put_cpu(table, &collection->cpus.items[i]);
	}
	table_end_row(table);
}

static void begin_data(struct status_view *view)
{
	table_init(&view->table, view->format, ',', view->out);
	if (view->follows) {
		view->table.json.indented_levels = 0;
	} else if (view->format == TABLE_JSON) {
		view->table.key = "collections";
		json_begin_object(&view->table.json, NULL);
	}
	write_data_row(view, LISTED, &(struct admin_collection){}, NULL);
}

static void list_as_data(struct status_view *view, const struct admin_collections *collections)
{
	if (!view->table.has_titles)
		begin_data(view);
	vector_for_each(collection, collections) {
		if (view->format == TABLE_JSON || !collection->cpus.count)
			write_data_row(view, LISTED, collection, NULL);
		else
			vector_for_each(counts, &collection->cpus)
				write_data_row(view, LISTED, collection, counts);
	}
	if (view->table.key) {
		table_finish(&view->table);
		json_end(&view->table.json);
	}
}

void status_view_list(struct status_view *view, const struct admin_collections *collections)
{
	if (view->format == TABLE_TEXT)
		list_as_text(collections, view->out);
	else
		list_as_data(view, collections);
}

void status_view_event(struct status_view *view, const struct admin_event *event)
{
	if (view->format == TABLE_TEXT)
		write_text_line(events[event->kind], &event->collection, view->out);
	else
		write_data_row(view, events[event->kind], &event->collection, NULL);
}
