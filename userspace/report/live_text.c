// SPDX-License-Identifier: GPL-2.0-only
/* The views of -top as text. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "output/number.h"
#include "output/table.h"
#include "report/live.h"

static enum live_level level_of(const struct live *live)
{
	return live->path.items[live->path.count - 1].level;
}

/* Returns the last row that was entered and has @part, or NULL. */
static const struct live_key *entered(const struct live *live, enum live_part part)
{
	for (size_t i = live->path.count - 1; i--;)
		if (live->path.items[i].selected.names[part])
			return &live->path.items[i].selected;
	return NULL;
}

static bool has_containers(const struct live *live)
{
	return live->sequence->query && profile_query_has_containers(live->sequence->query);
}

char *live_describe(const struct live *live)
{
	static const char *const titles[] = { "Containers", "Processes", "Functions",
					      "Callers of" };
	const struct live_key *process = entered(live, LIVE_PROCESS);
	const struct live_key *container = entered(live, LIVE_CONTAINER);
	AUTO_FREE struct buffer text = {};
	const char *joint = " ";

	text_append(&text, "%s", titles[level_of(live)]);
	for (size_t i = 0; i + 1 < live->path.count; i++) {
		if (!live->path.items[i].selected.names[LIVE_FUNCTION])
			continue;
		text_append(&text, "%s%s", joint,
			    live->path.items[i].selected.names[LIVE_FUNCTION]);
		joint = " <- ";
	}
	if (process)
		text_append(&text, " in %s (%" PRIu64 ")", process->names[LIVE_PROCESS],
			    process->pid);
	if (container && has_containers(live))
		text_append(&text, " in %s", container->names[LIVE_CONTAINER]);
	if (level_of(live) == LIVE_FUNCTIONS)
		text_append(&text, ", by %s", live->by_total ? "total" : "self");
	return text_printable(buffer_text(&text));
}

double live_cpu_use(const struct live *live, uint64_t weight)
{
	const struct profile_sequence *sequence = live->sequence;

	if (!sequence->query || !sequence->query->metrics.lead_is_time)
		return NAN;
	return profile_cpu_use(sequence->query->profile, sequence->query->range,
			       profile_seconds(&sequence->query->metrics, weight));
}

/* A cell is as wide as any percentage, so that the columns stay put between updates. */
static void put_percent(struct table *table, const char *title, double percent)
{
	table_print_right(table, title, "%5s%c", percent > 0 ? number_fixed(percent, 1).text : "",
			  percent > 0 ? '%' : ' ');
}

static void write_row(const struct live *live, struct table *table, const struct live_row *row)
{
	enum live_level level = level_of(live);
	bool by_total = level == LIVE_CALLERS || live->by_total;
	const char *const *names = row->key.names;

	if (!isnan(live_cpu_use(live, 0)))
		put_percent(table, "CPU", live_cpu_use(live, by_total ? row->total : row->self));
	if (level == LIVE_FUNCTIONS)
		put_percent(table, "Self", profile_percent(row->self, live->view_weight));
	put_percent(table, level == LIVE_FUNCTIONS ? "Total" : "Share",
		    profile_percent(row->total, live->view_weight));
	if (level == LIVE_CONTAINERS || (has_containers(live) && !entered(live, LIVE_CONTAINER)))
		table_text(table, "Container", names[LIVE_CONTAINER]);
	if (level == LIVE_PROCESSES) {
		table_id(table, "PID", row->key.pid);
		table_text(table, "Process", names[LIVE_PROCESS]);
	} else if (level >= LIVE_FUNCTIONS) {
		table_text(table, "Module", names[LIVE_MODULE]);
		table_text(table, level == LIVE_CALLERS ? "Caller" : "Function",
			   names[LIVE_FUNCTION]);
	}
	table_end_row(table);
}

void live_write_table(const struct live *live, size_t first, size_t count, FILE *out)
{
	struct table table = { out };

	write_row(live, &table, &(struct live_row){});
	for (size_t i = first; i < MIN(first + count, live->rows.count); i++)
		write_row(live, &table, &live->rows.items[i]);
	table_finish(&table);
}
