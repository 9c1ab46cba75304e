// SPDX-License-Identifier: GPL-2.0-only
#include "cli/status_view.h"

#include <pwd.h>

#include "base/clock.h"
#include "base/text.h"
#include "output/json.h"
#include "output/number.h"
#include "output/text.h"
#include "session/choice.h"

#define LISTED "listed"
#define AGE_DECIMALS 3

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

static const struct figure {
	const char *title;
	const char *key;
	size_t offset;
} figures[] = {
	{ "Taken", "taken", offsetof(struct admin_books, taken) },
	{ "Stored", "stored", offsetof(struct admin_books, stored) },
	{ "Lost", "lost", offsetof(struct admin_books, lost) },
	{ "Filtered", "filtered", offsetof(struct admin_books, filtered) },
	{ "Throttled", "throttled", offsetof(struct admin_books, throttled) },
};

static uint64_t figure_in(const struct admin_books *books, const struct figure *figure)
{
	return *(const uint64_t *)((const char *)books + figure->offset);
}

static const char *sampler_of(const struct admin_collection *collection)
{
	bool known = collection->sampler >= SAMPLER_PMU && collection->sampler <= SAMPLER_TIMER;

	return known ? sampler_name(collection->sampler) : "unknown";
}

static double age_of(const struct admin_collection *collection)
{
	return (double)collection->age / SECOND;
}

/* The user's name, or else number; to be freed. */
static char *user_of(const struct admin_collection *collection)
{
	const struct passwd *account = getpwuid(collection->uid);

	return account ? xstrdup(account->pw_name) : xasprintf("%u", collection->uid);
}

struct date {
	char text[32];
};

static struct date date_now(void)
{
	struct date date = {};
	struct tm parts;

	if (gmtime_r(&(time_t){ time(NULL) }, &parts))
		strftime(date.text, sizeof(date.text), "%FT%TZ", &parts);
	return date;
}

static void add_owner_row(struct text_table *table, const struct admin_collection *collection)
{
	AUTO_FREE char *user = user_of(collection);

	text_table_add_cell(table, "%u", collection->id);
	text_table_add_cell(table, "%u", collection->pid);
	text_table_add_cell(table, "%s", user);
	text_table_add_cell(table, "%s", collection->name);
	text_table_add_cell(table, "%s", sampler_of(collection));
	text_table_add_cell(table, "%u", collection->event_count);
	text_table_add_cell(table, "%s s", number_fixed(age_of(collection), 1).text);
	text_table_add_cell(table, collection->ending ? "%s (%s)" : "%s%s",
			    WORD_FOR(states, collection->state),
			    WORD_FOR(endings, collection->ending));
}

static void write_owners_table(const struct admin_collections *collections, FILE *out)
{
	struct text_table table = {};

	text_table_add_column(&table, "ID", false);
	text_table_add_column(&table, "PID", false);
	text_table_add_column(&table, "User", true);
	text_table_add_column(&table, "Name", true);
	text_table_add_column(&table, "Sampler", true);
	text_table_add_column(&table, "Events", false);
	text_table_add_column(&table, "Age", false);
	text_table_add_column(&table, "State", true);
	vector_for_each(collection, collections)
		add_owner_row(&table, collection);
	text_table_finish(&table, out);
}

static void add_books_row(struct text_table *table, uint32_t id, const struct admin_books *books)
{
	text_table_add_cell(table, "%u", id);
	text_table_add_cell(table, "%u", books->cpu);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		text_table_add_cell(table, "%s",
				    number_grouped(figure_in(books, &figures[i])).text);
}

static void write_books_table(const struct admin_collections *collections, FILE *out)
{
	struct text_table table = {};

	text_table_add_column(&table, "ID", false);
	text_table_add_column(&table, "CPU", false);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		text_table_add_column(&table, figures[i].title, false);
	vector_for_each(collection, collections)
		vector_for_each(books, &collection->cpus)
			add_books_row(&table, collection->id, books);
	text_table_finish(&table, out);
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
	write_books_table(collections, out);
}

static void write_text_line(const char *event, const struct admin_collection *collection, FILE *out)
{
	AUTO_FREE char *user = user_of(collection);
	AUTO_FREE char *owner = xasprintf("pid %u, user %s, name %s", collection->pid, user,
					  collection->name);
	AUTO_FREE char *printable = text_printable(owner);

	fprintf(out, "%s  collection %u %s", date_now().text, collection->id, event);
	if (collection->ending)
		fprintf(out, " (%s)", WORD_FOR(endings, collection->ending));
	fprintf(out, ": sampler %s, %s\n", sampler_of(collection), printable);
}

static void write_csv_header(const struct status_view *view)
{
	static const char *const titles[] = { "ID",	"PID",	   "UID",   "User",
					      "Name",	"Sampler", "State", "Ending",
					      "Events", "Age",	   "CPU" };
	struct csv csv = { view->out, ',' };

	if (view->follows) {
		csv_write_text(&csv, "Time");
		csv_write_text(&csv, "Event");
	}
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		csv_write_text(&csv, titles[i]);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		csv_write_text(&csv, figures[i].title);
	csv_end_row(&csv);
}

static void write_csv_collection(struct csv *csv, const struct admin_collection *collection)
{
	AUTO_FREE char *user = user_of(collection);

	csv_write_number(csv, number_whole(collection->id).text);
	csv_write_number(csv, number_whole(collection->pid).text);
	csv_write_number(csv, number_whole(collection->uid).text);
	csv_write_text(csv, user);
	csv_write_text(csv, collection->name);
	csv_write_text(csv, sampler_of(collection));
	csv_write_text(csv, WORD_FOR(states, collection->state));
	csv_write_text(csv, WORD_FOR(endings, collection->ending));
	csv_write_number(csv, number_whole(collection->event_count).text);
	csv_write_number(csv, number_fixed(age_of(collection), AGE_DECIMALS).text);
}

/* Without @books, their cells are empty. */
static void write_csv_row(const struct status_view *view, const char *event,
			  const struct admin_collection *collection,
			  const struct admin_books *books)
{
	struct csv csv = { view->out, ',' };

	if (view->follows) {
		csv_write_text(&csv, date_now().text);
		csv_write_text(&csv, event);
	}
	write_csv_collection(&csv, collection);
	csv_write_number(&csv, books ? number_whole(books->cpu).text : "");
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		csv_write_number(&csv,
				 books ? number_whole(figure_in(books, &figures[i])).text : "");
	csv_end_row(&csv);
}

static void list_as_csv(struct status_view *view, const struct admin_collections *collections)
{
	if (!view->has_header)
		write_csv_header(view);
	view->has_header = true;
	vector_for_each(collection, collections) {
		if (!collection->cpus.count)
			write_csv_row(view, LISTED, collection, NULL);
		vector_for_each(books, &collection->cpus)
			write_csv_row(view, LISTED, collection, books);
	}
}

static json_t *books_to_json(const struct admin_collection *collection)
{
	json_t *cpus = json_array();

	vector_for_each(books, &collection->cpus) {
		json_t *cpu = json_object();

		json_put(cpu, "cpu", json_count(books->cpu));
		for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
			json_put(cpu, figures[i].key, json_count(figure_in(books, &figures[i])));
		json_array_append_new(cpus, cpu);
	}
	return cpus;
}

/* Adds to @object, and returns it. */
static json_t *collection_to_json(const struct admin_collection *collection, json_t *object)
{
	AUTO_FREE char *user = user_of(collection);

	json_put(object, "id", json_count(collection->id));
	json_put(object, "pid", json_count(collection->pid));
	json_put(object, "uid", json_count(collection->uid));
	json_put(object, "user", json_text(user));
	json_put(object, "name", json_text(collection->name));
	json_put(object, "sampler", json_text(sampler_of(collection)));
	json_put(object, "state", json_text(WORD_FOR(states, collection->state)));
	json_put(object, "ending",
		 json_text(collection->ending ? WORD_FOR(endings, collection->ending) : NULL));
	json_put(object, "events", json_count(collection->event_count));
	json_put(object, "age", json_figure(age_of(collection)));
	json_put(object, "cpus", books_to_json(collection));
	return object;
}

static void write_json_line(const char *event, const struct admin_collection *collection, FILE *out)
{
	json_t *line = json_object();

	json_put(line, "time", json_text(date_now().text));
	json_put(line, "event", json_text(event));
	json_dumpf(collection_to_json(collection, line), out,
		   JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	fputc('\n', out);
	json_decref(line);
}

static void list_as_json(const struct admin_collections *collections, FILE *out)
{
	json_t *document = json_object(), *list = json_array();

	vector_for_each(collection, collections)
		json_array_append_new(list, collection_to_json(collection, json_object()));
	json_put(document, "collections", list);
	json_finish(document, out);
}

void status_view_list(struct status_view *view, const struct admin_collections *collections)
{
	if (view->format == REPORT_TEXT)
		list_as_text(collections, view->out);
	else if (view->format == REPORT_CSV)
		list_as_csv(view, collections);
	else if (!view->follows)
		list_as_json(collections, view->out);
	else
		vector_for_each(collection, collections)
			write_json_line(LISTED, collection, view->out);
}

void status_view_news(const struct status_view *view, const struct admin_news *news)
{
	if (view->format == REPORT_TEXT)
		write_text_line(events[news->kind], &news->collection, view->out);
	else if (view->format == REPORT_CSV)
		write_csv_row(view, events[news->kind], &news->collection, NULL);
	else
		write_json_line(events[news->kind], &news->collection, view->out);
}
