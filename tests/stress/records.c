// SPDX-License-Identifier: GPL-2.0-only
#include "records.h"

#include <string.h>

#include "stress.h"
#include "uapi/sampdrv_switch.h"

/* The tasks outside have far higher numbers. */
#define MAX_CONFINED_PID 20000

static void check_ids(const struct client *client, uint32_t pid, uint32_t tid)
{
	expect(!client->confined ||
	       (pid && tid && pid < MAX_CONFINED_PID && tid < MAX_CONFINED_PID));
}

static uint32_t check_chain(const struct sampdrv_section *section)
{
	expect(section->type == SAMPDRV_SECTION_CHAIN && !section->reserved);
	expect(section->size > sizeof(*section) &&
	       section->size <= sizeof(*section) + SAMPDRV_MAX_CHAIN_DEPTH * sizeof(uint64_t));
	return section->size;
}

static void check_sample(const struct client *client, const struct sampdrv_sample *sample)
{
	const uint32_t size = sample->header.size;
	uint32_t used = sizeof(*sample);

	expect(size >= used);
	check_ids(client, sample->pid, sample->tid);
	expect(sample->kernel_depth <= SAMPDRV_MAX_KERNEL_DEPTH);
	expect(sample->user_depth <= SAMPDRV_MAX_USER_DEPTH);
	used += (sample->kernel_depth + sample->user_depth) * sizeof(uint64_t);
	if (sample->stack_end == SAMPDRV_STACK_COPIED) {
		const struct sampdrv_stack_copy *copy = (const void *)((const char *)sample + used);

		expect(!client->without_files && size >= used + sizeof(*copy));
		expect(copy->size <= SAMPDRV_MAX_STACK_COPY);
		expect(!copy->size || (int64_t)copy->start >= 0);
		used += sizeof(*copy) + copy->size;
		if (size > used)
			used += check_chain((const void *)((const char *)sample + used));
	} else {
		expect(sample->stack_end <= SAMPDRV_STACK_32_BIT);
	}
	expect(size == used);
	if (sample->header.type != SAMPDRV_RECORD_SAMPLE)
		return;
	expect(sample->event < client->config.event_count);
	expect(sample->weight >= client->events[sample->event].period);
	/* A counter's interrupt can come in a mode that it did not count. */
	if (client->config.sampler != SAMPDRV_SAMPLER_TIMER)
		return;
	expect(client->events[sample->event].flags &
	       (sample->header.flags & SAMPDRV_SAMPLE_KERNEL ? SAMPDRV_EVENT_KERNEL :
							       SAMPDRV_EVENT_USER));
}

/* What follows a path's end must be zero, and not whatever the kernel had there. */
static void check_path(const struct sampdrv_record *record, uint32_t offset)
{
	const char *bytes = (const char *)record;

	expect(offset < record->size && record->size <= SAMPDRV_MAX_SIDEBAND_SIZE);
	offset += strnlen(bytes + offset, record->size - offset);
	expect(offset < record->size);
	for (; offset < record->size; offset++)
		expect(!bytes[offset]);
}

static void check_mapping(struct client *client, const struct sampdrv_mapping *mapping)
{
	expect(mapping->header.size > sizeof(*mapping) && mapping->start < mapping->end);
	expect(!mapping->handle || !client->without_files);
	check_ids(client, mapping->pid, mapping->tid);
	check_path(&mapping->header, mapping->path_offset);
	if (mapping->header.flags & SAMPDRV_MAPPING_FILE)
		client->last_file = *mapping;
}

static void check_sideband(struct client *client, const struct sampdrv_record *record)
{
	const struct sampdrv_task *task = (const void *)record;

	if (record->type == SAMPDRV_RECORD_MAPPING) {
		check_mapping(client, (const void *)record);
	} else if (record->type == SAMPDRV_RECORD_CGROUP) {
		check_path(record, ((const struct sampdrv_cgroup *)record)->path_offset);
	} else {
		expect(record->type >= SAMPDRV_RECORD_TASK && record->type <= SAMPDRV_RECORD_EXIT);
		expect(record->size == sizeof(*task) && memchr(task->name, 0, sizeof(task->name)));
		check_ids(client, task->pid, task->tid);
	}
}

static void check_switch(const struct client *client, const struct sampdrv_switch *record)
{
	uint16_t type = record->header.type;

	if (type == SAMPDRV_RECORD_SWITCH_OUT) {
		check_sample(client, (const void *)record);
		return;
	}
	expect(type >= SAMPDRV_RECORD_SWITCH_IN && type <= SAMPDRV_RECORD_THROTTLED);
	expect(record->header.size ==
	       (type == SAMPDRV_RECORD_WAKING ? sizeof(struct sampdrv_waking) : sizeof(*record)));
	if (type != SAMPDRV_RECORD_THROTTLED)
		check_ids(client, record->pid, record->tid);
}

uint32_t record_check(struct client *client, unsigned int kind, const void *record, uint32_t room)
{
	const struct sampdrv_record *header = record;

	expect(header->size && header->size <= room && !(header->size % sizeof(uint64_t)));
	if (header->type == SAMPDRV_RECORD_PADDING) {
		expect(header->size == room);
		return room;
	}
	expect(!client->confined || !memmem(record, header->size, OUTSIDER, strlen(OUTSIDER)));
	if (kind == SAMPDRV_RING_SIDEBAND) {
		check_sideband(client, header);
	} else if (kind == SAMPDRV_RING_SWITCHES) {
		check_switch(client, record);
	} else {
		expect(header->type == SAMPDRV_RECORD_SAMPLE);
		check_sample(client, record);
	}
	return header->size;
}
