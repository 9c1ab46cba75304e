/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Samples that cannot be written yet, because they wait for an unwind table or for a copy of text
 * to be verified. Each keeps its copy of the stack and a snapshot of its mappings. A stack may hold
 * secrets, so the memory comes from secret_alloc().
 */
#ifndef RECORD_BACKLOG_H
#define RECORD_BACKLOG_H

#include "process/tasks.h"

#define BACKLOG_CAPACITY (64 << 20)

/* A large file's table takes long, and its samples must leave this much room for those of others. */
#define BACKLOG_RESERVE (16 << 20)

/* A thread as it was when sampled, and its record in the result. */
struct sampled_thread {
	uint32_t segment;
	uint32_t number;
	uint32_t inner_pid;
	uint32_t inner_tid;
	char process_name[TASK_NAME_SIZE + 1];
	char name[GIVEN_NAME_SIZE];
};

struct waiting_sample {
	struct module *awaited; /* the space has it mapped */
	struct space *space; /* a snapshot */
	size_t snapshot_size; /* if it was made for this sample */
	struct sampled_thread thread;
	uint32_t cpu;
	struct sampdrv_sample sample; /* with all that follows it */
};

/* A zeroed backlog is empty. */
struct backlog {
	uint8_t *bytes;
	size_t used;
	size_t snapshots_size; /* which counts against the capacity too */
};

/* Returns the module that the sample is to wait for next, or NULL if it is done with. */
typedef struct module *backlog_visitor(void *context, struct waiting_sample *waiting);

/* Returns the entry, whose thread and CPU are left to the caller; or NULL if there is no room. */
struct waiting_sample *backlog_add(struct backlog *backlog, const struct sampdrv_sample *sample,
				   struct space *space, struct module *awaited);

/* Visits the samples whose module is no longer being compiled, oldest first. */
void backlog_resume(struct backlog *backlog, backlog_visitor *visit, void *context);
void backlog_deinit(struct backlog *backlog);

#endif
