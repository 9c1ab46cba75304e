/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The summary describes a replayed profile as a whole: the run, the sample counts, the totals and
 * the warnings. The summary report shows all of it, and every other report begins with some.
 */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "output/json.h"
#include "output/number.h"
#include "profile/query.h"

NAMED_VECTOR(unnamed_modules, struct profile_module_totals);

/* Lists the modules that have samples without names, those with the most first. */
void summary_list_unnamed(const struct profile_query *query, struct unnamed_modules *modules);

/* @part as a percentage of @whole, rounded down so that 100.0 means all. */
struct number summary_share(uint64_t part, uint64_t whole);

/* The lines that head most text reports: the heading, the totals and the warnings. */
void summary_write_brief(const struct profile_query *query, FILE *out);

/* The parts of a text report. Each writes nothing if it has nothing to say. */
void summary_write_heading(const struct profile_query *query, FILE *out);
void summary_write_run(const struct profile_query *query, FILE *out);
void summary_write_totals(const struct profile_query *query, FILE *out);
void summary_write_events(const struct profile_query *query, FILE *out);
void summary_write_unnamed(const struct profile_query *query, FILE *out);
void summary_write_whole_stacks(const struct profile_query *query, FILE *out);
void summary_write_broken_stacks(const struct profile_query *query, FILE *out);
void summary_write_range(const struct profile_query *query, FILE *out);
void summary_write_elapsed(const struct profile_query *query, FILE *out);
void summary_write_quotas(const struct profile_query *query, FILE *out);
void summary_write_marks(const struct profile_query *query, FILE *out);
void summary_write_warnings(const struct profile_query *query, FILE *out);

/* Adds all of it to the open object. */
void summary_to_json(const struct profile_query *query, struct json *json);

/* Parts of that, which each add their own keys. */
void summary_quotas_to_json(const struct profile_query *query, struct json *json);
void summary_stacks_to_json(const struct profile_query *query, struct json *json);
void summary_times_to_json(const struct profile_query *query, struct json *json);

/* The CPU use over the whole range, in percent of one CPU, or NAN. */
double summary_cpu_use(const struct profile_query *query);

#endif
