/* SPDX-License-Identifier: GPL-2.0-only */
/* What a collection is asked to do, and how it reports back. Times are in nanoseconds. */
#ifndef RECORD_PLAN_H
#define RECORD_PLAN_H

#include "base/vector.h"
#include "container/containers.h"
#include "result/format.h"
#include "sampler/sampler.h"

/* What the user will accept. One of the two lists of events may be empty. */
struct sampler_preference {
	enum sampler_kind kind;
	bool runs_long; /* so it is not to have the counters to itself, unless it asks */
	bool is_trial; /* the kind is the self-check's choice, and not the user's */
	struct events hardware;
	struct events clock; /* is used only if the hardware's cannot be */
};

/* What -trigger takes for a spike: CPU use above @share of what is allowed, for @duration. */
struct spike_rule {
	double share; /* 0 for no rule */
	uint64_t duration;
};

struct container_choice {
	enum container_selector selector;
	const char *text;
};

struct collection_plan {
	const char *analysis; /* see struct result_run */
	const char *analysis_code; /* for "{at}" */
	const char *result_pattern;
	struct sampler_preference preference;
	VECTOR(pid_t) pids;
	VECTOR(const char *) process_names;
	VECTOR(struct container_choice) containers;
	char *const *command; /* or NULL */
	bool keeps_arguments; /* in the result; they may hold secrets */
	const char *working_directory; /* the command's, or NULL */
	bool without_children; /* of the pids, the named processes and the command */
	bool whole_system; /* though there are targets */
	uint64_t duration; /* 0 for no limit */
	size_t ring_size; /* 0 for the default */
	bool stacks;
	bool jit_attach;
	enum switch_detail switches;
	size_t table_memory; /* 0 for the default */
	struct cpu_mask cpus;
	bool starts_paused;
	uint64_t resume_after; /* below the duration; 0 for never */
	uint64_t data_limit; /* on the segments' bytes; 0 for none */
	uint64_t window; /* how much time a flight recorder keeps; 0 keeps all */
	struct spike_rule trigger; /* shorter than the window */
	uint32_t max_saved; /* of the trigger's results */
};

struct collection_start {
	const struct result_run *run;
	const char *result;
	bool has_counters_to_itself;
	bool paused_watchdog;
	const struct error *control_error; /* why no command can reach it, or NULL */
};

/* Any of these may be NULL. */
struct collection_observer {
	void (*started)(struct collection_observer *observer, const struct collection_start *start);
	void (*progress)(struct collection_observer *observer, uint64_t elapsed,
			 const struct result_counts *counts, bool paused);
	void (*stopped)(struct collection_observer *observer, const char *reason);
	void (*message)(struct collection_observer *observer, const char *sentence);
	/* Something has failed, and the collection goes on. */
	void (*trouble)(struct collection_observer *observer, const struct error *error);
};

#endif
