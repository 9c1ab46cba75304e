// SPDX-License-Identifier: GPL-2.0-only
#include "driver/control/lifecycle.h"

#include <linux/nospec.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "driver/collection/cpu.h"
#include "driver/control/netlink.h"
#include "driver/control/stage.h"
#include "driver/pmu/pmu.h"
#include "driver/sampler/shared.h"
#include "driver/sampler/timer.h"
#include "driver/tracking/mappings.h"
#include "driver/tracking/sideband.h"
#include "driver/tracking/switches.h"

/* Under sampdrv_lock. */
static unsigned int collection_count;
static u32 last_id;

static const struct sampdrv_sampler_ops *const samplers[] = {
	[SAMPDRV_SAMPLER_PMU] = &sampdrv_pmu_sampler,
	[SAMPDRV_SAMPLER_SHARED] = &sampdrv_shared_sampler,
	[SAMPDRV_SAMPLER_TIMER] = &sampdrv_timer_sampler,
};

static void release_hardware(struct sampdrv_collection *collection)
{
	WRITE_ONCE(collection->state, SAMPDRV_STATE_ENDED);
	sampdrv_stage_update_online(collection);
	if (collection->sampler->close)
		collection->sampler->close(collection);
}

int sampdrv_collection_end(struct sampdrv_collection *collection, enum sampdrv_ending ending)
{
	if (collection->state == SAMPDRV_STATE_ENDED)
		return -EALREADY;
	release_hardware(collection);
	/*
	 * Overwritten controls may have been found only just now, in stopping the counters. The
	 * work item that would report it will find the collection ended, so it is reported here.
	 */
	collection->ending = READ_ONCE(collection->overwritten) ? SAMPDRV_ENDING_OVERWRITTEN :
								  ending;
	wake_up_all(&collection->readers);
	sampdrv_netlink_announce(collection, SAMPDRV_CMD_STOPPED);
	return 0;
}

static int take_hardware(struct sampdrv_collection *collection)
{
	const struct sampdrv_sampler_ops *sampler = collection->sampler;
	int error = sampler->open ? sampler->open(collection) : 0;

	if (error)
		return error;
	error = sampdrv_stage_update_online(collection);
	if (!error && sampler->self_test)
		/* Any online CPU will do, so it does not matter if this task migrates. */
		error = sampler->self_test(collection->cpus[raw_smp_processor_id()]);
	if (error)
		release_hardware(collection);
	return error;
}

/* If it is one of our own collections that has the counters, the refusal names its owner. */
static void blame_other_collection(struct sampdrv_collection *collection)
{
	struct sampdrv_collection *other;

	list_for_each_entry(other, &sampdrv_collections, link) {
		if (other->state == SAMPDRV_STATE_ENDED || other->sampler == &sampdrv_timer_sampler)
			continue;
		if (other->sampler == &sampdrv_pmu_sampler ||
		    collection->sampler == &sampdrv_pmu_sampler)
			sampdrv_refuse(collection, SAMPDRV_REFUSAL_COLLECTION,
				       pid_nr_ns(other->owner->process,
						 collection->scope.namespace));
	}
}

static int activate(struct sampdrv_collection *collection)
{
	int error;

	if (sampdrv_suspended)
		return -EAGAIN;
	if (collection_count == SAMPDRV_MAX_COLLECTIONS)
		return sampdrv_refuse(collection, SAMPDRV_REFUSAL_TOO_MANY, 0);

	error = take_hardware(collection);
	if (collection->config.refusal == SAMPDRV_REFUSAL_RESERVED)
		blame_other_collection(collection);
	if (error)
		return error;

	collection->id = ++last_id;
	collection_count++;
	/* From here on the sideband's hooks see the collection: see report(). */
	list_add_tail_rcu(&collection->link, &sampdrv_collections);
	sampdrv_netlink_announce(collection, SAMPDRV_CMD_STARTED);
	return 0;
}

static int attach_hooks(struct sampdrv_collection *collection)
{
	int error = sampdrv_sideband_get();

	if (error)
		return error;
	error = sampdrv_switches_attach(collection);
	if (error)
		sampdrv_sideband_put();
	return error;
}

static void detach_hooks(struct sampdrv_collection *collection)
{
	sampdrv_switches_detach(collection);
	sampdrv_sideband_put();
}

static int begin(struct sampdrv_collection *collection)
{
	unsigned int number;
	int error;

	if (security_locked_down(LOCKDOWN_PERF) || security_locked_down(LOCKDOWN_KPROBES))
		return sampdrv_refuse(collection, SAMPDRV_REFUSAL_LOCKDOWN, 0);
	error = sampdrv_scope_init(&collection->scope, collection->owner->namespace,
				   &collection->config);
	/*
	 * Large rings take long to allocate, so that is done before taking the locks. Nothing else
	 * can see the collection yet. If a CPU comes online meanwhile, activate() gives it its
	 * rings.
	 */
	for_each_online_cpu(number)
		error = error ?: sampdrv_stage_prepare(collection, number);
	if (error)
		return error;
	error = attach_hooks(collection);
	if (error)
		return error == -ENOMEM ? error :
					  sampdrv_refuse(collection, SAMPDRV_REFUSAL_HOOKS, -error);
	collection->mappings_missed_before = sampdrv_mappings_missed();

	sampdrv_lock_with_cpus();
	error = activate(collection);
	sampdrv_unlock_with_cpus();
	if (error)
		detach_hooks(collection);
	return error;
}

static void announce_throttling(struct work_struct *work)
{
	struct sampdrv_collection *collection = container_of(work, typeof(*collection),
							     throttle_work);
	u64 now = ktime_get_ns();

	mutex_lock(&sampdrv_lock);
	if (collection->state != SAMPDRV_STATE_ENDED &&
	    now - collection->throttling_announced >= NSEC_PER_SEC) {
		collection->throttling_announced = now;
		sampdrv_netlink_announce(collection, SAMPDRV_CMD_THROTTLED);
	}
	mutex_unlock(&sampdrv_lock);
}

static void stop_overwritten(struct work_struct *work)
{
	sampdrv_collection_stop(container_of(work, struct sampdrv_collection, stop_work),
				SAMPDRV_ENDING_OVERWRITTEN);
}

static void free_collection(struct sampdrv_collection *collection)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		if (collection->cpus[number])
			sampdrv_cpu_destroy(collection->cpus[number]);
	}
	/*
	 * The order matters. A CPU's irq_work can queue throttle_work until sampdrv_cpu_destroy()
	 * has waited for it, so cancelling any earlier could leave the work to run on freed memory.
	 * Work that runs in between finds the collection ended, and does not touch its CPUs.
	 */
	cancel_work_sync(&collection->throttle_work);
	cancel_work_sync(&collection->stop_work);
	sampdrv_scope_deinit(&collection->scope);
	kvfree(collection);
}

struct sampdrv_collection *sampdrv_collection_create(const struct sampdrv_owner *owner,
						     struct sampdrv_config *config,
						     const struct sampdrv_event *events)
{
	struct sampdrv_collection *collection;
	int error;

	collection = kvzalloc(struct_size(collection, cpus, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (!collection)
		return ERR_PTR(-ENOMEM);
	collection->owner = owner;
	collection->sampler = samplers[config->sampler];
	collection->config = *config;
	memcpy(collection->events, events, config->event_count * sizeof(*events));
	collection->creation_time = ktime_get_ns();
	collection->state = SAMPDRV_STATE_PAUSED;
	init_waitqueue_head(&collection->readers);
	INIT_WORK(&collection->throttle_work, announce_throttling);
	INIT_WORK(&collection->stop_work, stop_overwritten);

	error = begin(collection);
	if (!error)
		return collection;
	if (error == -ENOMEM)
		sampdrv_refuse(collection, SAMPDRV_REFUSAL_MEMORY, 0);
	*config = collection->config;
	free_collection(collection);
	return ERR_PTR(error);
}

void sampdrv_collection_destroy(struct sampdrv_collection *collection)
{
	sampdrv_lock_with_cpus();
	sampdrv_collection_end(collection, SAMPDRV_ENDING_OWNER);
	list_del_rcu(&collection->link);
	collection_count--;
	sampdrv_unlock_with_cpus();

	detach_hooks(collection);
	/*
	 * The sideband's hooks stay attached if there is another collection, and one of them may
	 * have found this one on the list before it was removed. It holds rcu_read_lock() until it
	 * has written its record, so the rings must outlast a grace period. The samplers and the
	 * scheduler's hooks need none: they had finished by the time they were stopped and
	 * detached.
	 */
	synchronize_rcu();
	free_collection(collection);
}

int sampdrv_collection_set_running(struct sampdrv_collection *collection, bool running)
{
	int error = -EALREADY;

	sampdrv_lock_with_cpus();
	if (collection->state != SAMPDRV_STATE_ENDED) {
		WRITE_ONCE(collection->state,
			   running ? SAMPDRV_STATE_RUNNING : SAMPDRV_STATE_PAUSED);
		error = sampdrv_stage_update_online(collection);
	}
	sampdrv_unlock_with_cpus();
	return error;
}

int sampdrv_collection_skip_cpu(struct sampdrv_collection *collection, unsigned long number)
{
	int error = -EALREADY;

	/* A wake-up is recorded on the waker's CPU, so skipping any CPU would lose some. */
	if (number >= nr_cpu_ids || collection->config.flags & SAMPDRV_CONFIG_SWITCHES)
		return -EINVAL;
	number = array_index_nospec(number, nr_cpu_ids);
	sampdrv_lock_with_cpus();
	if (collection->state != SAMPDRV_STATE_ENDED) {
		cpumask_set_cpu(number, &collection->skipped_cpus);
		error = sampdrv_stage_update_online(collection);
	}
	sampdrv_unlock_with_cpus();
	return error;
}

int sampdrv_collection_stop(struct sampdrv_collection *collection, enum sampdrv_ending ending)
{
	int error;

	sampdrv_lock_with_cpus();
	error = sampdrv_collection_end(collection, ending);
	sampdrv_unlock_with_cpus();
	return error;
}

int sampdrv_collection_stop_by_id(u32 id)
{
	struct sampdrv_collection *collection;
	int error = -ENOENT;

	sampdrv_lock_with_cpus();
	list_for_each_entry(collection, &sampdrv_collections, link) {
		if (collection->id == id)
			error = sampdrv_collection_end(collection, SAMPDRV_ENDING_ADMINISTRATOR);
	}
	sampdrv_unlock_with_cpus();
	return error;
}
