/* SPDX-License-Identifier: GPL-2.0-only */
/* What is said of a replayed profile as a whole. Every report has some of it. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "output/json.h"
#include "output/number.h"
#include "profile/metric.h"

struct unnamed_modules {
	const struct profile_module **items;
	size_t count;
	size_t capacity;
};

/* Lists the modules that have samples without names, those with the most first. */
void summary_list_unnamed(const struct profile *profile, struct unnamed_modules *modules);

/* @part as a percentage of @whole, rounded down so that 100.0 means all. */
struct number summary_share(uint64_t part, uint64_t whole);

/* The lines that head most text reports: the heading, the totals and the warnings. */
void summary_write_brief(const struct profile *profile, const struct profile_metrics *metrics,
			 FILE *out);

/* The parts of a text report. */
void summary_write_heading(const struct profile *profile, FILE *out);
void summary_write_run(const struct profile *profile, FILE *out);
void summary_write_totals(const struct profile *profile, const struct profile_metrics *metrics,
			  FILE *out);
void summary_write_events(const struct profile *profile, FILE *out);
void summary_write_unnamed(const struct profile *profile, FILE *out);
void summary_write_whole(const struct profile *profile, FILE *out);
void summary_write_broken(const struct profile *profile, FILE *out);
void summary_write_range(const struct profile *profile, FILE *out);
void summary_write_elapsed(const struct profile *profile, FILE *out);
void summary_write_quotas(const struct profile *profile, FILE *out);
void summary_write_marks(const struct profile *profile, FILE *out);
void summary_write_warnings(const struct profile *profile, FILE *out);

/* Adds all of it to the open object. */
void summary_to_json(const struct profile *profile, const struct profile_metrics *metrics,
		     struct json *json);

/* Some of its parts. */
void summary_quotas_to_json(const struct profile *profile, struct json *json);
void summary_stacks_to_json(const struct profile *profile, struct json *json);
void summary_times_to_json(const struct profile *profile, struct json *json);

/* The CPU use of the whole range, in percent of one CPU; or NAN. */
double summary_cpu_use(const struct profile *profile, const struct profile_clock *clock);

#endif
