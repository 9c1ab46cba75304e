// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/stacks.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"
#include "events/processor.h"
#include "sampler/perf/entry.h"
#include "sampler/perf/rings.h"

#define WORD sizeof(uint64_t)
#define SYSCALL_SIZE 2
#define SMALLEST_DUMP 512

/* How long the reader may take to come, once it is woken. */
#define READER_DELAY (40 * MILLISECOND)

/* A guess for events that do not follow time. Branches and loads are about this frequent. */
#define CYCLES_PER_EVENT 8

/* What a sample takes besides its dump, with a usual kernel chain. */
#define USUAL_FIELDS_SIZE 320

#define ALL_REGISTERS ((1U << SAMPDRV_REGISTER_COUNT) - 1)

static double samples_per_second(const struct perf_plan *plan, size_t index)
{
	const struct event *event = &plan->events->items[index];
	double events = (double)(event->clock ? SECOND : processor_get()->nominal_frequency);

	if (!event->clock && !event->follows_time)
		events /= CYCLES_PER_EVENT;
	return events / (double)plan->periods[index];
}

void perf_plan_stacks(struct perf_plan *plan, size_t ring_size)
{
	long depth = file_read_number("/proc/sys/kernel/perf_event_max_stack",
				      PERF_MAX_STACK_DEPTH);
	size_t room = ring_size - ring_size / PERF_WAKING_PART, size;
	double samples;

	for (size_t i = 0; i < plan->events->count; i++)
		plan->sample_rate += samples_per_second(plan, i);
	samples = plan->sample_rate * READER_DELAY / SECOND;
	size = (size_t)((double)room / MAX(samples, 2 * PERF_FEWEST_SAMPLES));
	size = MAX(size, SMALLEST_DUMP + USUAL_FIELDS_SIZE) - USUAL_FIELDS_SIZE;
	plan->dump_size = MIN(size, PERF_MAX_DUMP_SIZE) / WORD * WORD;
	plan->kernel_depth = MIN(depth, SAMPDRV_MAX_KERNEL_DEPTH);
}

/*
 * The chain does not tell where an interrupt came, so each caller passes for a return address.
 * Returns the user's part, which is empty if the task has no memory.
 */
static struct cursor read_chain(struct perf_stack_sample *out, struct cursor *in)
{
	struct cursor chain = cursor_take(in, cursor_u64(in) * WORD);
	struct sampdrv_sample *sample = &out->sample;
	bool is_kernel = sample->header.flags & SAMPDRV_SAMPLE_KERNEL;
	uint64_t address;

	if (is_kernel)
		out->frames[sample->kernel_depth++] = sample->ip;
	/* The first two are PERF_CONTEXT_KERNEL and the leaf. */
	for (size_t i = 0; chain.left && (address = cursor_u64(&chain)) != PERF_CONTEXT_USER; i++)
		if (is_kernel && i >= 2 && sample->kernel_depth < SAMPDRV_MAX_KERNEL_DEPTH)
			out->frames[sample->kernel_depth++] = address - 1;
	return chain;
}

/* In an NMI that finds the kernel running, perf gives these as all ones. */
static void forget_withheld(struct sampdrv_stack_copy *copy)
{
	static const uint8_t numbers[] = { SAMPDRV_REGISTER_BX, 12, 13, 14, 15 };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (copy->registers[numbers[i]] != UINT64_MAX)
			return;
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		copy->registers[numbers[i]] = 0;
		copy->known &= ~(1U << numbers[i]);
	}
}

static void read_registers(struct sampdrv_stack_copy *copy, struct cursor *in)
{
	/* DWARF's numbers for PERF_USER_REGISTERS. */
	static const uint8_t numbers[] = {
		0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15
	};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		copy->registers[numbers[i]] = cursor_u64(in);
	copy->known = ALL_REGISTERS;
	copy->start = copy->registers[SAMPDRV_REGISTER_SP];
}

/* A dump stops at the first page that is absent. */
static const void *read_dump(struct sampdrv_stack_copy *copy, struct cursor *in)
{
	uint64_t size = cursor_u64(in);
	const void *bytes = cursor_bytes(in, size);
	uint64_t filled = size ? cursor_u64(in) : 0;

	copy->size = MIN(filled, PERF_MAX_DUMP_SIZE) / WORD * WORD;
	return bytes;
}

static void append_copy(struct perf_stack_sample *out, const struct sampdrv_stack_copy *copy,
			const void *bytes, struct cursor chain)
{
	char *place = (char *)out + sizeof(out->sample) + (out->sample.kernel_depth + 1) * WORD;
	struct sampdrv_section section = { SAMPDRV_SECTION_CHAIN };

	place = mempcpy(place, copy, sizeof(*copy));
	if (copy->size)
		place = mempcpy(place, bytes, copy->size);
	cursor_bytes(&chain, WORD); /* the leaf */
	if (chain.left) {
		section.size = sizeof(section) + MIN(chain.left, sizeof(out->chain));
		memcpy(mempcpy(place, &section, sizeof(section)), chain.position,
		       section.size - sizeof(section));
	}
	out->sample.header.size += sizeof(*copy) + copy->size + section.size;
}

static enum sampdrv_stack_end read_user(struct perf_stack_sample *out, const struct perf_plan *plan,
					struct cursor chain, struct cursor *in)
{
	struct sampdrv_sample *sample = &out->sample;
	uint64_t abi = cursor_u64(in);
	struct sampdrv_stack_copy copy = {};
	__u64 *ip = &copy.registers[SAMPDRV_REGISTER_IP];
	const void *bytes;
	enum perf_join join;
	bool in_system_call;

	if (abi != PERF_SAMPLE_REGS_ABI_NONE)
		read_registers(&copy, in);
	bytes = read_dump(&copy, in);
	join = abi ? perf_check_join(plan, sample, &copy, in) : PERF_JOIN_VALID;
	if (join == PERF_JOIN_STALE)
		return SAMPDRV_STACK_IN_KERNEL;
	if (join == PERF_JOIN_GAP)
		out->frames[sample->kernel_depth++] = SAMPDRV_FRAME_GAP;
	in_system_call = sample->kernel_depth && perf_registers_are_of_system_call(&copy);
	/* The kernel's own tasks have no registers, and those in exit may have no memory. */
	if (sample->kernel_depth && !copy.size && (!chain.left || !*ip))
		return sample->kernel_depth > 1 ? SAMPDRV_STACK_WHOLE : SAMPDRV_STACK_IN_KERNEL;
	/* A system call may be its function's last instruction. */
	*ip -= in_system_call ? SYSCALL_SIZE : 0;
	out->frames[sample->kernel_depth + sample->user_depth++] = sample->kernel_depth ?
									   *ip :
									   sample->ip;
	if (abi == PERF_SAMPLE_REGS_ABI_32)
		return SAMPDRV_STACK_32_BIT;
	if (sample->kernel_depth)
		forget_withheld(&copy);
	append_copy(out, &copy, bytes, chain);
	return SAMPDRV_STACK_COPIED;
}

void perf_stack_read(struct perf_stack_sample *out, const struct perf_plan *plan,
		     const struct perf_sample *record)
{
	struct cursor in = cursor_over(record + 1, record->header.size - sizeof(*record));
	struct sampdrv_sample *sample = &out->sample;
	struct cursor chain = read_chain(out, &in);

	sample->stack_end = sample->kernel_depth && sample->kernel_depth >= plan->kernel_depth ?
				    SAMPDRV_STACK_TOO_DEEP :
				    read_user(out, plan, chain, &in);
	sample->header.size += (sample->kernel_depth + sample->user_depth) * WORD;
}

void perf_stack_complete(struct perf_stack_sample *out, const struct live_stack *stack)
{
	struct sampdrv_sample *sample = &out->sample;
	size_t before = sizeof(*sample) + sample->kernel_depth * WORD;

	memcpy((char *)out + before, stack->frames.addresses, stack->frames.depth * WORD);
	sample->header.size = before + stack->frames.depth * WORD;
	sample->user_depth = stack->frames.depth;
	sample->stack_end = stack->end;
}
