// SPDX-License-Identifier: GPL-2.0-only
#include "walker/copy_walk.h"

#include "base/clock.h"

/* The instructions that one walk may look ahead at, which take under a millisecond. */
#define MAX_STEPS 32768
#define MAX_FETCHES 32

/* The kernel maps a program, its loader and the vDSO, before the exec ends. */
#define MAX_EXEC_MAPPINGS 4

/* mov $SYS_execve,%eax, as C libraries have it before the system call. */
#define LOAD_EXECVE "\xb8\x3b\0\0\0"

static enum unwind_finding find(struct unwind_code *code, uint64_t address,
				const struct unwind_table **table, uint64_t *offset)
{
	struct copy_walk *walk = container_of(code, struct copy_walk, code);
	const struct mapping *mapping = walk->mapping;

	if (!mapping || address - mapping->start >= mapping->end - mapping->start)
		mapping = space_find(walk->space, address);
	if (!mapping || (walk->deadline && clock_now() > walk->deadline))
		return UNWIND_NO_CODE;
	walk->mapping = mapping;
	*offset = mapping_is_generated(mapping) ? 0 : address - mapping->bias;
	if (mapping_is_generated(mapping))
		*table = &unwind_table_none;
	else if (mapping->module->table)
		*table = &mapping->module->table->rules;
	else
		return UNWIND_NO_TABLE;
	return UNWIND_FOUND;
}

static struct frame look_ahead(struct unwind_code *code, uint64_t address)
{
	struct copy_walk *walk = container_of(code, struct copy_walk, code);

	return code_reader_look_ahead(walk->reader, walk->space, walk->sample, address);
}

/* An exec drops the old stack long before it has registers for a new one, and tells of it between. */
static bool is_in_exec(const struct copy_walk *walk, uint64_t leaf)
{
	const size_t size = sizeof(LOAD_EXECVE) - 1;

	return (!space_find(walk->space, leaf) &&
		walk->space->mappings.count <= MAX_EXEC_MAPPINGS) ||
	       code_reader_finds(walk->reader, walk->space, walk->sample, leaf - size, LOAD_EXECVE,
				 size);
}

enum sampdrv_stack_end copy_walk_run(struct copy_walk *walk, const struct sampdrv_sample *sample,
				     struct unwind_frames *frames)
{
	const struct sampdrv_stack_copy *copy = sample_copy(sample);
	const struct cursor chain = sample_section(sample, SAMPDRV_SECTION_CHAIN);
	const struct unwind_source source = { copy, (const uint64_t *)chain.position,
					      chain.left / sizeof(uint64_t), walk->memory };

	walk->code = (struct unwind_code){ find, look_ahead };
	walk->sample = sample;
	walk->mapping = NULL;
	walk->reader->steps_left = MAX_STEPS;
	walk->reader->fetches_left = MAX_FETCHES;
	frames->depth = sample->user_depth;
	memcpy(frames->addresses, sample_frames(sample) + sample->kernel_depth,
	       frames->depth * sizeof(*frames->addresses));
	if (!copy->size && sample->kernel_depth > 1 && frames->depth == 1 &&
	    is_in_exec(walk, *frames->addresses)) {
		frames->depth = 0;
		return SAMPDRV_STACK_WHOLE;
	}
	return unwind_walk(&source, &walk->code, frames);
}
