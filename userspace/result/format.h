/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a result holds, and how it is laid out on disk. docs/internals/result-format.md is the
 * specification; the structures here list their fields in the order in which records store them.
 */
#ifndef RESULT_FORMAT_H
#define RESULT_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cursor.h"
#include "result/kinds.h"

#define RESULT_FORMAT_VERSION 2
#define RESULT_VERSION_FILE "version"
#define RESULT_VERSION_PREFIX "runsa result format "
#define RESULT_SEGMENTS_DIRECTORY "segments"
#define RESULT_SEGMENT_NAME "%08u"
#define RESULT_ADDITION_PREFIX "added-"
#define RESULT_ADDITION_NAME RESULT_ADDITION_PREFIX RESULT_SEGMENT_NAME
#define RESULT_FILES_DIRECTORY "files"

#define RESULT_MAX_EVENTS 32
#define RESULT_MAX_CPUS 8192
#define RESULT_MAX_CHUNK_SIZE (16 << 20)

/* A stored file is named by its XXH3-128, as 32 lower-case hexadecimal digits. */
#define RESULT_HASH_LENGTH 32

#define RESULT_CHUNK_MAGIC 0x43415352 /* "RSAC" */

/* One zstd frame of whole records follows. */
struct result_chunk_header {
	uint32_t magic;
	uint32_t packed_size;
	uint64_t checksum; /* XXH3-64 of the frame */
};

enum result_record_type {
	RESULT_RECORD_RUN = 1,
	RESULT_RECORD_THREAD = 2,
	RESULT_RECORD_MODULE = 3,
	RESULT_RECORD_CONTENT = 4,
	RESULT_RECORD_STACK = 5,
	RESULT_RECORD_SAMPLES = 6,
	RESULT_RECORD_COUNTS = 7,
	RESULT_RECORD_SHARE = 8,
	RESULT_RECORD_NOTE = 9,
	RESULT_RECORD_END = 10,
	RESULT_RECORD_CGROUP = 11,
	/* 12, 13 and 15 are those of format1.c. */
	RESULT_RECORD_WINDOW = 14,
	RESULT_RECORD_SWITCHES = 16,
	RESULT_RECORD_LABEL = 17,
	RESULT_RECORD_THREAD_EVENTS = 18,
	RESULT_RECORD_OPEN_EVENTS = 19,
	RESULT_RECORD_CODE = 20,
	RESULT_RECORD_ACCOUNT = 21,
	RESULT_RECORD_COLLECTION_EVENT = 22,
	RESULT_RECORD_SECTIONS = 23,
};

#define RESULT_EVENT_USER (1U << 0)
#define RESULT_EVENT_KERNEL (1U << 1)
#define RESULT_EVENT_PRECISE (1U << 2)

struct result_event {
	const char *name; /* as the user knows it, and unique in the run: its column's title */
	/*
	 * What it measures, whatever its name: "cpu-clock" (in nanoseconds), "cycles", "ref-cycles",
	 * "instructions", "branches", "branch-misses", "cache-references", "cache-misses" or "".
	 */
	const char *role;
	uint64_t period;
	uint32_t flags; /* RESULT_EVENT_* */
};

struct result_run {
	const char *tool_version;
	const char *analysis; /* such as "hotspots"; "custom" for events chosen by name */
	const char *sampler;
	const char *sampler_reason; /* why the better ones were passed over, or "" */
	const char *target; /* in words */
	const char *host;
	const char *kernel;
	const char *processor;
	const char *hypervisor; /* or "" */
	bool emulated; /* the processor, and so its PMU, is software */
	uint32_t cpu_count;
	uint64_t nominal_frequency; /* Hz */
	uint64_t start_time; /* on the samples' clock */
	uint64_t start_date; /* nanoseconds since 1970 */
	size_t event_count;
	struct result_event events[RESULT_MAX_EVENTS];
};

/* A thread as it was when sampled. A change of name or cgroup makes a new one. */
struct result_thread {
	uint32_t pid;
	uint32_t tid;
	uint32_t inner_pid;
	uint32_t inner_tid;
	uint64_t cgroup;
	const char *process_name;
	const char *thread_name;
};

/* The runtime of a cgroup that is no known container's, and not the host's either. */
#define RESULT_RUNTIME_UNKNOWN "cgroup"

/*
 * What is known of the cgroup that threads refer to by @id; a text is "" if unknown. It may come
 * anywhere in the result, and again with more known. Cgroups with one @container_id make one
 * container. One without is the host's, unless its runtime is RESULT_RUNTIME_UNKNOWN.
 */
struct result_cgroup {
	uint64_t id;
	const char *path;
	const char *container_id;
	const char *container_name;
	const char *image;
	const char *pod; /* "namespace/name" */
	const char *runtime;
};

struct result_module {
	uint32_t id; /* the same in every segment */
	enum result_module_kind kind;
	const char *path; /* only a label */
};

/* What became of a module's file. The kernel may have several, if its code changed. */
struct result_content {
	uint32_t module;
	const char *hash; /* names a stored file, or is "" */
	const char *problem; /* why there is none */
	const char *debug_hash; /* names its stored debug file; NULL or "" for none */
	const char *debug_note; /* why a debug file was rejected; NULL or "" for none */
};

#define RESULT_CODE_UNTIMED \
	(1U << 0) /* it is from a perf map, and its time is when that was read */
#define RESULT_CODE_PREDATES (1U << 1) /* if nothing was there before, it may be any age */
#define RESULT_CODE_REUSED (1U << 2) /* the map has given some of its range another name before */

/* It holds until the next line's offset. */
struct result_line {
	uint32_t offset; /* from the code's start */
	uint32_t line; /* or 0 */
	const char *file; /* or "" */
};

/* A piece of generated code, which lasts at each of its addresses until another comes there. */
struct result_code {
	uint64_t start;
	uint64_t size;
	uint32_t module;
	uint64_t number; /* in its module, in order of arrival; a repeat has the same */
	uint64_t time; /* by when it was there */
	uint64_t doubt; /* how much earlier it may have come */
	uint32_t flags; /* RESULT_CODE_* */
	const char *name; /* "" if there is no code any more */
	size_t line_count;
	const struct result_line *lines; /* by offset */
};

/* The module's kind says what the offset is: see kinds.h. */
struct result_frame {
	uint64_t module;
	uint64_t offset;
};

/* In the kernel's module, the offset of a frame that stands for any that are missing. */
#define RESULT_KERNEL_GAP ((UINT64_C(1) << 62) - 1)

enum result_stack_end {
	RESULT_STACK_LEAF_ONLY = 0, /* no callers were asked for, or the event is precise */
	RESULT_STACK_WHOLE = 1,
	RESULT_STACK_TOO_DEEP = 2,
	RESULT_STACK_NO_RULE = 3, /* the code has neither unwind data nor a frame pointer */
	RESULT_STACK_UNREADABLE = 4, /* the stack's memory was absent */
	RESULT_STACK_BAD_FRAME = 5, /* a rule led down the stack, or to no code */
	RESULT_STACK_SHORT_COPY = 6, /* the copy ended first, or there was no room for one */
	RESULT_STACK_NO_TABLE = 7, /* a file's unwind data could not be had in time */
	RESULT_STACK_IN_KERNEL = 8, /* kernel frames or the user's registers are missing */
	RESULT_STACK_32_BIT = 9,
	RESULT_STACK_OTHER_STACK = 10, /* the callers were on a stack that was not copied */
};

#define RESULT_NO_CALLERS UINT32_MAX

/*
 * Some frames, from the leaf, and then those of an earlier stack, so that stacks share their outer
 * parts. A caller's offset lies inside its call instruction.
 */
struct result_stack {
	uint32_t callers; /* that stack's number, or RESULT_NO_CALLERS; stored plus 1, in 32 bits */
	enum result_stack_end end; /* counts only without callers */
	size_t depth; /* at least 1 */
	const struct result_frame *frames;
};

struct result_sample {
	uint64_t time;
	uint64_t weight;
	uint32_t thread;
	uint32_t stack;
	uint32_t cpu;
	uint32_t event;
	struct cursor sections; /* see sections.h; empty in most samples */
};

enum result_switch_kind {
	RESULT_SWITCH_IN = 0,
	RESULT_SWITCH_OUT = 1,
	RESULT_SWITCH_WAKING = 2,
	RESULT_SWITCH_THROTTLED = 3, /* it could run, but from now on waits for its CPU quota */
	RESULT_SWITCH_STACK =
		4, /* that of its OUT or ASLEEP at that time; it alone may come late */
	RESULT_SWITCH_GAP = 5, /* some were lost before this; it has no thread */
	RESULT_SWITCH_RELEASED = 6, /* it has quota again, and from now on waits for a CPU */
	RESULT_SWITCH_ASLEEP = 7, /* it is in a wait whose OUT may be missing */
};

enum result_wait_cause {
	RESULT_WAIT_NONE = 0, /* the thread has ended, or is followed no further */
	RESULT_WAIT_RUN_QUEUE = 1,
	RESULT_WAIT_QUOTA = 2,
	RESULT_WAIT_FUTEX = 3, /* the object is its address, or 0 */
	RESULT_WAIT_IO =
		4, /* a pipe, a socket or a poll; the object is the descriptor plus 1, or 0 */
	RESULT_WAIT_DISK = 5,
	RESULT_WAIT_SLEEP = 6,
	RESULT_WAIT_CHILD = 7,
	RESULT_WAIT_STOPPED = 8,
	RESULT_WAIT_KERNEL = 9, /* for one of the kernel's own locks, or the like */
	RESULT_WAIT_OTHER = 10, /* or not known */
};

#define RESULT_NO_STACK UINT32_MAX
#define RESULT_LATE_STACK (UINT32_MAX - 1)
#define RESULT_WAKER_UNKNOWN UINT32_MAX
#define RESULT_WAKER_INTERRUPT (UINT32_MAX - 1)

#define RESULT_SWITCH_KINDS 8 /* that the coding has room for */
#define RESULT_SWITCH_BIAS \
	2U /* added to a stack or a waker, in 32 bits, to make those four short */

/* Something that the scheduler did with a thread. These are stored in order of time. */
struct result_switch {
	uint64_t time;
	enum result_switch_kind kind;
	uint32_t thread;
	enum result_wait_cause cause; /* these two in OUT and ASLEEP */
	uint64_t object;
	uint32_t stack; /* in those and STACK; or RESULT_NO_STACK or RESULT_LATE_STACK */
	uint32_t waker; /* WAKING: a thread's number, or RESULT_WAKER_* */
	uint64_t age; /* ASLEEP: for how long, at least */
};

static inline bool result_switch_has_cause(enum result_switch_kind kind)
{
	return kind == RESULT_SWITCH_OUT || kind == RESULT_SWITCH_ASLEEP;
}

/* What track events are called. */
struct result_label {
	uint32_t kind; /* enum result_track_kind, or any other number */
	const char *domain;
	const char *name;
};

enum result_argument_type {
	RESULT_ARGUMENT_COUNT = 0,
	RESULT_ARGUMENT_REAL = 1,
	RESULT_ARGUMENT_TEXT = 2,
	RESULT_ARGUMENT_TYPES,
};

struct result_argument {
	enum result_argument_type type;
	union {
		uint64_t count;
		double real;
		const char *text;
	};
};

#define RESULT_TRACK_CUT_BEGIN (1U << 0) /* it began earlier */
#define RESULT_TRACK_CUT_END (1U << 1) /* it ended later, or never */
#define RESULT_TRACK_OPEN (1U << 2) /* it counts only if no later record tells of it */
#define RESULT_TRACK_VALUED (1U << 3)
#define RESULT_TRACK_HAS_ARGUMENTS (1U << 4) /* only as stored */

/*
 * A span or an instant on the timeline. Two are the same event if they agree in process, inner
 * thread id, begin and place. One of the whole collection has no @thread and no @label number.
 */
struct result_track_event {
	uint64_t begin;
	uint64_t end; /* stored as a length */
	uint32_t thread;
	uint32_t label;
	uint32_t flags; /* RESULT_TRACK_* */
	uint32_t
		place; /* of a nested span, how many are around it; otherwise it tells open ones apart */
	double value; /* of a counter, if it is VALUED */
	size_t argument_count; /* up to RESULT_MAX_ARGUMENTS */
	const struct result_argument *arguments; /* its kind has their names */
};

/* Totals since the start, over all CPUs. The last valid record counts. */
struct result_counts {
	uint64_t time;
	uint64_t taken;
	uint64_t stored;
	uint64_t lost;
	uint64_t filtered;
	uint64_t throttled;
	uint64_t sideband_lost;
	uint64_t
		frequency; /* cycles for each second of CPU time, where there are no accounts; or 0 */
};

/*
 * Opens each segment of a flight recorder, any of which may come to be the first. The result then
 * starts at the time of @before, and leaves out what those counts count.
 */
struct result_window {
	uint64_t length; /* that was asked for */
	uint64_t date; /* nanoseconds since 1970 */
	struct result_counts before; /* stored without the frequency */
};

enum result_account_kind {
	RESULT_ACCOUNT_CPU = 0, /* the time in which one CPU counted its cycles */
	RESULT_ACCOUNT_PROCESS = 1,
	RESULT_ACCOUNT_TARGETS = 2, /* all of them together; it follows their processes' records */
	RESULT_ACCOUNT_KINDS,
};

#define RESULT_ACCOUNT_COARSE (1U << 0) /* the kernel tells it in steps of 10 ms */
#define RESULT_ACCOUNT_PARTIAL (1U << 1) /* the sampler may have missed some of it */

#define RESULT_NO_THREAD UINT32_MAX

/* The CPU time that the kernel charged to something, after @begin and up to @end. */
struct result_account {
	uint32_t kind; /* enum result_account_kind, or any other number */
	uint32_t event; /* which measures time; the account is of the modes that it counts */
	uint32_t id; /* the CPU's number, or the pid */
	uint32_t thread; /* that time without samples is shown under; stored plus 1, in 32 bits */
	uint32_t flags; /* RESULT_ACCOUNT_* */
	uint64_t begin;
	uint64_t end; /* stored as a length */
	uint64_t time;
	uint64_t cycles; /* of a CPU */
	uint64_t forbidden_time; /* of a process: in kernel mode, where that may not be sampled */
};

/* An event that took turns on a CPU's counters. Its weights there scale by enabled / counting. */
struct result_share {
	uint32_t cpu;
	uint32_t event;
	uint64_t enabled_time;
	uint64_t counting_time;
};

#endif
