// SPDX-License-Identifier: GPL-2.0-only
#include "cli/export_table.h"

#include "viewer/page.h"

extern const struct export_format export_folded, export_flamegraph, export_firefox,
	export_speedscope, export_perf_script, export_perfview, export_chrome_trace;

const struct export_format *const export_table[] = {
	&export_html,	      &export_folded,
	&export_pprof,	      &export_flamegraph,
	&export_firefox,      &export_speedscope,
	&export_perf_script,  &export_perfview,
	&export_chrome_trace, NULL,
};
