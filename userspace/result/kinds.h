/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kinds of frame and of track event that a result can hold. Readers go by the two tables here
 * and never by a kind's number, so a new kind needs only its number and its row.
 * docs/internals/extending.md shows how to add one. The numbers are stored, and never change.
 */
#ifndef RESULT_KINDS_H
#define RESULT_KINDS_H

#include <stdbool.h>

/* A frame has the kind of its module, which says what the frame's offset means. */
enum result_module_kind {
	RESULT_MODULE_UNKNOWN = 0, /* no mapping was known; the offset is an address */
	RESULT_MODULE_FILE = 1, /* the offset is in the file, and the content is the ELF file */
	RESULT_MODULE_VDSO = 2, /* likewise */
	RESULT_MODULE_ANONYMOUS =
		3, /* one address space's generated code; the offset is an address */
	RESULT_MODULE_KERNEL = 4, /* see binary/kernel_map.h; the content is its symbols, in zstd */
	RESULT_MODULE_SCRIPT = 5, /* interpreted code; the runtime gives each function a range */
	RESULT_MODULE_KINDS,
};

/* Where frames get their names. Flame graphs and timelines also take their colours from this. */
enum result_naming {
	RESULT_UNNAMED,
	RESULT_NAMED_BY_FILE, /* by the module's stored ELF file */
	RESULT_NAMED_BY_KERNEL, /* by the stored list of the kernel's symbols */
	RESULT_NAMED_BY_RUNTIME, /* by struct result_code */
};

struct result_frame_kind {
	enum result_naming naming;
	bool is_machine_code; /* offsets that lie close together are likely to be one function */
	const char *name; /* of a module that has no path to take one from */
	/* For code that a runtime names: */
	const char
		*name_with_names; /* of such a module, if the runtime has named some of its code */
	const char *prefix; /* a path that has this and ends in ']' is the module's name */
};

// clang-format off
static const struct result_frame_kind result_frame_kinds[RESULT_MODULE_KINDS] = {
	[RESULT_MODULE_UNKNOWN]   = { RESULT_UNNAMED,          true,  "[unknown]" },
	[RESULT_MODULE_FILE]      = { RESULT_NAMED_BY_FILE,    true,  "[file]" },
	[RESULT_MODULE_VDSO]      = { RESULT_NAMED_BY_FILE,    true,  "[vdso]" },
	[RESULT_MODULE_ANONYMOUS] = { RESULT_NAMED_BY_RUNTIME, true,  "[anonymous]", "[jit]", "[jit:" },
	[RESULT_MODULE_KERNEL]    = { RESULT_NAMED_BY_KERNEL,  true,  "[kernel]" },
	[RESULT_MODULE_SCRIPT]    = { RESULT_NAMED_BY_RUNTIME, false, "[script]", "[script]", "[script:" },
};
// clang-format on

static inline enum result_naming result_naming_of(enum result_module_kind kind)
{
	return result_frame_kinds[kind].naming;
}

/* A track event is anything but a sample or a switch that has a place on the timeline. */
enum result_track_kind {
	/* What instrumented programs tell through ITT. */
	RESULT_TRACK_TASK = 0,
	RESULT_TRACK_OVERLAPPED = 1,
	RESULT_TRACK_FRAME = 2,
	RESULT_TRACK_REGION = 3,
	RESULT_TRACK_EVENT = 4,
	RESULT_TRACK_MARKER = 5,
	RESULT_TRACK_COUNTER = 6,
	RESULT_TRACK_PROCESS_PAUSE = 7, /* the process wants no samples */

	RESULT_TRACK_MARK = 8, /* its name is the user's text */
	RESULT_TRACK_PAUSE = 9, /* sampling was paused; pauses may overlap */
	RESULT_TRACK_QUOTA = 10, /* see enum result_quota_argument */
	RESULT_TRACK_KINDS,
};

/* What an event is about. */
enum result_scope {
	RESULT_SCOPE_THREAD,
	RESULT_SCOPE_PROCESS, /* that of the event's thread */
	RESULT_SCOPE_COLLECTION, /* the event has no thread */
};

/* How an event of a thread or process is totalled and drawn. */
enum result_shape {
	RESULT_SHAPE_NESTED, /* a span that lies wholly inside or outside each other of its thread */
	RESULT_SHAPE_SPAN, /* a span that may overlap others */
	RESULT_SHAPE_INSTANT,
	RESULT_SHAPE_COUNTER, /* an instant at which a value changed */
	RESULT_SHAPE_HIDDEN,
};

#define RESULT_MAX_ARGUMENTS 8

struct result_track_description {
	const char *name;
	enum result_scope scope;
	enum result_shape shape;
	const char *arguments[RESULT_MAX_ARGUMENTS]; /* their names, in the order stored */
};

/*
 * What a cgroup's CPU quota did since its previous event. The domain is the cgroup's path, and the
 * name is its container's, if the cgroup is a container's own. All arguments are counts.
 */
enum result_quota_argument {
	RESULT_QUOTA_LIMIT, /* CPU time in each period */
	RESULT_QUOTA_PERIOD,
	RESULT_QUOTA_PERIODS, /* in which anything ran */
	RESULT_QUOTA_THROTTLED_PERIODS,
	RESULT_QUOTA_THROTTLED_TIME, /* summed over CPUs */
	RESULT_QUOTA_ARGUMENTS,
};

// clang-format off
static const struct result_track_description result_track_kinds[RESULT_TRACK_KINDS] = {
	[RESULT_TRACK_TASK]          = { "task",       RESULT_SCOPE_THREAD,     RESULT_SHAPE_NESTED },
	[RESULT_TRACK_OVERLAPPED]    = { "overlapped", RESULT_SCOPE_THREAD,     RESULT_SHAPE_SPAN },
	[RESULT_TRACK_FRAME]         = { "frame",      RESULT_SCOPE_THREAD,     RESULT_SHAPE_SPAN },
	[RESULT_TRACK_REGION]        = { "region",     RESULT_SCOPE_THREAD,     RESULT_SHAPE_SPAN },
	[RESULT_TRACK_EVENT]         = { "event",      RESULT_SCOPE_THREAD,     RESULT_SHAPE_SPAN },
	[RESULT_TRACK_MARKER]        = { "marker",     RESULT_SCOPE_THREAD,     RESULT_SHAPE_INSTANT },
	[RESULT_TRACK_COUNTER]       = { "counter",    RESULT_SCOPE_THREAD,     RESULT_SHAPE_COUNTER },
	[RESULT_TRACK_PROCESS_PAUSE] = { "pause",      RESULT_SCOPE_PROCESS,    RESULT_SHAPE_HIDDEN },
	[RESULT_TRACK_MARK]          = { "mark",       RESULT_SCOPE_COLLECTION, RESULT_SHAPE_INSTANT },
	[RESULT_TRACK_PAUSE]         = { "pause",      RESULT_SCOPE_COLLECTION, RESULT_SHAPE_SPAN },
	[RESULT_TRACK_QUOTA]         = { "quota",      RESULT_SCOPE_COLLECTION, RESULT_SHAPE_INSTANT,
					 { "quota", "period", "periods", "throttled_periods", "throttled_time" } },
};
// clang-format on

#endif
