/* SPDX-License-Identifier: GPL-2.0-only */
/* One collection, from choosing a sampler to a whole result. Every way of stopping takes one path. */
#ifndef SESSION_COLLECTION_H
#define SESSION_COLLECTION_H

#include "base/vector.h"
#include "container/containers.h"
#include "flight/spike.h"
#include "result/format.h"
#include "session/choice.h"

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
			 const struct result_books *books, bool paused);
	void (*stopped)(struct collection_observer *observer, const char *reason);
	void (*message)(struct collection_observer *observer, const char *sentence);
	/* Something has failed, and the collection goes on. */
	void (*trouble)(struct collection_observer *observer, const struct error *error);
};

struct collection_outcome {
	char *result; /* to be freed; NULL if none was made. After an error it has what was saved. */
	int command_status; /* from waitpid(), or -1 */
};

/*
 * Collects until the duration has passed, the targets have ended, the data limit is reached, or a
 * command, SIGINT, SIGTERM, SIGHUP or SIGQUIT comes. A container never counts as ended, since it may
 * start again. A command is ended only by the duration, a stop command or one of those signals;
 * after any other stop, this waits for it. Those signals are blocked meanwhile, as are SIGPIPE and SIGXFSZ.
 */
MUST_CHECK struct error *collection_run(const struct collection_plan *plan,
					struct collection_observer *observer,
					struct collection_outcome *outcome);

#endif
