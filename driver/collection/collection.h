/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state of a collection, which is one profiling session and belongs to one open file of the
 * device. control/lifecycle.h creates, starts and ends collections. This header is what the
 * samplers and hooks need of one.
 *
 * sampdrv_lock protects the list of collections, their states, and the stages of their CPUs.
 * Interrupts and hooks never take it. Sleeping locks nest in this order:
 *
 *  1. the open file's `configuring`
 *  2. the sideband's hooks_lock
 *  3. the CPU hotplug lock
 *  4. sampdrv_lock
 *  5. perf's locks
 *  6. a task's mmap lock
 *
 * The device's mmap() is called under the last of these, so it takes none of the others. For the
 * same reason, user memory is not touched under any of them, since that can fault.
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
	/* Constant once the collection is on the list, except for the refusal in `config`. */
	const struct sampdrv_owner *owner;
	const struct sampdrv_sampler_ops *sampler;
	struct sampdrv_config config;
	struct sampdrv_event events[SAMPDRV_MAX_EVENTS];
	struct sampdrv_scope scope;
	u32 id;
	u64 creation_time;
	unsigned long mappings_missed_before; /* sampdrv_mappings_missed() at creation */

	/* Changed under sampdrv_lock. The hooks and poll() read `state` without it. */
	struct list_head link;
	enum sampdrv_state state;
	enum sampdrv_ending ending;
	u64 throttling_announced; /* when that was last done, through netlink */
	struct cpumask skipped_cpus;

	wait_queue_head_t readers; /* in poll() */
	struct work_struct throttle_work; /* announces throttling */
	struct work_struct stop_work; /* ends the collection once `overwritten` is set */
	bool overwritten;
	struct sampdrv_cpu *cpus[]; /* each is set once; see sampdrv_collection_cpu() */
};

extern struct mutex sampdrv_lock;

/* Take sampdrv_lock and keep CPU hotplug out, as changing the stage of a CPU requires. */
void sampdrv_lock_with_cpus(void);
void sampdrv_unlock_with_cpus(void);

/* In order of id. Read under sampdrv_lock or RCU. */
extern struct list_head sampdrv_collections;

/*
 * Returns NULL for a CPU that has not been online during the collection. Otherwise the result is
 * valid for as long as the collection. Any context, and no lock.
 */
static inline struct sampdrv_cpu *
sampdrv_collection_cpu(const struct sampdrv_collection *collection, unsigned int number)
{
	/* Pairs with the release in sampdrv_stage_prepare(). */
	return smp_load_acquire(&collection->cpus[number]);
}

/* Records why the configuration is refused, and returns the negative errno that goes with that. */
int sampdrv_refuse(struct sampdrv_collection *collection, enum sampdrv_refusal refusal, u32 detail);

/*
 * Reports that another tool has written to the counters' controls. Ending the collection needs to
 * sleep, so that is left to a work item. Any context but an NMI.
 */
void sampdrv_collection_note_overwritten(struct sampdrv_collection *collection);

#endif
