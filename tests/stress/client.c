// SPDX-License-Identifier: GPL-2.0-only
#include "client.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "records.h"
#include "stress.h"

#define MAX_ROWS 512

bool client_open(struct client *client)
{
	*client = (struct client){ .fd = open("/dev/" SAMPDRV_NAME, O_RDWR | O_CLOEXEC) };
	return client->fd >= 0;
}

static uint32_t ring_size(const struct client *client, unsigned int kind)
{
	return kind == SAMPDRV_RING_SIDEBAND ? client->config.sideband_ring_size :
					       client->config.sample_ring_size;
}

void client_close(struct client *client)
{
	bool descriptor_first = one_in(2);

	if (descriptor_first)
		close(client->fd);
	for (unsigned int cpu = 0; cpu < MACHINE_MAX_CPUS; cpu++) {
		for (unsigned int kind = 0; kind < CLIENT_RING_KINDS; kind++) {
			const struct ring *ring = &client->rings[cpu][kind];

			if (ring->head)
				munmap((void *)ring->head, PAGE + ring_size(client, kind));
			if (ring->tail)
				munmap(ring->tail, PAGE);
		}
	}
	if (!descriptor_first)
		close(client->fd);
}

/* Cycles, instructions and branches. Intel has a fixed counter for each of the first two. */
static struct sampdrv_encoding random_encoding(void)
{
	static const struct sampdrv_encoding intel[] = { { 0x3c, .fixed_counters = 2 },
							 { 0xc0, .fixed_counters = 1 },
							 { 0xc4 } },
					     amd[] = { { 0x76 }, { 0xc0 }, { 0xc2 } };
	struct sampdrv_encoding encoding = machine_is_intel() ? random_item(intel) :
								random_item(amd);

	encoding.general_counters = UINT32_MAX;
	encoding.perf_type = PERF_TYPE_RAW;
	return encoding;
}

uint32_t random_flags(void)
{
	const uint32_t needed = SAMPDRV_CONFIG_STACKS | SAMPDRV_CONFIG_SWITCHES;
	uint32_t flags = random_word() & ALL_FLAGS;

	if (one_in(2))
		flags |= SAMPDRV_CONFIG_FILES | SAMPDRV_CONFIG_STACKS;
	return ~flags & needed ? flags & ~SAMPDRV_CONFIG_SWITCH_STACKS : flags;
}

void client_choose(struct client *client, enum sampdrv_sampler sampler, uint32_t flags)
{
	static const uint64_t periods[] = { 300007, 1000003, 3000017 };
	bool is_timer = sampler == SAMPDRV_SAMPLER_TIMER;

	client->config = (struct sampdrv_config){
		.size = sizeof(client->config),
		.flags = flags,
		.sampler = sampler,
		.event_count = is_timer || one_in(2) ? 1 : 1 + random_below(one_in(4) ? 10 : 3),
		.events = (uintptr_t)client->events,
		.event_size = sizeof(*client->events),
		.sample_ring_size = SAMPDRV_MIN_RING_SIZE << random_below(3),
		.sideband_ring_size = SAMPDRV_MIN_RING_SIZE,
		.table_memory = one_in(4) ? 2 * sizeof(struct sampdrv_row) * MAX_ROWS : 1 << 20,
	};
	for (uint32_t i = 0; i < client->config.event_count; i++) {
		client->events[i] = (struct sampdrv_event){
			.period = one_in(30) ? SAMPDRV_MIN_PERIOD : random_item(periods),
			.flags = one_in(4) ? 1 + random_below(2) :
					     SAMPDRV_EVENT_USER | SAMPDRV_EVENT_KERNEL,
			.encoding_count = !is_timer,
		};
		if (!is_timer)
			client->events[i].encodings[0] = random_encoding();
	}
}

static int ask(const struct client *client, unsigned long request, void *argument)
{
	return ioctl(client->fd, request, argument) < 0 ? errno : 0;
}

int client_configure(struct client *client)
{
	return ask(client, SAMPDRV_CONFIGURE, &client->config);
}

int client_aim_at_self(struct client *client)
{
	struct sampdrv_cgroup_target cgroup = { sizeof(cgroup),
						.path = (uintptr_t)(one_in(2) ? "/" : "/stress") };
	struct sampdrv_target process = { sizeof(process), getpid() };
	int error = 0;

	if (client->config.flags & SAMPDRV_CONFIG_TARGETS)
		error = ask(client, SAMPDRV_ADD_TARGET, &process);
	if (!error && (client->config.flags & SAMPDRV_CONFIG_CGROUPS))
		error = ask(client, SAMPDRV_ADD_CGROUP, &cgroup);
	return error;
}

static int map_ring(struct client *client, unsigned int cpu, unsigned int kind)
{
	struct ring *ring = &client->rings[cpu][kind];
	void *head, *tail;

	if (!ring->tail) {
		tail = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, client->fd,
			    (off_t)SAMPDRV_RING_TAIL(cpu, kind));
		/* The CPU has not been online, or the collection has no such rings. */
		if (tail == MAP_FAILED)
			return errno == ENXIO ? 0 : errno;
		ring->tail = tail;
	}
	head = mmap(NULL, PAGE + ring_size(client, kind), PROT_READ, MAP_SHARED, client->fd,
		    (off_t)SAMPDRV_RING_DATA(cpu, kind));
	if (head == MAP_FAILED)
		return errno;
	ring->head = head;
	return 0;
}

int client_map_rings(struct client *client)
{
	int error = 0;

	for (unsigned int cpu = 0; cpu < machine_cpu_count(); cpu++) {
		for (unsigned int kind = 0; kind < CLIENT_RING_KINDS && !error; kind++) {
			if (!client->rings[cpu][kind].head)
				error = map_ring(client, cpu, kind);
		}
	}
	return error;
}

int client_list(struct client *client, unsigned long request, pid_t thread)
{
	uint64_t buffer[2UL * SAMPDRV_MAX_SIDEBAND_SIZE / sizeof(uint64_t)];
	struct sampdrv_list list = { sizeof(list), thread, 0, (uintptr_t)buffer, sizeof(buffer) };
	int error;

	while (!(error = ask(client, request, &list)) && list.used) {
		expect(list.used <= sizeof(buffer));
		for (uint32_t done = 0; done < list.used;)
			done += record_check(client, SAMPDRV_RING_SIDEBAND, (char *)buffer + done,
					     list.used - done);
	}
	return error;
}

int client_take_file(struct client *client)
{
	struct sampdrv_file file = { sizeof(file), client->last_file.handle, random_below(2) };
	int fd = ioctl(client->fd, SAMPDRV_TAKE_FILE, &file);

	if (fd < 0)
		return errno;
	expect(!client->without_files && (fcntl(fd, F_GETFL) & O_PATH));
	close(fd);
	return 0;
}

static struct sampdrv_rule random_rule(void)
{
	struct sampdrv_rule rule = { .kind = random_below(SAMPDRV_RULE_MOVABLE_STACK + 1) };

	if (one_in(2))
		rule.kind = one_in(16) ? SAMPDRV_RULE_FAR_SP + 1 + random_below(127) :
					 SAMPDRV_RULE_SP;
	if (rule.kind == SAMPDRV_RULE_SP || rule.kind == SAMPDRV_RULE_BP ||
	    rule.kind >= SAMPDRV_RULE_SAVED_CONTEXT) {
		rule.words = 1 + random_below(one_in(8) ? UINT16_MAX : 8);
		rule.saved_bp = random_below(one_in(8) ? 256 : 4);
	}
	if (rule.kind == SAMPDRV_RULE_MOVABLE_STACK)
		rule.saved_bp &= 2;
	return rule;
}

uint32_t random_rows(struct sampdrv_row *rows, uint32_t capacity, uint64_t size)
{
	uint32_t count = 1 + random_below(capacity), offset = 0;

	for (uint32_t i = 0; i < count; i++) {
		rows[i] = (struct sampdrv_row){ offset, random_rule() };
		offset += 1 + random_below(1 + (uint32_t)size / count);
	}
	return count;
}

int client_load_table(struct client *client)
{
	const struct sampdrv_mapping *file = &client->last_file;
	struct sampdrv_row rows[MAX_ROWS];
	struct sampdrv_table table = { .size = sizeof(table),
				       .file = { file->inode, file->file_size, file->modified,
						 file->changed, file->device, file->generation } };
	int error;

	/* A file that nothing maps, so that tables are pushed out. */
	if (one_in(3))
		table.file.inode = random_word();
	if (client->table_id && one_in(3)) {
		table.id = client->table_id;
	} else {
		table.row_count = random_rows(rows, MAX_ROWS, file->file_size);
		table.rows = (uintptr_t)rows;
	}
	error = ask(client, SAMPDRV_LOAD_TABLE, &table);
	if (!error) {
		expect(!client->without_files && table.id);
		client->table_id = table.id;
	}
	return error;
}

static void drain_ring(struct client *client, struct ring *ring, unsigned int kind)
{
	uint64_t head = __atomic_load_n(ring->head, __ATOMIC_ACQUIRE);
	uint32_t size = ring_size(client, kind);

	expect(head - ring->position <= size);
	while (ring->position != head) {
		uint32_t offset = ring->position % size;
		const struct sampdrv_record *record =
			(const void *)((const char *)ring->head + PAGE + offset);

		ring->samples += record->type == SAMPDRV_RECORD_SAMPLE;
		ring->position += record_check(client, kind, record, size - offset);
		expect(ring->position <= head);
	}
	__atomic_store_n(ring->tail, head, __ATOMIC_RELEASE);
}

void client_drain(struct client *client)
{
	for (unsigned int cpu = 0; cpu < MACHINE_MAX_CPUS; cpu++) {
		for (unsigned int kind = 0; kind < CLIENT_RING_KINDS; kind++) {
			if (client->rings[cpu][kind].head)
				drain_ring(client, &client->rings[cpu][kind], kind);
		}
	}
}

struct tally client_audit(struct client *client)
{
	struct tally tally = {};

	expect(!client_map_rings(client));
	client_drain(client);
	for (unsigned int cpu = 0; cpu < machine_cpu_count(); cpu++) {
		struct sampdrv_books counts = { sizeof(counts), cpu };

		expect(!ask(client, SAMPDRV_BOOKS, &counts));
		expect(counts.taken == counts.stored + counts.lost + counts.filtered);
		expect(counts.stored == client->rings[cpu][SAMPDRV_RING_SAMPLES].samples);
		tally.taken += counts.taken;
		tally.stored += counts.stored;
		tally.lost += counts.lost;
		tally.filtered += counts.filtered;
	}
	return tally;
}
