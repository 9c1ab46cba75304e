/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a follower knows of the process that it follows. It is gathered while the follower still has
 * privileges, and stays usable after the process and its container have gone. Any of these
 * functions may block, so the collector must not call them.
 */
#ifndef RUNTIME_JIT_PROCESS_H
#define RUNTIME_JIT_PROCESS_H

#include <sys/types.h>

#include "base/buffer.h"
#include "process/jit_runtime.h"

/* The process to follow, as the collector knows it. Times are on the records' clock. */
struct jit_target {
	uint32_t pid;
	uint32_t tid;
	uint32_t inner_pid;
	enum jit_runtime runtime;
	uint64_t seen_time; /* when it was sampled */
	uint64_t start_time; /* of the collection */
	bool attaches;
	bool is_fork; /* of a process with generated code */
};

struct jit_folder {
	char *path; /* in the process's root */
	int fd; /* O_PATH, or -1 while there is none */
};

struct jit_process {
	struct jit_target target;
	int pidfd; /* these three are -1 if it had gone */
	int proc;
	int root;
	char *root_path; /* as this process sees it */
	VECTOR(struct jit_folder) folders; /* of its files for tools; the first is /tmp */
	uid_t owners[3]; /* users besides root whose files count; the effective one first */
	gid_t group;
	uint64_t start_date; /* nanoseconds since 1970 */
	int64_t clock_offset; /* its CLOCK_MONOTONIC, less the records' clock */
	struct buffer arguments; /* these two are NUL-terminated strings */
	struct buffer environment;
};

/* Returns NULL, or why none of its files can be reached. */
const char *jit_process_init(struct jit_process *process, const struct jit_target *target);

/* Takes on its user, if that is allowed, and gives up every capability. False if they stay. */
bool jit_process_become(const struct jit_process *process);

/* Appends a file of its directory in /proc, and then a NUL that is not counted. */
bool jit_process_read(const struct jit_process *process, const char *name, struct buffer *out);

/* Returns an O_PATH descriptor of what @path, as its maps show it, leads to in its root; or -1. */
int jit_process_look(const struct jit_process *process, const char *path);

/* Returns the folder's descriptor, which stays the folder's; or -1. */
int jit_process_folder(const struct jit_process *process, struct jit_folder *folder);

bool jit_process_has_ended(const struct jit_process *process);

#endif
