/* SPDX-License-Identifier: GPL-2.0-only */
/* What a collection keeps for one CPU, from when it is first seen online until the file closes. */
#ifndef SAMPDRV_CPU_H
#define SAMPDRV_CPU_H

#include "driver/base/period.h"
#include "driver/base/ring.h"
#include "driver/collection/collection.h"

/* One event on this CPU. */
struct sampdrv_source {
	struct sampdrv_period period;
	u32 index;
	u32 modes; /* SAMPDRV_EVENT_* */
	struct sampdrv_stack *stack; /* the CPU's, or NULL if its samples are to have none */
	u64 busy_weight;
	u64 enabled_time;
	u64 waiting_time; /* enabled, but without a counter */
};

/* Written only on this CPU, with interrupts off. An NMI touches none of it. */
struct sampdrv_switches {
	struct sampdrv_ring ring;
	struct sampdrv_stack *stack; /* NULL unless stacks are wanted */
	struct sampdrv_ids running; /* as its SWITCH_IN had them; 0 if it had none */
	u64 lost;
	u16 next_flags;
	bool on;
};

/* Each stage includes those before it. */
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

	struct sampdrv_scope scope; /* the collection's, a cache line nearer */
	bool is_timer;
	atomic64_t missed; /* samples that fell due and could not be taken; counted as lost */

	/* Written only by tasks on this CPU, with preemption off. */
	struct sampdrv_ring sideband;
	u64 sideband_lost;
	void *scratch; /* SAMPDRV_MAX_SIDEBAND_SIZE bytes */

	struct sampdrv_switches switches;

	struct sampdrv_stack *stack; /* for the sources */
	struct sampdrv_collection *collection;
	struct irq_work wake;
	struct irq_work announce_throttling;
	enum sampdrv_stage stage;
	unsigned int number;
	u8 core_type;
	void *state; /* the sampler's */
	struct sampdrv_source sources[];
};

/* Returns an ERR_PTR on failure. */
struct sampdrv_cpu *sampdrv_cpu_create(struct sampdrv_collection *collection, unsigned int number,
				       size_t state_size);
void sampdrv_cpu_destroy(struct sampdrv_cpu *cpu);

/* Returns NULL if the CPU has no ring of that kind. */
const struct sampdrv_ring *sampdrv_cpu_ring(const struct sampdrv_cpu *cpu, unsigned int kind);

/* How this CPU counts an event, or NULL if it cannot. */
const struct sampdrv_encoding *sampdrv_cpu_encoding(const struct sampdrv_cpu *cpu,
						    unsigned int event);

/* Fills in all but the size and the CPU's number. The caller holds sampdrv_lock. */
void sampdrv_cpu_read_stats(const struct sampdrv_cpu *cpu, struct sampdrv_books *stats);

/* An encoding as the bits of an event select, which Intel, AMD and perf's raw events share. */
u64 sampdrv_encoding_bits(const struct sampdrv_encoding *encoding);

#endif
