/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The collector's picture of what runs on the machine: processes, their threads, and their address
 * spaces. It is kept up to date from a sampler's sideband records, and is therefore as of the
 * record in hand and not as of now.
 */
#ifndef PROCESS_TASKS_H
#define PROCESS_TASKS_H

#include "process/space.h"

#define TASK_NAME_SIZE 16
#define GIVEN_NAME_SIZE 64

struct process {
	uint32_t pid;
	uint32_t inner_pid;
	uint32_t renamings;
	uint32_t thread_count;
	uint64_t cgroup; /* as the sideband last told */
	uint64_t sampled_cgroup; /* that of its latest sample, or 0 */
	bool is_sampled; /* since its account was last recorded */
	char name[TASK_NAME_SIZE + 1];
};

enum thread_activity {
	THREAD_BLOCKED, /* or not known */
	THREAD_QUEUED,
	THREAD_THROTTLED,
	THREAD_RUNNING,
};

struct thread {
	uint32_t tid;
	uint32_t inner_tid;
	struct process *process;
	struct space *space; /* or NULL */
	uint64_t exit_time; /* or 0 */
	char name[TASK_NAME_SIZE + 1];
	char given_name[GIVEN_NAME_SIZE]; /* through ITT; it counts unless it is empty */

	/* Only where switches are recorded. */
	enum thread_activity activity;
	bool is_listed; /* among those that may be queued */
	uint32_t throttled_on; /* the CPU that ran out of its quota */
	uint64_t silent_since; /* its last switch, or when it is known to have been in sight */
	uint64_t told_cgroup; /* by the sideband */
	uint64_t scan_time; /* of the last round that looked at it */

	/* Its record in the result, which is good while all of these still hold. */
	uint32_t number;
	uint32_t segment; /* a change to the thread sets this to 0 */
	uint32_t process_renamings;
	uint64_t cgroup;
};

static inline const char *thread_name(const struct thread *thread)
{
	return *thread->given_name ? thread->given_name : thread->name;
}

struct tasks {
	struct map threads;
	struct map processes;
	struct map spaces;
	struct modules modules;
	struct module *vdso;
	uint64_t last_version; /* no two states of any spaces share one */
	size_t bulk; /* the mappings of large spaces, as of the last sweep and the forks since */
	bool is_crowded; /* some mappings found no room */
	struct thread *last_thread; /* the recorder's cache; whoever changes a thread clears it */
	bool lists_sampled; /* whoever sets this must empty the next from time to time */
	VECTOR(uint32_t) sampled; /* the pids of processes that have had samples, with repeats */
};

void tasks_init(struct tasks *tasks);
void tasks_deinit(struct tasks *tasks);

/* Takes any sideband record. */
void tasks_apply(struct tasks *tasks, const struct sampdrv_record *record);

/* These make up an empty one, if it has not been heard of. */
NEVER_NULL struct thread *tasks_thread(struct tasks *tasks, uint32_t pid, uint32_t tid);
NEVER_NULL struct space *tasks_space(struct tasks *tasks, uint64_t id, uint64_t time);

/* As space_map() and space_unmap(), and they give the space a new version. */
void tasks_map(struct tasks *tasks, struct space *space, struct mapping mapping);
void tasks_unmap(struct tasks *tasks, struct space *space, uint64_t start, uint64_t end);

/* Asks the kernel which threads have gone, for when their exit records may have been lost. */
void tasks_notice_exits(struct tasks *tasks, uint64_t time);

/* Forgets what ended well before @time. */
void tasks_sweep(struct tasks *tasks, uint64_t time);

#endif
