/* SPDX-License-Identifier: GPL-2.0-only */
/* A way of getting interrupts, each of which it turns into a call of sampdrv_sample_take(). */
#ifndef SAMPDRV_SAMPLER_H
#define SAMPDRV_SAMPLER_H

#include <linux/types.h>

struct sampdrv_collection;
struct sampdrv_cpu;

/* Every operation runs on any CPU, may sleep, and holds sampdrv_lock with hotplug kept out. */
struct sampdrv_sampler_ops {
	size_t state_size; /* of cpu->state, which starts zeroed */

	/* Takes and gives back what all CPUs share. Optional. */
	int (*open)(struct sampdrv_collection *collection);
	void (*close)(struct sampdrv_collection *collection);

	/* Claims an online CPU, and leaves it as it was found. Repeated at hotplug and suspend. */
	int (*attach)(struct sampdrv_cpu *cpu);
	void (*detach)(struct sampdrv_cpu *cpu); /* optional */

	/* Shows that an interrupt arrives on an attached CPU, without a sample. Optional. */
	int (*self_test)(struct sampdrv_cpu *cpu);

	/* Once stop() returns, the CPU takes no sample. */
	void (*start)(struct sampdrv_cpu *cpu);
	void (*stop)(struct sampdrv_cpu *cpu);

	/* Brings the times of an attached CPU's sources up to date. Optional. */
	void (*account)(struct sampdrv_cpu *cpu);
};

/* The proof's overflow is due after TRIAL_CYCLES, and is given up on after TRIAL_SPINS loops. */
#define SAMPDRV_SELF_TEST_CYCLES 50000
#define SAMPDRV_SELF_TEST_SPINS 4000000

#endif
