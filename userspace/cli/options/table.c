// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options/table.h"

#define COLLECT (1U << ACTION_COLLECT)
#define COMMAND (1U << ACTION_COMMAND)
#define REPORT (1U << ACTION_REPORT)
#define EXPORT (1U << ACTION_EXPORT)
#define SERVE (1U << ACTION_SERVE)
#define TOP (1U << ACTION_TOP)
#define FINALIZE (1U << ACTION_FINALIZE)
#define STATUS (1U << ACTION_STATUS)
#define FETCH (1U << ACTION_FETCH)
#define REMOTE \
	(COLLECT | COMMAND | FETCH | STATUS | 1U << ACTION_LIST_EVENTS | 1U << ACTION_SELF_CHECK)

// clang-format off
const struct option_entry option_table[OPTION_COUNT] = {
	[OPTION_COLLECT] = { { "collect", "c" }, "TYPE", COLLECT, OPTION_SELECTS,
		"hotspots, advanced-hotspots, locksandwaits, concurrency or threading", "Collecting" },
	[OPTION_COLLECT_WITH] = { { "collect-with" }, "runsa", COLLECT, OPTION_SELECTS,
		"collect the events in -knob event-config" },
	[OPTION_EVENTS] = { { "e", "event" }, "EVENTS", COLLECT | SERVE | TOP, OPTION_REPEATS,
		"events to sample, such as cycles:u:sa=200003,instructions" },
	[OPTION_KNOB] = { { "knob", "k" }, "NAME=VALUE", COLLECT | SERVE | TOP, OPTION_REPEATS,
		"event-config=EVENTS, sampling-interval=MS, sampling-mode=hw|sw" },
	[OPTION_FREQUENCY] = { { "F" }, "HZ", COLLECT | SERVE | TOP, 0,
		"samples a second on each busy CPU, 1 to 100000; default 1000" },
	[OPTION_PID] = { { "pid", "target-pid", "p" }, "PID...", COLLECT | TOP, OPTION_REPEATS,
		"attach to processes, with all their descendants" },
	[OPTION_PROCESS] = { { "target-process" }, "NAME", COLLECT | TOP, OPTION_REPEATS,
		"attach to every process of that name" },
	[OPTION_NO_FOLLOW_CHILD] = { { "no-follow-child" }, NULL, COLLECT | TOP, 0,
		"sample only the processes named, and none of their descendants" },
	[OPTION_CONTAINER] = { { "container" }, "NAME|ID", COLLECT | TOP, OPTION_REPEATS,
		"sample all that runs in a container, across its restarts" },
	[OPTION_POD] = { { "pod" }, "NAMESPACE/NAME", COLLECT | TOP, OPTION_REPEATS,
		"sample a Kubernetes pod" },
	[OPTION_CGROUP] = { { "cgroup" }, "PATH", COLLECT | TOP, OPTION_REPEATS,
		"sample a cgroup and those below it" },
	[OPTION_ANALYZE_SYSTEM] = { { "analyze-system", "a" }, NULL, COLLECT, 0,
		"sample every process, though a command or a target is given" },
	[OPTION_DURATION] = { { "duration", "d" }, "TIME", COLLECT | TOP, 0,
		"seconds, or as 500ms, 5m or 2h; default unlimited" },
	[OPTION_RESULT] = { { "result-dir", "r" }, "DIR", COLLECT | COMMAND | REPORT | EXPORT | FINALIZE | FETCH | SERVE | TOP, OPTION_REPEATS,
		"the result; default r@@@{at} to write, the latest such to read" },
	[OPTION_SAMPLER] = { { "sampler" }, "NAME", COLLECT | SERVE | TOP, 0,
		"auto (the default), pmu, shared, timer or driverless" },
	[OPTION_STACKS] = { { "g" }, NULL, COLLECT | TOP, 0,
		"record call stacks, as is the default" },
	[OPTION_NO_STACKS] = { { "no-stacks" }, NULL, COLLECT | SERVE | TOP, 0,
		"record only where each sample fell, and no callers" },
	[OPTION_JIT_ATTACH] = { { "jit-attach" }, NULL, COLLECT | TOP | SERVE, 0,
		"ask running JVMs and .NET processes to name their code" },
	[OPTION_BUFFER_SIZE] = { { "buffer-size" }, "KB", COLLECT | TOP, 0,
		"the size of each CPU's sample ring, 16 to 262144" },
	[OPTION_FINALIZATION_MODE] = { { "finalization-mode" }, "MODE", COLLECT, 0,
		"none collects only, and leaves naming to the reports" },
	[OPTION_APP_WORKING_DIR] = { { "app-working-dir" }, "DIR", COLLECT, 0,
		"where the command runs" },
	[OPTION_KEEP_ARGUMENTS] = { { "keep-arguments" }, NULL, COLLECT, 0,
		"store the command's arguments, and not only its name" },
	[OPTION_RETURN_APP_EXITCODE] = { { "return-app-exitcode" }, NULL, COLLECT, 0,
		"exit with the command's status" },
	[OPTION_NO_SUMMARY] = { { "no-summary" }, NULL, COLLECT | FETCH, 0,
		"print no summary at the end" },
	[OPTION_QUIET] = { { "quiet", "q" }, NULL, COLLECT | COMMAND | FETCH | REPORT | EXPORT | FINALIZE | SERVE, 0,
		"print no progress and no messages but errors and warnings" },
	[OPTION_TOP] = { { "top" }, NULL, TOP, OPTION_SELECTS,
		"show the hotspots of the last seconds, live" },

	[OPTION_COMMAND] = { { "command", "C" }, "NAME", COMMAND, OPTION_SELECTS,
		"stop, detach, pause, resume, mark [TEXT], status or dump", "Controlling a collection" },
	[OPTION_START_PAUSED] = { { "start-paused" }, NULL, COLLECT, 0,
		"take no samples until -command resume" },
	[OPTION_RESUME_AFTER] = { { "resume-after" }, "TIME", COLLECT, 0,
		"start paused, and resume after that many seconds" },
	[OPTION_DATA_LIMIT] = { { "data-limit" }, "MB", COLLECT | SERVE, 0,
		"stop sampling when the samples take that much; default 1000, 0 for none" },
	[OPTION_CPU_MASK] = { { "cpu-mask" }, "LIST", COLLECT | TOP, 0,
		"sample only those CPUs, such as 2-8,10" },
	[OPTION_RING_BUFFER] = { { "ring-buffer" }, "TIME", COLLECT | TOP, 0,
		"keep only the last seconds, which -command dump saves" },
	[OPTION_TRIGGER] = { { "trigger" }, "'cpu>90%:10s'", COLLECT, 0,
		"save them when the target stays above that share of its quota" },
	[OPTION_MAX_SAVED] = { { "max-saved" }, "N", COLLECT, 0,
		"how many of the trigger's latest results are kept; default 10" },

	[OPTION_TARGET_SYSTEM] = { { "target-system" }, "ssh:USER@HOST", REMOTE, 0,
		"collect there, with the result here; :PORT may follow", "Another machine" },
	[OPTION_TARGET_INSTALL_DIR] = { { "target-install-dir" }, "DIR", REMOTE, 0,
		"where runsa goes there; default ~/.runsa" },
	[OPTION_TARGET_TIMEOUT] = { { "target-timeout" }, "TIME", REMOTE, 0,
		"how long the link may be silent; default 30 seconds" },
	[OPTION_FETCH] = { { "fetch" }, "ID", FETCH, OPTION_SELECTS,
		"bring back a result that a dropped link left there" },
	[OPTION_TARGET_AGENT] = { { "target-agent" }, "DIR", 1U << ACTION_AGENT, OPTION_SELECTS,
		"what -target-system starts there; not for use by hand" },

	[OPTION_REPORT] = { { "report", "R" }, "KIND", REPORT, OPTION_SELECTS,
		"summary, hotspots, top-down, callers, annotate, waits, tasks and more", "Looking at a result" },
	[OPTION_EXPORT] = { { "export" }, "FORMAT", EXPORT, OPTION_SELECTS,
		"html, flamegraph, pprof, firefox, speedscope, folded and more" },
	[OPTION_FORMAT] = { { "format" }, "FORMAT", COMMAND | REPORT | STATUS, 0,
		"text (the default), csv or json" },
	[OPTION_GROUP_BY] = { { "group-by" }, "A,B", REPORT, OPTION_REPEATS,
		"container, process, thread, module, function, source-line, task and more" },
	[OPTION_FILTER] = { { "filter" }, "COLUMN=VALUE", REPORT | EXPORT | TOP, OPTION_REPEATS,
		"keep those samples; with != leave them out" },
	[OPTION_TIME_FILTER] = { { "time-filter" }, "BEGIN:END", REPORT | EXPORT, 0,
		"keep that range, in seconds from the start; either may be left out" },
	[OPTION_COMPARE_BY] = { { "compare-by" }, "MEASURE", REPORT | EXPORT, 0,
		"what ranks a comparison of two results: time (the default) or share" },
	[OPTION_INTERVAL] = { { "interval" }, "TIME", REPORT | TOP, 0,
		"the length of the timeline's intervals, or between -top's updates" },
	[OPTION_WAITS] = { { "waits" }, NULL, EXPORT, 0,
		"export where threads waited, in nanoseconds" },
	[OPTION_LIMIT] = { { "limit" }, "N", REPORT, 0,
		"show the first N rows; 0 is all" },
	[OPTION_REPORT_WIDTH] = { { "report-width" }, "N", REPORT, 0,
		"fit text to N columns; default the terminal's, 0 for any" },
	[OPTION_CSV_DELIMITER] = { { "csv-delimiter" }, "TEXT", REPORT, 0,
		"comma (the default), semicolon, tab or a character" },
	[OPTION_SOURCE_SEARCH_DIR] = { { "source-search-dir" }, "DIR", REPORT | EXPORT | SERVE, OPTION_REPEATS,
		"a folder whose source files may be shown" },
	[OPTION_OUTPUT] = { { "o", "report-output" }, "FILE", REPORT | EXPORT, 0,
		"where to write; - is standard output" },
	[OPTION_FINALIZE] = { { "finalize" }, NULL, FINALIZE, OPTION_SELECTS,
		"look for debug files, and add them to the result" },
	[OPTION_SEARCH_DIR] = { { "search-dir" }, "DIR", FINALIZE, OPTION_REPEATS,
		"where else -finalize looks" },

	[OPTION_SERVE] = { { "serve" }, "[DIR]", SERVE, OPTION_SELECTS | OPTION_VALUE_OPTIONAL,
		"show a folder's results in a browser, and collect on request", "Serving" },
	[OPTION_PORT] = { { "port", "web-port" }, "N", SERVE, 0,
		"the port on 127.0.0.1; by default any that is free" },
	[OPTION_TOKEN_FILE] = { { "token-file" }, "FILE", SERVE, 0,
		"the token that requests must have; by default a random one" },

	[OPTION_LIST_EVENTS] = { { "list-events" }, "[PATTERN]", 1U << ACTION_LIST_EVENTS,
		OPTION_SELECTS | OPTION_VALUE_OPTIONAL,
		"show the events that this processor can count", "This machine" },
	[OPTION_STATUS] = { { "status" }, NULL, STATUS, OPTION_SELECTS,
		"list the driver's collections, with their owners and sample counts" },
	[OPTION_FOLLOW] = { { "follow" }, NULL, STATUS, OPTION_SELECTS,
		"then go on to report each start, stop and throttling" },
	[OPTION_STOP] = { { "stop-collection" }, "ID", STATUS, OPTION_SELECTS,
		"end a collection; its owner keeps the result" },
	[OPTION_SELF_CHECK] = { { "self-check" }, NULL, 1U << ACTION_SELF_CHECK, OPTION_SELECTS,
		"test this machine and each sampler, and say what to fix" },
	[OPTION_HELP] = { { "help", "h" }, NULL, 1U << ACTION_HELP, OPTION_SELECTS,
		"show this" },
	[OPTION_VERSION] = { { "version", "V" }, NULL, 1U << ACTION_VERSION, OPTION_SELECTS,
		"show the version" },
};

const char *const absent_options[] = {
	"allow-multiple-runs", "archive", "call-graph", "call-stack-mode", "column",
	"cumulative-threshold-percent", "custom-collector",
	"discard-raw-data", "follow-child", "import", "inline-mode", "loop-mode",
	"mrte-mode", "report-knob",
	"show-as", "sort-asc", "sort-desc", "source-object",
	"strategy", "target-duration-type",
	"target-tmp-dir", "trace-mpi",
	"user-data-dir", "verbose", NULL,
};
// clang-format on

static void print_option(FILE *out, const struct option_entry *entry)
{
	enum {
		HELP_COLUMN = 34
	};
	int width = fprintf(out, " ");

	for (size_t i = 0; i < OPTION_MAX_NAMES && entry->names[i]; i++)
		width += fprintf(out, "%s -%s", i ? "," : "", entry->names[i]);
	if (entry->value)
		width += fprintf(out, " %s", entry->value);
	fprintf(out, "%*s%s\n", MAX(HELP_COLUMN - width, 2), "", entry->help);
}

void options_print_help(FILE *out)
{
	fputs("runsa profiles a command, running processes or the whole system.\n\n"
	      "  runsa -- ./app --its-args\n"
	      "  runsa -e cycles -pid 1234\n"
	      "  runsa -collect advanced-hotspots -duration 5\n"
	      "  runsa -top\n"
	      "  runsa -report hotspots -group-by process,module -format csv\n",
	      out);
	for (size_t i = 0; i < OPTION_COUNT; i++) {
		if (option_table[i].heading)
			fprintf(out, "\n%s:\n", option_table[i].heading);
		print_option(out, &option_table[i]);
	}
	fputs("\nOptions take one dash or two, and may be shortened. 'man runsa' has the rest.\n",
	      out);
}
