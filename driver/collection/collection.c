// SPDX-License-Identifier: GPL-2.0-only
#include "driver/collection/collection.h"

#include <linux/cpu.h>
#include <linux/nospec.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "driver/control/netlink.h"
#include "driver/tracking/mappings.h"
#include "driver/tracking/sideband.h"
#include "driver/tracking/switches.h"
#include "uapi/sampdrv_netlink.h"

DEFINE_MUTEX(sampdrv_lock); /* the list, and every change of a state or a stage */
LIST_HEAD(sampdrv_collections);

static unsigned int collection_count;
static u32 last_id;
static bool machine_suspended;

static const struct sampdrv_sampler_ops *const samplers[] = {
	[SAMPDRV_SAMPLER_PMU] = &sampdrv_pmu_sampler,
	[SAMPDRV_SAMPLER_SHARED] = &sampdrv_shared_sampler,
	[SAMPDRV_SAMPLER_TIMER] = &sampdrv_timer_sampler,
};

static void lock(void)
{
	cpus_read_lock();
	mutex_lock(&sampdrv_lock);
}

static void unlock(void)
{
	mutex_unlock(&sampdrv_lock);
	cpus_read_unlock();
}

int sampdrv_refuse(struct sampdrv_collection *collection, enum sampdrv_refusal refusal, u32 detail)
{
	static const u8 errors[] = {
		[SAMPDRV_REFUSAL_NO_PMU] = ENODEV,	 [SAMPDRV_REFUSAL_UNKNOWN_PMU] = ENODEV,
		[SAMPDRV_REFUSAL_NO_INTERRUPT] = ENODEV, [SAMPDRV_REFUSAL_RESERVED] = EBUSY,
		[SAMPDRV_REFUSAL_COLLECTION] = EBUSY,	 [SAMPDRV_REFUSAL_EVENT] = EOPNOTSUPP,
		[SAMPDRV_REFUSAL_PERIOD] = ERANGE,	 [SAMPDRV_REFUSAL_LOCKDOWN] = EPERM,
		[SAMPDRV_REFUSAL_MEMORY] = ENOMEM,	 [SAMPDRV_REFUSAL_TOO_MANY] = EBUSY,
		[SAMPDRV_REFUSAL_HOOKS] = EOPNOTSUPP,
	};

	collection->config.refusal = refusal;
	collection->config.refusal_detail = detail;
	return -errors[refusal];
}

static enum sampdrv_stage wanted_stage(const struct sampdrv_collection *collection,
				       unsigned int number, bool online)
{
	if (!online || machine_suspended || collection->state == SAMPDRV_STATE_ENDED)
		return SAMPDRV_STAGE_DETACHED;
	if (cpumask_test_cpu(number, &collection->skipped_cpus))
		return SAMPDRV_STAGE_ATTACHED;
	return collection->state == SAMPDRV_STATE_RUNNING ? SAMPDRV_STAGE_SAMPLING :
							    SAMPDRV_STAGE_ATTACHED;
}

static int prepare_cpu(struct sampdrv_collection *collection, unsigned int number)
{
	struct sampdrv_cpu *cpu = sampdrv_cpu_create(collection, number);

	if (IS_ERR(cpu))
		return PTR_ERR(cpu);
	/* Pairs with the acquire in sampdrv_collection_cpu(). */
	smp_store_release(&collection->cpus[number], cpu);
	return 0;
}

static int move_cpu(struct sampdrv_collection *collection, unsigned int number, bool online)
{
	enum sampdrv_stage stage = wanted_stage(collection, number, online);

	if (collection->cpus[number])
		return sampdrv_cpu_move(collection->cpus[number], stage);
	if (stage == SAMPDRV_STAGE_DETACHED)
		return 0;
	return prepare_cpu(collection, number) ?: sampdrv_cpu_move(collection->cpus[number], stage);
}

static int move_online_cpus(struct sampdrv_collection *collection)
{
	unsigned int number;

	for_each_online_cpu(number) {
		int error = move_cpu(collection, number, true);

		if (error)
			return error;
	}
	return 0;
}

static void release_hardware(struct sampdrv_collection *collection)
{
	WRITE_ONCE(collection->state, SAMPDRV_STATE_ENDED);
	move_online_cpus(collection);
	if (collection->sampler->close)
		collection->sampler->close(collection);
}

static int end(struct sampdrv_collection *collection, enum sampdrv_ending ending)
{
	if (collection->state == SAMPDRV_STATE_ENDED)
		return -EALREADY;
	release_hardware(collection);
	/* That may be noticed only in stopping, and the owner must still hear of it. */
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
	error = move_online_cpus(collection);
	if (!error && sampler->self_test)
		error = sampler->self_test(collection->cpus[raw_smp_processor_id()]);
	if (error)
		release_hardware(collection);
	return error;
}

/* Counters that are busy may be so because of us, and then the caller is told whose they are. */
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

	if (machine_suspended)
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
	/* Large rings take long to allocate, and nobody else should have to wait for that. */
	for_each_online_cpu(number)
		error = error ?: prepare_cpu(collection, number);
	if (error)
		return error;
	error = attach_hooks(collection);
	if (error)
		return error == -ENOMEM ? error :
					  sampdrv_refuse(collection, SAMPDRV_REFUSAL_HOOKS, -error);
	collection->mappings_missed_before = sampdrv_mappings_missed();

	lock();
	error = activate(collection);
	unlock();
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

void sampdrv_collection_note_overwritten(struct sampdrv_collection *collection)
{
	WRITE_ONCE(collection->overwritten, true);
	schedule_work(&collection->stop_work);
}

static void free_collection(struct sampdrv_collection *collection)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		if (collection->cpus[number])
			sampdrv_cpu_destroy(collection->cpus[number]);
	}
	/* Only now can nothing queue them. They do not look at the CPUs of an ended collection. */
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
	lock();
	end(collection, SAMPDRV_ENDING_OWNER);
	list_del_rcu(&collection->link);
	collection_count--;
	unlock();

	detach_hooks(collection);
	synchronize_rcu();
	free_collection(collection);
}

int sampdrv_collection_set_running(struct sampdrv_collection *collection, bool running)
{
	int error = -EALREADY;

	lock();
	if (collection->state != SAMPDRV_STATE_ENDED) {
		WRITE_ONCE(collection->state,
			   running ? SAMPDRV_STATE_RUNNING : SAMPDRV_STATE_PAUSED);
		error = move_online_cpus(collection);
	}
	unlock();
	return error;
}

int sampdrv_collection_skip_cpu(struct sampdrv_collection *collection, unsigned long number)
{
	int error = -EALREADY;

	/* Wakings are recorded on the waker's CPU, so any that is skipped would lose some. */
	if (number >= nr_cpu_ids || collection->config.flags & SAMPDRV_CONFIG_SWITCHES)
		return -EINVAL;
	number = array_index_nospec(number, nr_cpu_ids);
	lock();
	if (collection->state != SAMPDRV_STATE_ENDED) {
		cpumask_set_cpu(number, &collection->skipped_cpus);
		error = move_online_cpus(collection);
	}
	unlock();
	return error;
}

int sampdrv_collection_stop(struct sampdrv_collection *collection, enum sampdrv_ending ending)
{
	int error;

	lock();
	error = end(collection, ending);
	unlock();
	return error;
}

int sampdrv_collection_stop_by_id(u32 id)
{
	struct sampdrv_collection *collection;
	int error = -ENOENT;

	lock();
	list_for_each_entry(collection, &sampdrv_collections, link) {
		if (collection->id == id)
			error = end(collection, SAMPDRV_ENDING_ADMINISTRATOR);
	}
	unlock();
	return error;
}

void sampdrv_collection_read_stats(struct sampdrv_collection *collection,
				   struct sampdrv_books *stats)
{
	struct sampdrv_cpu *cpu = sampdrv_collection_cpu(collection, stats->cpu);

	if (!cpu)
		return;
	lock();
	if (cpu->stage != SAMPDRV_STAGE_DETACHED && collection->sampler->account)
		collection->sampler->account(cpu);
	sampdrv_cpu_read_stats(cpu, stats);
	unlock();
}

/* A profiler never stands in hotplug's way: a collection that cannot follow ends. */
static int follow_hotplug(unsigned int number, bool online)
{
	struct sampdrv_collection *collection;

	mutex_lock(&sampdrv_lock);
	list_for_each_entry(collection, &sampdrv_collections, link) {
		if (move_cpu(collection, number, online))
			end(collection, SAMPDRV_ENDING_CPU_FAILED);
	}
	mutex_unlock(&sampdrv_lock);
	return 0;
}

int sampdrv_collections_cpu_online(unsigned int number)
{
	return follow_hotplug(number, true);
}

int sampdrv_collections_cpu_offline(unsigned int number)
{
	return follow_hotplug(number, false);
}

void sampdrv_collections_set_suspended(bool suspended)
{
	struct sampdrv_collection *collection;

	lock();
	machine_suspended = suspended;
	list_for_each_entry(collection, &sampdrv_collections, link) {
		if (move_online_cpus(collection))
			end(collection, SAMPDRV_ENDING_CPU_FAILED);
	}
	unlock();
}
