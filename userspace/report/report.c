// SPDX-License-Identifier: GPL-2.0-only
#include "report/report.h"

#include "report/annotate.h"
#include "report/compare.h"
#include "report/flat.h"
#include "report/stacks.h"
#include "report/tasks.h"
#include "report/threading.h"
#include "report/timeline.h"

const char *const report_kind_names[] = { "summary",	 "hotspots", "hw-events", "callstacks",
					  "top-down",	 "callers",  "timeline",  "waits",
					  "concurrency", "tasks",    "annotate",  NULL };
const char *const report_format_names[] = { "text", "csv", "json", NULL };

unsigned int report_columns(enum report_kind kind)
{
	if (kind == REPORT_CONCURRENCY)
		return COLUMNS_OF_THREADS;
	if (kind == REPORT_TASKS)
		return COLUMNS_OF_TASKS;
	return kind == REPORT_WAITS ? COLUMNS_OF_WAITS : COLUMNS_OF_SAMPLES;
}

struct error *report_write(struct profile *profile, const struct report_request *request, FILE *out)
{
	switch (request->kind) {
	case REPORT_CALLSTACKS:
	case REPORT_TOP_DOWN:
	case REPORT_CALLERS:
		return stacks_write(profile, request, out);
	case REPORT_TIMELINE:
		return timeline_write(profile, request, out);
	case REPORT_WAITS:
	case REPORT_CONCURRENCY:
		return threading_write(profile, request, out);
	case REPORT_ANNOTATE:
		return annotate_write(profile, request, out);
	case REPORT_TASKS:
		return tasks_write(profile, request, out);
	default:
		return request->baseline ? compare_write(profile, request, out) :
					   flat_write(profile, request, out);
	}
}
