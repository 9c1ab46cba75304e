/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads what /proc tells of processes and threads. Any of them may end at any moment, which is no
 * error: the functions then return nothing.
 */
#ifndef PROCFS_PROC_H
#define PROCFS_PROC_H

#include "base/clock.h"
#include "base/vector.h"

/* The caller frees those that are returned. */
NAMED_VECTOR(proc_ids, uint32_t);

struct proc_ids proc_processes(void);

/* All threads of the process that has the thread @tid. */
struct proc_ids proc_threads(uint32_t tid);

struct proc_task {
	uint32_t pid;
	uint32_t inner_pid;
	uint32_t inner_tid;
	bool has_memory; /* it is neither a kernel thread nor past its end */
};

bool proc_read_task(uint32_t tid, struct proc_task *task);
void proc_read_name(uint32_t tid, char name[static 16]);

/* Of a process, in bytes. */
struct proc_sizes {
	int statm; /* kept open between updates, or -1; the owner closes it */
	uint64_t total;
	uint64_t data;
	uint64_t code; /* executable and not writable */
	uint64_t file_pages; /* resident */
	bool has_lost_file_pages; /* since the update before */
};

/*
 * Takes no lock of the task's. `code` costs most to read, and is kept unless `total` or `data` has changed.
 * Returns false if the task has no memory; then any other thread may be tried.
 */
bool proc_update_sizes(uint32_t tid, struct proc_sizes *sizes);

/* Where field @number, from 3 on as in proc(5), begins in the text @stat. Either may be NULL. */
const char *proc_stat_field(const char *stat, unsigned int number);

/*
 * Returns how many bytes, from the first on, could be read. It may stall for as long as the task
 * likes, so it is for workers.
 */
size_t proc_read_memory(uint32_t tid, uint64_t address, void *bytes, size_t size);

/* What the time namespace of process @pid, or of this one if that is 0, adds to CLOCK_MONOTONIC. */
int64_t proc_clock_offset(uint32_t pid);

/* Likewise for this process, but it is read only once. */
int64_t proc_own_clock_offset(void);

/* The time on the records' clock, which is CLOCK_MONOTONIC outside any time namespace. */
static inline uint64_t proc_records_now(void)
{
	return clock_now() - proc_own_clock_offset();
}

#endif
