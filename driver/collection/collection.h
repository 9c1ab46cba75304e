/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A collection's life: paused, running, ended. Its state, whether each CPU is online and whether
 * the machine is going to sleep together decide each CPU's stage, and nothing else does.
 *
 * Locks nest in this order: the sideband's, CPU hotplug, sampdrv_lock. Perf's locks nest inside
 * sampdrv_lock and outside mmap_lock, so mmap takes none and user memory is not touched under any.
 */
#ifndef SAMPDRV_COLLECTION_H
#define SAMPDRV_COLLECTION_H

#include <linux/cpumask.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "driver/collection/scope.h"
#include "uapi/sampdrv.h"

struct sampdrv_cpu;
struct sampdrv_sampler_ops;

/* Who opened the device. */
struct sampdrv_owner {
	struct pid_namespace *namespace;
	struct pid *process;
	kuid_t user;
	char name[TASK_COMM_LEN];
};

struct sampdrv_collection {
	/* Fixed from creation, but for the refusal. */
	const struct sampdrv_owner *owner;
	const struct sampdrv_sampler_ops *sampler;
	struct sampdrv_config config;
	struct sampdrv_event events[SAMPDRV_MAX_EVENTS];
	struct sampdrv_scope scope;
	u32 id;
	u64 creation_time;
	unsigned long mappings_missed_before;

	/* Changed under sampdrv_lock. */
	struct list_head link;
	enum sampdrv_state state;
	enum sampdrv_ending ending;
	u64 throttling_announced;
	struct cpumask skipped_cpus;

	wait_queue_head_t readers;
	struct work_struct throttle_work;
	struct work_struct stop_work;
	bool overwritten;
	struct sampdrv_cpu *cpus[]; /* each is set once; see sampdrv_collection_cpu() */
};

extern struct mutex sampdrv_lock;

void sampdrv_lock_with_cpus(void);
void sampdrv_unlock_with_cpus(void);

/* In order of id. Read under sampdrv_lock or RCU. */
extern struct list_head sampdrv_collections;

/* Needs no lock. Returns NULL for a CPU that has not been online. */
static inline struct sampdrv_cpu *
sampdrv_collection_cpu(const struct sampdrv_collection *collection, unsigned int number)
{
	/* Pairs with the release in prepare_cpu(). */
	return smp_load_acquire(&collection->cpus[number]);
}

/* Notes why the collection cannot be had, and returns the error that goes with that. */
int sampdrv_refuse(struct sampdrv_collection *collection, enum sampdrv_refusal refusal, u32 detail);

/* From an interrupt: another tool has written to the counters, so the collection is to end. */
void sampdrv_collection_note_overwritten(struct sampdrv_collection *collection);

#endif
