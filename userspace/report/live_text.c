// SPDX-License-Identifier: GPL-2.0-only
/* The views of -top as text. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "output/number.h"
#include "output/text.h"
#include "report/live.h"

static enum live_level level_of(const struct live *live)
{
	return live->path.items[live->path.count - 1].level;
}

/* The row that was last entered, of those that have @part; or NULL. */
static const struct live_key *entered(const struct live *live, enum live_part part)
{
	for (size_t i = live->path.count - 1; i--;)
		if (live->path.items[i].selected.names[part])
			return &live->path.items[i].selected;
	return NULL;
}

static bool has_containers(const struct live *live)
{
	const struct profile *profile = live->sequence->profile;

	return profile && profile->containers.host->samples < profile->samples;
}

char *live_describe(const struct live *live)
{
	static const char *const titles[] = { "Containers", "Processes", "Functions",
					      "Callers of" };
	const struct live_key *process = entered(live, LIVE_PROCESS);
	const struct live_key *container = entered(live, LIVE_CONTAINER);
	AUTO_FREE char *text = NULL;
	const char *joint = " ";
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		abort();
	fputs(titles[level_of(live)], out);
	for (size_t i = 0; i + 1 < live->path.count; i++) {
		if (!live->path.items[i].selected.names[LIVE_FUNCTION])
			continue;
		fprintf(out, "%s%s", joint, live->path.items[i].selected.names[LIVE_FUNCTION]);
		joint = " <- ";
	}
	if (process)
		fprintf(out, " in %s (%" PRIu64 ")", process->names[LIVE_PROCESS], process->pid);
	if (container && has_containers(live))
		fprintf(out, " in %s", container->names[LIVE_CONTAINER]);
	if (level_of(live) == LIVE_FUNCTIONS)
		fprintf(out, ", by %s", live->by_total ? "total" : "self");
	fclose(out);
	return text_printable(text);
}

double live_cpu_use(const struct live *live, uint64_t weight)
{
	const struct profile_sequence *sequence = live->sequence;

	if (!sequence->profile ||
	    !profile_measures_time(&sequence->metrics, sequence->metrics.lead))
		return NAN;
	return profile_cpu_use(sequence->profile, sequence->profile->range,
			       profile_cost_seconds(&sequence->metrics,
						    &(struct profile_cost){ .ticks = weight }));
}

/* The first row, which is NULL, makes the columns. */
static void put_percent(struct text_table *table, const struct live_row *row, const char *title,
			double percent)
{
	if (!row)
		text_table_add_column(table, title, false);
	else if (percent > 0)
		text_table_add_cell(table, "%5s%%", number_fixed(percent, 1).text);
	else
		text_table_add_cell(table, "%6s", "");
}

static void put_name(struct text_table *table, const struct live_row *row, const char *title,
		     enum live_part part)
{
	if (row)
		text_table_add_cell(table, "%s", row->key.names[part]);
	else
		text_table_add_column(table, title, true);
}

static void put_figures(const struct live *live, struct text_table *table,
			const struct live_row *row)
{
	uint64_t self = row ? row->self : 0, total = row ? row->total : 0;
	bool by_total = level_of(live) == LIVE_CALLERS || live->by_total;

	if (!isnan(live_cpu_use(live, 0)))
		put_percent(table, row, "CPU", live_cpu_use(live, by_total ? total : self));
	if (level_of(live) == LIVE_FUNCTIONS)
		put_percent(table, row, "Self", profile_percent(self, live->view_weight));
	put_percent(table, row, level_of(live) == LIVE_FUNCTIONS ? "Total" : "Share",
		    profile_percent(total, live->view_weight));
}

static void put_row(const struct live *live, struct text_table *table, const struct live_row *row)
{
	enum live_level level = level_of(live);

	put_figures(live, table, row);
	if (level == LIVE_CONTAINERS || (has_containers(live) && !entered(live, LIVE_CONTAINER)))
		put_name(table, row, "Container", LIVE_CONTAINER);
	if (level == LIVE_PROCESSES) {
		if (row)
			text_table_add_cell(table, "%" PRIu64, row->key.pid);
		else
			text_table_add_column(table, "PID", false);
		put_name(table, row, "Process", LIVE_PROCESS);
	} else if (level >= LIVE_FUNCTIONS) {
		put_name(table, row, "Module", LIVE_MODULE);
		put_name(table, row, level == LIVE_CALLERS ? "Caller" : "Function", LIVE_FUNCTION);
	}
}

void live_write_table(const struct live *live, size_t first, size_t count, FILE *out)
{
	struct text_table table = {};

	put_row(live, &table, NULL);
	for (size_t i = first; i < MIN(first + count, live->rows.count); i++)
		put_row(live, &table, &live->rows.items[i]);
	text_table_finish(&table, out);
}
