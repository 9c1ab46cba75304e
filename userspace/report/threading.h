/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The waits and concurrency reports, which are made from context switches, and the part of the
 * summary that has both. threading.c replays the switches, and waits.c and concurrency.c write the
 * rows.
 */
#ifndef REPORT_THREADING_H
#define REPORT_THREADING_H

#include "query/concurrency.h"
#include "query/wait_tally.h"
#include "report/cells.h"

/* A zeroed one writes nothing. */
struct threading {
	const struct profile_query *query;
	struct profile_wait_tally waits;
	struct profile_concurrency concurrency;
	bool has_waits;
	bool has_concurrency;
};

extern const struct report_kind report_waits, report_concurrency;

/*
 * For the summary: measures whichever of the two @query has and the request's filter applies to.
 */
MUST_CHECK struct error *threading_summarize(struct threading *threading,
					     struct profile_query *query,
					     const struct report_request *request);
void threading_write_summary(const struct threading *threading, FILE *out);
void threading_to_json(const struct threading *threading, struct json *json);
void threading_deinit(struct threading *threading);

/* The last two write only rows to @table, and return how many they left out. */
void waits_write_causes(const struct profile_wait_tally *tally, FILE *out);
void waits_causes_to_json(const struct profile_wait_tally *tally, struct json *json);
size_t waits_write_rows(const struct profile_wait_tally *tally, size_t limit,
			size_t limit_per_cause, struct table *table);
size_t concurrency_write_rows(const struct profile_concurrency *concurrency, size_t limit,
			      struct table *table);

#endif
