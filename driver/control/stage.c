// SPDX-License-Identifier: GPL-2.0-only
#include "driver/control/stage.h"

#include "driver/base/compat.h"
#include "driver/collection/cpu.h"
#include "driver/sampler/sampler.h"
#include "driver/tracking/switches.h"

#define CPUID_CORE_TYPE 0x1a

bool sampdrv_suspended;

static void read_core_type(void *argument)
{
	struct sampdrv_cpu *cpu = argument;

	if (cpuid_eax(0) >= CPUID_CORE_TYPE)
		cpu->core_type = cpuid_eax(CPUID_CORE_TYPE) >> 24;
}

static int move_cpu(struct sampdrv_cpu *cpu, enum sampdrv_stage stage)
{
	const struct sampdrv_sampler_ops *sampler = cpu->collection->sampler;

	lockdep_assert_held(&sampdrv_lock);
	if (stage == cpu->stage)
		return 0;

	if (cpu->stage == SAMPDRV_STAGE_DETACHED) {
		int error;

		/* Suspend and hotplug may have reset the TSC. */
		sampdrv_throttle_reset_window(&cpu->throttle);
		smp_call_function_single(cpu->number, read_core_type, cpu, true);
		error = sampler->attach(cpu);
		if (error)
			return error;
	} else if (cpu->stage == SAMPDRV_STAGE_SAMPLING) {
		sampler->stop(cpu);
		sampdrv_switches_stop(cpu);
		sampdrv_throttle_remove_sampler(cpu->number);
	}

	if (stage == SAMPDRV_STAGE_DETACHED && sampler->detach) {
		sampler->detach(cpu);
	} else if (stage == SAMPDRV_STAGE_SAMPLING) {
		sampdrv_throttle_add_sampler(cpu->number);
		sampdrv_switches_start(cpu);
		sampler->start(cpu);
	}
	cpu->stage = stage;
	return 0;
}

static enum sampdrv_stage wanted_stage(const struct sampdrv_collection *collection,
				       unsigned int number, bool online)
{
	if (!online || sampdrv_suspended || collection->state == SAMPDRV_STATE_ENDED)
		return SAMPDRV_STAGE_DETACHED;
	if (cpumask_test_cpu(number, &collection->skipped_cpus))
		return SAMPDRV_STAGE_ATTACHED;
	return collection->state == SAMPDRV_STATE_RUNNING ? SAMPDRV_STAGE_SAMPLING :
							    SAMPDRV_STAGE_ATTACHED;
}

int sampdrv_stage_prepare(struct sampdrv_collection *collection, unsigned int number)
{
	struct sampdrv_cpu *cpu = sampdrv_cpu_create(collection, number,
						     collection->sampler->state_size);

	if (IS_ERR(cpu))
		return PTR_ERR(cpu);
	/*
	 * Pairs with the acquire in sampdrv_collection_cpu(). The hooks, mmap() and poll() read the
	 * pointer without a lock, and must not see it before the rings that it leads to.
	 */
	smp_store_release(&collection->cpus[number], cpu);
	return 0;
}

int sampdrv_stage_update(struct sampdrv_collection *collection, unsigned int number, bool online)
{
	enum sampdrv_stage stage = wanted_stage(collection, number, online);
	int error;

	if (!collection->cpus[number]) {
		if (stage == SAMPDRV_STAGE_DETACHED)
			return 0;
		error = sampdrv_stage_prepare(collection, number);
		if (error)
			return error;
	}
	return move_cpu(collection->cpus[number], stage);
}

int sampdrv_stage_update_online(struct sampdrv_collection *collection)
{
	unsigned int number;

	for_each_online_cpu(number) {
		int error = sampdrv_stage_update(collection, number, true);

		if (error)
			return error;
	}
	return 0;
}
