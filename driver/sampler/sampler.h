/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The interface of a sampler, which is a source of interrupts that turns each of them into a call
 * of sampdrv_sample_take(). There are three: pmu/pmu.h, shared.h and timer.h. For a collection, the
 * operations are called in this order, and the inner pairs may repeat:
 *
 *  open
 *      attach, on each CPU
 *          self_test, once, on one CPU
 *          start
 *          stop
 *      detach
 *  close
 */
#ifndef SAMPDRV_SAMPLER_H
#define SAMPDRV_SAMPLER_H

#include <linux/types.h>

struct sampdrv_collection;
struct sampdrv_cpu;

/*
 * Each operation is called in process context on any CPU, and may sleep. The caller holds
 * sampdrv_lock, and keeps CPU hotplug out. A failure is a negative errno, usually from
 * sampdrv_refuse().
 */
struct sampdrv_sampler_ops {
	size_t state_size; /* of cpu->state, which starts zeroed */

	/* Take and give back what all CPUs share. Optional. */
	int (*open)(struct sampdrv_collection *collection);
	void (*close)(struct sampdrv_collection *collection);

	/* Claim an online CPU, and leave it as it was found. Hotplug and suspend repeat these. */
	int (*attach)(struct sampdrv_cpu *cpu);
	void (*detach)(struct sampdrv_cpu *cpu); /* optional */

	/*
	 * Checks that an interrupt really arrives, without taking a sample. Some hypervisors offer
	 * counters that never raise one. Optional.
	 */
	int (*self_test)(struct sampdrv_cpu *cpu);

	/* When stop() returns, no sample is being taken on the CPU, and none will be. */
	void (*start)(struct sampdrv_cpu *cpu);
	void (*stop)(struct sampdrv_cpu *cpu);

	/* Brings the times of an attached CPU's sources up to date. Optional. */
	void (*account)(struct sampdrv_cpu *cpu);
};

/* The self-test's counter overflows after so many cycles, and is awaited for so many loops. */
#define SAMPDRV_SELF_TEST_CYCLES 50000
#define SAMPDRV_SELF_TEST_SPINS 4000000

#endif
