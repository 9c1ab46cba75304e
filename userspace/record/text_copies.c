// SPDX-License-Identifier: GPL-2.0-only
#include "record/text_copies.h"

#include "base/clock.h"
#include "binary/text_compare.h"

#define MAX_JOBS 1024
#define TELLING_INTERVAL (100 * MILLISECOND)

const struct mapping *text_copies_find(const struct user_stack *stack,
				       const struct sampdrv_sample *sample)
{
	const uint64_t *frames = stack->depth ? stack->frames : (const uint64_t *)&sample->ip;
	const struct space *space = stack->space;

	for (size_t i = 0; space->unverified_end && i < MAX(stack->depth, 1); i++) {
		const struct mapping *mapping;

		if (frames[i] < space->unverified_start || frames[i] >= space->unverified_end)
			continue;
		mapping = space_find(space, frames[i]);
		if (mapping && mapping->is_unverified)
			return mapping;
	}
	return NULL;
}

/* The children of a server may each be gone too soon, but they share their parent's memory. */
static void compare(struct text_copies *copies, struct module *memory,
		    const struct sampdrv_sample *sample)
{
	const struct sampdrv_mapping *origin = memory->origin;

	if (!memory->originals && copies->comparer.jobs.count < MAX_JOBS &&
	    retry_begin(&memory->compiling, sample->pid))
		copier_add(&copies->comparer,
			   (struct copy_job){ memory, origin->start, origin->end, sample->pid,
					      sample->pid == origin->pid ? sample->tid :
									   origin->pid },
			   NULL, false);
}

static void map_originals(struct tasks *tasks, struct space *space, struct mapping place)
{
	module_get(place.memory); /* a space without room would let go of it */
	vector_for_each(original, &place.memory->originals->mappings) {
		uint64_t start = MAX(original->start, place.start);
		uint64_t end = MIN(original->end, place.end);

		if (start < end)
			tasks_map(tasks, space,
				  (struct mapping){ start, end, original->bias,
						    module_get(original->module),
						    module_get(place.memory) });
	}
	module_put(place.memory);
}

struct module *text_copies_verify(struct text_copies *copies, struct space *space,
				  const struct mapping *mapping,
				  const struct sampdrv_sample *sample)
{
	struct mapping place = *mapping;

	compare(copies, place.memory, sample);
	if (place.memory->compiling.under_way)
		return place.memory;
	space_mark_verified(space, place.start);
	if (place.memory->originals)
		map_originals(copies->tasks, space, place);
	space->next_telling = 1;
	return NULL;
}

static struct sampdrv_code describe(const struct mapping *mapping,
				    const struct sampdrv_sample *sample)
{
	struct sampdrv_code code = { .size = sizeof(code),
				     .time = sample->time,
				     .address_space = sample->address_space,
				     .start = mapping->start,
				     .end = mapping->end };

	if (mapping->module) {
		code.flags = SAMPDRV_CODE_FILE;
		code.file_offset = mapping->start - mapping->bias;
		code.file = module_driver_identity(mapping->module);
	}
	return code;
}

/* What the driver knows already it refuses, so nothing need be remembered across forks and lists. */
void text_copies_tell_driver(struct sampler *sampler, struct space *space,
			     const struct sampdrv_sample *sample)
{
	if (!space->next_telling || sample->time < space->next_telling || !sampler ||
	    !sampler->operations->identify_code)
		return;
	space->next_telling = sampler->time + TELLING_INTERVAL;
	vector_for_each(mapping, &space->mappings) {
		if (mapping->memory && !mapping->is_unverified) {
			struct sampdrv_code code = describe(mapping, sample);

			sampler->operations->identify_code(sampler, &code);
		}
	}
}

static struct space *read_matches(struct text_copies *copies, int fd)
{
	struct space *originals = space_create(0, NULL);
	struct text_match match;

	for (off_t offset = 0; pread(fd, &match, sizeof(match), offset) == sizeof(match);
	     offset += sizeof(match)) {
		const struct sampdrv_mapping *record = &match.mapping;

		space_map(originals,
			  (struct mapping){ record->start, record->end,
					    record->start - record->file_offset,
					    modules_find_stamp(&copies->tasks->modules, record) });
	}
	return originals;
}

bool text_copies_collect(struct text_copies *copies)
{
	struct copy_outcome outcome;
	bool any = false;

	for (; copier_poll(&copies->comparer, &outcome); any = true) {
		retry_end(&outcome.module->compiling, outcome.reply.hopeless);
		if (outcome.fd >= 0)
			outcome.module->originals = read_matches(copies, outcome.fd);
		cleanup_close(&outcome.fd);
		module_put(outcome.module);
	}
	return any;
}
