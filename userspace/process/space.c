// SPDX-License-Identifier: GPL-2.0-only
#include "process/space.h"

#include <string.h>

static struct mapping share(struct mapping mapping)
{
	if (mapping.module)
		module_get(mapping.module);
	if (mapping.memory)
		module_get(mapping.memory);
	return mapping;
}

static void release(const struct mapping *mapping)
{
	module_put(mapping->module);
	module_put(mapping->memory);
}

struct space *space_create(uint64_t id, const struct space *parent)
{
	struct space *space = xcalloc(1, sizeof(*space));

	space->id = id;
	space->references = 1;
	if (parent) {
		space->inherited = parent->inherited ? module_get(parent->inherited) : NULL;
		space->fork_time = parent->fork_time;
		space->runtime = parent->runtime;
		space->has_generated_code = parent->has_generated_code;
		space->unverified_start = parent->unverified_start;
		space->unverified_end = parent->unverified_end;
		space->next_telling = parent->next_telling;
		vector_for_each(mapping, &parent->mappings)
			vector_push(&space->mappings, share(*mapping));
	}
	return space;
}

void space_inherit(struct space *space, const struct space *parent, uint64_t time)
{
	if (!parent->generated)
		return;
	module_put(space->inherited);
	space->inherited = module_get(parent->generated);
	space->fork_time = time;
}

void space_put(struct space *space)
{
	if (!space || --space->references)
		return;
	space_put(space->snapshot);
	vector_deinit_each(mapping, &space->mappings, release(mapping));
	module_put(space->generated);
	module_put(space->inherited);
	free(space);
}

/* The index of the first mapping that ends after @address. */
static size_t first_after(const struct space *space, uint64_t address)
{
	return count_leading(i, space->mappings.count, space->mappings.items[i].end <= address);
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
	size_t index = first_after(space, address);

	if (index == space->mappings.count || space->mappings.items[index].start > address)
		return NULL;
	return &space->mappings.items[index];
}

const struct mapping *space_first_in(const struct space *space, uint64_t start, uint64_t end)
{
	size_t index = first_after(space, start);

	if (start >= end || index == space->mappings.count ||
	    space->mappings.items[index].start >= end)
		return NULL;
	return &space->mappings.items[index];
}

uint64_t space_size(const struct space *space)
{
	uint64_t size = 0;

	vector_for_each(mapping, &space->mappings)
		size += mapping->start <= INT64_MAX ? mapping->end - mapping->start : 0;
	return size;
}

/* Unless @is_kept, only its range counts. */
static bool replace(struct space *space, struct mapping mapping, bool is_kept)
{
	size_t first = first_after(space, mapping.start), end = first, count = 0;
	struct mapping pieces[3], *items;
	bool cuts_head, cuts_tail, has_room;

	space_put(steal(space->snapshot));
	vector_reserve(&space->mappings, ARRAY_SIZE(pieces));
	items = space->mappings.items;
	while (end < space->mappings.count && items[end].start < mapping.end)
		end++;

	cuts_head = first < end && items[first].start < mapping.start;
	cuts_tail = first < end && items[end - 1].end > mapping.end;
	has_room = space->mappings.count - (end - first) + cuts_head + cuts_tail <
		   SPACE_MAX_MAPPINGS;
	if (cuts_head) {
		pieces[count] = share(items[first]);
		pieces[count++].end = mapping.start;
	}
	if (has_room && is_kept)
		pieces[count++] = mapping;
	else
		release(&mapping);
	/* Without room, one that would be split in two keeps only its head. */
	if (cuts_tail && (has_room || count < end - first)) {
		pieces[count] = share(items[end - 1]);
		pieces[count++].start = mapping.end;
	}
	for (size_t i = first; i < end; i++)
		release(&items[i]);
	memmove(items + first + count, items + end, (space->mappings.count - end) * sizeof(*items));
	memcpy(items + first, pieces, count * sizeof(*items));
	space->mappings.count += count - (end - first);
	return has_room;
}

static void note_unverified(struct space *space, const struct mapping *mapping)
{
	if (!mapping->is_unverified)
		return;
	space->unverified_start = space->unverified_end ?
					  MIN(space->unverified_start, mapping->start) :
					  mapping->start;
	space->unverified_end = MAX(space->unverified_end, mapping->end);
}

bool space_map(struct space *space, struct mapping mapping)
{
	if (mapping.module)
		space->runtime = MAX(space->runtime, mapping.module->runtime);
	else
		space->has_generated_code |= mapping.start <= INT64_MAX;
	note_unverified(space, &mapping);
	return replace(space, mapping, true);
}

void space_unmap(struct space *space, uint64_t start, uint64_t end)
{
	replace(space, (struct mapping){ start, end }, false);
}

void space_mark_verified(struct space *space, uint64_t address)
{
	space->mappings.items[first_after(space, address)].is_unverified = false;
	space->unverified_start = space->unverified_end = 0;
	vector_for_each(mapping, &space->mappings)
		note_unverified(space, mapping);
}

struct module *space_generated(struct space *space)
{
	if (!space->generated)
		space->generated = module_create(RESULT_MODULE_ANONYMOUS, "[anonymous]");
	return space->generated;
}

struct space *space_snapshot(struct space *space)
{
	if (!space->snapshot) {
		space->snapshot = space_create(space->id, space);
		space->snapshot->version = space->version;
		space->snapshot->generated = module_get(space_generated(space));
	}
	space->snapshot->references++;
	return space->snapshot;
}
