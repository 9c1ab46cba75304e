/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a collection keeps for one CPU: its rings, its sample counts, and the state of each event
 * there. It is created when the CPU is first seen online, and lasts until the collection is
 * destroyed, so user space can still drain the rings of a CPU that has gone offline.
 *
 * There is no lock. Three kinds of writer run on a CPU and can interrupt each other: the sampler's
 * interrupt, the scheduler's hooks, and the sideband's hooks. Each has a ring and counts of its
 * own, and none can interrupt itself. Other CPUs only read the counts, with READ_ONCE().
 */
#ifndef SAMPDRV_CPU_H
#define SAMPDRV_CPU_H

#include "driver/base/period.h"
#include "driver/base/ring.h"
#include "driver/collection/collection.h"

/* A source of samples: one of the configured events, on this CPU. */
struct sampdrv_source {
	struct sampdrv_period period;
	u32 index; /* in the configuration */
	u32 modes; /* SAMPDRV_EVENT_* */
	struct sampdrv_stack *stack; /* the CPU's, or NULL if its samples are to have none */
	u64 busy_weight; /* this and the next: see struct sampdrv_event_books */
	u64 enabled_time;
	u64 waiting_time; /* enabled, but without a counter */
};

/* The record of context switches. Written only on this CPU with interrupts off, never by an NMI. */
struct sampdrv_switches {
	struct sampdrv_ring ring;
	struct sampdrv_stack *stack; /* NULL unless stacks are wanted */
	struct sampdrv_ids
		running; /* of the current task as in its SWITCH_IN, or 0 if it had none */
	u64 lost;
	u16 next_flags; /* to be added to the next record */
	bool on;
};

/* How far the sampler is set up on a CPU: see control/stage.h. */
enum sampdrv_stage {
	SAMPDRV_STAGE_DETACHED,
	SAMPDRV_STAGE_ATTACHED,
	SAMPDRV_STAGE_SAMPLING,
};

struct sampdrv_cpu {
	/* Written only by the sampler's interrupt on this CPU. */
	struct sampdrv_ring samples;
	struct sampdrv_throttle throttle;
	u64 taken;
	u64 stored;
	u64 lost;
	u64 filtered;
	u64 throttled;
	u64 last_slow; /* what `taken` was when a stack was last slow to read */

	struct sampdrv_scope
		scope; /* a copy of the collection's, which saves a sample a cache miss */
	bool is_timer;
	atomic64_t missed; /* samples that fell due and could not be taken; counted as lost */

	/* Written only by tasks on this CPU, with preemption off. */
	struct sampdrv_ring sideband;
	u64 sideband_lost;
	void *scratch; /* SAMPDRV_MAX_SIDEBAND_SIZE bytes */

	struct sampdrv_switches switches;

	struct sampdrv_stack *stack; /* shared by the sources, or NULL */
	struct sampdrv_collection *collection;
	struct irq_work wake; /* an NMI cannot wake a reader or queue work by itself */
	struct irq_work announce_throttling;
	enum sampdrv_stage stage; /* under sampdrv_lock */
	unsigned int number;
	u8 core_type; /* as in struct sampdrv_encoding */
	void *state; /* the sampler's */
	struct sampdrv_source sources[];
};

/*
 * Allocates the rings, and @state_size zeroed bytes for the sampler. Returns an ERR_PTR on failure.
 * May sleep.
 */
struct sampdrv_cpu *sampdrv_cpu_create(struct sampdrv_collection *collection, unsigned int number,
				       size_t state_size);

/* The CPU must be detached, and no hook may still be running for its collection. May sleep. */
void sampdrv_cpu_destroy(struct sampdrv_cpu *cpu);

/* Returns NULL if the CPU has no ring of that kind. */
const struct sampdrv_ring *sampdrv_cpu_ring(const struct sampdrv_cpu *cpu, unsigned int kind);

/* Returns how this CPU's type of core counts an event, or NULL if it cannot. Any context. */
const struct sampdrv_encoding *sampdrv_cpu_encoding(const struct sampdrv_cpu *cpu,
						    unsigned int event);

/* Fills in all but the size and the CPU's number, from any CPU. The caller holds sampdrv_lock. */
void sampdrv_cpu_read_stats(const struct sampdrv_cpu *cpu, struct sampdrv_books *stats);

/* An encoding as the bits of an event select, which Intel, AMD and perf's raw events share. */
u64 sampdrv_encoding_bits(const struct sampdrv_encoding *encoding);

#endif
