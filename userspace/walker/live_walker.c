// SPDX-License-Identifier: GPL-2.0-only
#include "walker/live_walker.h"

#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "procfs/proc.h"

#define PAGE 4096
#define LONGEST_WALK (2 * MILLISECOND)
#define MAX_PROCESSES 1024
#define WINDOW (2 * SECOND)

/* A worker takes some of its targets' time, so it has to mend this part of the stacks. */
#define WORTHWHILE_PART 200

/* Most tables come before this many samples have. */
#define FEWEST_WAITING_WALKS 4

/* Of one walk: a megabyte of stack, and the pages that lead to others. */
#define MAX_PAGES 272

/* So much of the stack's top has to be unchanged after the walk. */
#define CHECKED_SIZE 2048

struct live_memory {
	struct unwind_memory memory;
	uint32_t tid;
	unsigned int pages_read;
	uint64_t start; /* of the bytes */
	size_t size;
	uint8_t bytes[PAGE + SAMPDRV_REGISTER_COUNT * sizeof(uint64_t)];
};

void live_walker_deinit(struct live_walker *walker)
{
	map_for_each(slot, &walker->spaces)
		space_put(slot->value);
	map_deinit(&walker->spaces);
}

static void add_process(struct live_walker *walker, uint32_t pid, struct space *space)
{
	struct space *known = map_get(&walker->spaces, pid);

	if (known ? known->version == space->version : walker->spaces.count == MAX_PROCESSES)
		return;
	space_put(map_put(&walker->spaces, pid, space_snapshot(space)));
	walker->has_changed = true;
}

/* Otherwise it ends at a page that is absent, which is mostly the one above the stack's top. */
static bool is_full(const struct sampdrv_stack_copy *copy)
{
	return copy->size && (copy->start + copy->size) % PAGE;
}

bool live_walker_count(struct live_walker *walker, struct space *space,
		       const struct sampdrv_sample *sample, enum sampdrv_stack_end end)
{
	bool is_waiting = end == SAMPDRV_STACK_NO_TABLE;

	if (sample->time > walker->window_start + WINDOW) {
		walker->window_start = sample->time;
		walker->walks = walker->cut_walks = walker->waiting_walks = 0;
	}
	walker->walks += !is_waiting;
	if (is_waiting ? !is_full(sample_copy(sample)) :
			 end != SAMPDRV_STACK_SHORT_COPY && end != SAMPDRV_STACK_OTHER_STACK &&
				 end != SAMPDRV_STACK_UNREADABLE)
		return false;
	add_process(walker, sample->pid, space);
	return is_waiting ? ++walker->waiting_walks >= FEWEST_WAITING_WALKS :
			    ++walker->cut_walks > walker->walks / WORTHWHILE_PART;
}

void live_walker_sweep(struct live_walker *walker)
{
	map_for_each_safe(slot, &walker->spaces)
		if (kill((pid_t)slot->key, 0) && errno == ESRCH)
			space_put(map_remove(&walker->spaces, slot->key));
}

/* It reads to the end of a page, and no further unless it must: the next may be untouched. */
static bool read_memory(struct unwind_memory *memory, uint64_t address, void *out, size_t size)
{
	struct live_memory *live = container_of(memory, struct live_memory, memory);

	if (address - live->start > live->size || size > live->size - (address - live->start)) {
		if (live->pages_read++ >= MAX_PAGES)
			return false;
		live->start = address - address % PAGE;
		live->size = proc_read_memory(live->tid, live->start, live->bytes,
					      MIN(MAX(PAGE, address % PAGE + size),
						  sizeof(live->bytes)));
		if (address % PAGE + size > live->size)
			return false;
	}
	memcpy(out, live->bytes + (address - live->start), size);
	return true;
}

static bool is_unchanged(struct live_memory *live, const struct sampdrv_stack_copy *copy)
{
	size_t size = MIN(copy->size, CHECKED_SIZE);

	return proc_read_memory(live->tid, copy->start, live->bytes, size) == size &&
	       !memcmp(live->bytes, copy + 1, size);
}

bool live_walker_finish(const struct live_walker *walker, struct code_reader *reader,
			const struct sampdrv_sample *sample, struct live_stack *stack)
{
	const struct sampdrv_stack_copy *copy = sample_copy(sample);
	struct live_memory live = { { read_memory }, sample->tid };
	struct copy_walk walk = { .reader = reader,
				  map_get(&walker->spaces, sample->pid),
				  &live.memory,
				  clock_now() + LONGEST_WALK };

	if (!walk.space)
		return false;
	stack->time = sample->time;
	stack->address_space = walk.space->id;
	stack->tid = sample->tid;
	stack->end = copy_walk_run(&walk, sample, &stack->frames);
	return (stack->end == SAMPDRV_STACK_WHOLE || stack->end == SAMPDRV_STACK_TOO_DEEP) &&
	       live.pages_read && clock_now() <= walk.deadline && is_unchanged(&live, copy);
}
