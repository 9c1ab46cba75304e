// SPDX-License-Identifier: GPL-2.0-only
#include "driver/collection/cpu.h"

#include <linux/perf_event.h>
#include <linux/slab.h>

#include "driver/stack/stack_state.h"

#define READ_ATTEMPTS 1000

static void wake_reader(struct irq_work *work)
{
	wake_up_all(&container_of(work, struct sampdrv_cpu, wake)->collection->readers);
}

static void announce_throttling(struct irq_work *work)
{
	struct sampdrv_cpu *cpu = container_of(work, struct sampdrv_cpu, announce_throttling);

	schedule_work(&cpu->collection->throttle_work);
}

static void init_sources(struct sampdrv_cpu *cpu)
{
	const struct sampdrv_collection *collection = cpu->collection;
	unsigned int i;

	for (i = 0; i < collection->config.event_count; i++) {
		cpu->sources[i].period.requested = collection->events[i].period;
		cpu->sources[i].period.longest = SAMPDRV_MAX_PERIOD;
		cpu->sources[i].modes = collection->events[i].flags;
		cpu->sources[i].index = i;
		/*
		 * A precise sample has the address of an instruction before the interrupt, and the
		 * stack may have changed since.
		 */
		cpu->sources[i].stack = collection->events[i].precise ? NULL : cpu->stack;
	}
}

static bool allocate_stack(struct sampdrv_stack **stack, int node)
{
	*stack = kvzalloc_node(sizeof(**stack), GFP_KERNEL_ACCOUNT, node);
	return *stack;
}

static int allocate_buffers(struct sampdrv_cpu *cpu, size_t state_size, int node)
{
	const struct sampdrv_config *config = &cpu->collection->config;

	cpu->state = kzalloc_node(state_size, GFP_KERNEL_ACCOUNT, node);
	cpu->scratch = kmalloc_node(SAMPDRV_MAX_SIDEBAND_SIZE, GFP_KERNEL_ACCOUNT, node);
	if (!cpu->state || !cpu->scratch)
		return -ENOMEM;
	if ((config->flags & SAMPDRV_CONFIG_STACKS) && !allocate_stack(&cpu->stack, node))
		return -ENOMEM;
	if ((config->flags & SAMPDRV_CONFIG_SWITCH_STACKS) &&
	    !allocate_stack(&cpu->switches.stack, node))
		return -ENOMEM;
	if (config->flags & SAMPDRV_CONFIG_SWITCHES) {
		int error = sampdrv_ring_init(&cpu->switches.ring, config->sample_ring_size, node,
					      &cpu->wake);

		if (error)
			return error;
	}
	return sampdrv_ring_init(&cpu->samples, config->sample_ring_size, node, &cpu->wake) ?:
		       sampdrv_ring_init(&cpu->sideband, config->sideband_ring_size, node,
					 &cpu->wake);
}

struct sampdrv_cpu *sampdrv_cpu_create(struct sampdrv_collection *collection, unsigned int number,
				       size_t state_size)
{
	int node = cpu_to_node(number), error;
	struct sampdrv_cpu *cpu;

	cpu = kzalloc_node(struct_size(cpu, sources, collection->config.event_count),
			   GFP_KERNEL_ACCOUNT, node);
	if (!cpu)
		return ERR_PTR(-ENOMEM);
	cpu->collection = collection;
	cpu->scope = collection->scope;
	cpu->number = number;
	init_irq_work(&cpu->wake, wake_reader);
	init_irq_work(&cpu->announce_throttling, announce_throttling);
	sampdrv_throttle_init(&cpu->throttle, &cpu->announce_throttling);

	error = allocate_buffers(cpu, state_size, node);
	if (error) {
		sampdrv_cpu_destroy(cpu);
		return ERR_PTR(error);
	}
	init_sources(cpu);
	return cpu;
}

void sampdrv_cpu_destroy(struct sampdrv_cpu *cpu)
{
	irq_work_sync(&cpu->wake);
	irq_work_sync(&cpu->announce_throttling);
	sampdrv_ring_deinit(&cpu->samples);
	sampdrv_ring_deinit(&cpu->sideband);
	sampdrv_ring_deinit(&cpu->switches.ring);
	kvfree(cpu->switches.stack);
	kvfree(cpu->stack);
	kfree(cpu->scratch);
	kfree(cpu->state);
	kfree(cpu);
}

const struct sampdrv_ring *sampdrv_cpu_ring(const struct sampdrv_cpu *cpu, unsigned int kind)
{
	if (kind == SAMPDRV_RING_SWITCHES && cpu->switches.ring.records)
		return &cpu->switches.ring;
	if (kind == SAMPDRV_RING_SIDEBAND)
		return &cpu->sideband;
	return kind == SAMPDRV_RING_SAMPLES ? &cpu->samples : NULL;
}

const struct sampdrv_encoding *sampdrv_cpu_encoding(const struct sampdrv_cpu *cpu,
						    unsigned int index)
{
	const struct sampdrv_event *event = &cpu->collection->events[index];
	unsigned int i;

	for (i = 0; i < event->encoding_count; i++) {
		if (!event->encodings[i].core_type ||
		    event->encodings[i].core_type == cpu->core_type)
			return &event->encodings[i];
	}
	return NULL;
}

u64 sampdrv_encoding_bits(const struct sampdrv_encoding *encoding)
{
	u64 bits = (encoding->select & 0xff) | (u64)encoding->unit_mask << 8 |
		   (u64)encoding->counter_mask << 24 | (u64)(encoding->select >> 8) << 32;

	if (encoding->flags & SAMPDRV_ENCODING_EDGE)
		bits |= ARCH_PERFMON_EVENTSEL_EDGE;
	if (encoding->flags & SAMPDRV_ENCODING_INVERT)
		bits |= ARCH_PERFMON_EVENTSEL_INV;
	return bits;
}

/*
 * User space is promised that taken = stored + lost + filtered, but the CPU goes on sampling:
 *
 *  1. Its interrupt increments `taken`.
 *  2. This reads all four counts, and the sum is one short.
 *  3. The interrupt increments one of the other three.
 *
 * So they are read again until they add up, which costs the interrupt nothing. The attempts are
 * bounded, because a virtual CPU can stall between steps 1 and 3.
 */
static void read_sample_counts(const struct sampdrv_cpu *cpu, struct sampdrv_books *stats)
{
	unsigned int attempt;

	for (attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
		stats->stored = READ_ONCE(cpu->stored);
		stats->lost = READ_ONCE(cpu->lost);
		stats->filtered = READ_ONCE(cpu->filtered);
		stats->taken = READ_ONCE(cpu->taken);
		if (stats->taken == stats->stored + stats->lost + stats->filtered)
			break;
		cpu_relax();
	}
}

void sampdrv_cpu_read_stats(const struct sampdrv_cpu *cpu, struct sampdrv_books *stats)
{
	u64 missed = atomic64_read(&cpu->missed);
	unsigned int i;

	read_sample_counts(cpu, stats);
	stats->flags = SAMPDRV_CPU_RINGS;
	stats->taken += missed;
	stats->lost += missed;
	stats->throttled = READ_ONCE(cpu->throttled);
	stats->sideband_lost = READ_ONCE(cpu->sideband_lost);

	for (i = 0; i < cpu->collection->config.event_count; i++) {
		const struct sampdrv_source *source = &cpu->sources[i];
		struct sampdrv_event_books *event = &stats->events[i];
		u64 waiting_time = READ_ONCE(source->waiting_time);

		event->busy_weight = READ_ONCE(source->busy_weight);
		/* The two times are read apart, and their difference must not be negative. */
		event->enabled_time = max_t(u64, READ_ONCE(source->enabled_time), waiting_time);
		event->counting_time = event->enabled_time - waiting_time;
	}
}
