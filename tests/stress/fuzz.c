// SPDX-License-Identifier: GPL-2.0-only
/*
 * A seeded fuzzer. Requests start valid and are then damaged, so that most get past the first
 * check. One thread reads each collection and checks what it is given. Another races it on the
 * same file with damaged requests, and writes to its rings' tails.
 */
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"
#include "disturbances.h"
#include "identity.h"
#include "netlink.h"
#include "stress.h"
#include "tests/workloads/spin.h"

#define STEPS_IN_A_LIFE 200
#define REQUEST_COUNT (_IOC_NR(SAMPDRV_IDENTIFY_CODE) + 1)
#define MAX_ROWS 64

union argument {
	uint32_t size;
	struct sampdrv_info info;
	struct sampdrv_config config;
	struct sampdrv_target target;
	struct sampdrv_cgroup_target cgroup;
	struct sampdrv_file file;
	struct sampdrv_list list;
	struct sampdrv_status status;
	struct sampdrv_books counts;
	struct sampdrv_table table;
	struct sampdrv_code code;
	char page[PAGE + sizeof(uint64_t)];
};

static const struct identity *identity;
static struct family family;
static struct client client;
static atomic_ulong accepted[REQUEST_COUNT], refused;

/* The driver reads and writes here, and nowhere else that is mapped. */
static _Thread_local union {
	struct sampdrv_event events[SAMPDRV_MAX_EVENTS];
	struct sampdrv_row rows[MAX_ROWS];
	char bytes[8 * SAMPDRV_MAX_SIDEBAND_SIZE];
} area;

static uint64_t awkward_number(void)
{
	uint64_t power = 1ULL << random_below(64);
	const uint64_t numbers[] = { 0, random_below(40), power, power - 1, -power, random_word() };

	return random_item(numbers);
}

static void damage(void *bytes, size_t size)
{
	while (one_in(2)) {
		size_t width = 1UL << random_below(4);
		uint64_t number = awkward_number();

		if (width <= size)
			memcpy((char *)bytes + random_below(size / width) * width, &number, width);
	}
}

static uint64_t pointer_to_area(void)
{
	const uint64_t wild[] = { 0, 1, 0x7ffffffffffc, 0x8000000000000000, 0xffffffff81000000 };

	return one_in(10) ? random_item(wild) : (uintptr_t)&area;
}

static void make_config(struct sampdrv_config *config)
{
	struct client model;

	client_choose(&model, SAMPDRV_SAMPLER_PMU + random_below(3), random_flags());
	*config = model.config;
	memcpy(area.events, model.events, config->event_count * sizeof(*area.events));
	damage(area.events, config->event_count * sizeof(*area.events));
}

static void make_cgroup_path(void)
{
	static const char *const parts[] = { "/", "/stress", "/a", "/..", "a", "\n" };
	char *end = area.bytes;

	for (uint64_t count = random_below(one_in(10) ? 3000 : 4); count--;)
		end = stpcpy(end, random_item(parts));
	*end = 0;
}

/* The first mapping in a list has the id of this process's address space. */
static void make_code(struct sampdrv_code *code)
{
	struct sampdrv_list list = { sizeof(list), getpid(), .buffer = (uintptr_t)&area,
				     .capacity = SAMPDRV_MAX_SIDEBAND_SIZE };

	if (!ioctl(client.fd, SAMPDRV_LIST_MAPPINGS, &list) && list.used)
		code->address_space = ((const struct sampdrv_mapping *)&area)->address_space;
	code->flags = random_below(2);
	code->start = random_word() >> 17;
	code->end = code->start + (PAGE << random_below(20));
	code->file.inode = random_below(8);
}

/* Fills in a request that makes sense, and returns its size. */
static uint32_t make_argument(unsigned long request, union argument *argument)
{
	switch (request) {
	case SAMPDRV_CONFIGURE:
		make_config(&argument->config);
		return sizeof(argument->config);
	case SAMPDRV_ADD_TARGET:
		argument->target.pid = one_in(2) ? getpid() : (pid_t)random_below(100);
		return sizeof(argument->target);
	case SAMPDRV_ADD_CGROUP:
		make_cgroup_path();
		return sizeof(argument->cgroup);
	case SAMPDRV_TAKE_FILE:
		argument->file.handle = random_below(4);
		return sizeof(argument->file);
	case SAMPDRV_LIST_TASKS:
	case SAMPDRV_LIST_MAPPINGS:
		argument->list.tid = one_in(2) ? getpid() : (pid_t)random_below(100);
		argument->list.capacity = SAMPDRV_MAX_SIDEBAND_SIZE << random_below(4);
		return sizeof(argument->list);
	case SAMPDRV_LOAD_TABLE:
		argument->table.row_count = random_rows(area.rows, MAX_ROWS, 1 << 20);
		argument->table.file.inode = random_below(8);
		damage(area.rows, argument->table.row_count * sizeof(*area.rows));
		return sizeof(argument->table);
	case SAMPDRV_IDENTIFY_CODE:
		make_code(&argument->code);
		return sizeof(argument->code);
	case SAMPDRV_BOOKS:
		argument->counts.cpu = random_below(machine_cpu_count() + 1);
		return sizeof(argument->counts);
	default:
		return request == SAMPDRV_INFO ? sizeof(argument->info) : sizeof(argument->status);
	}
}

/* After the damage, which could otherwise point the driver at this program's own memory. */
static void set_pointer(unsigned long request, union argument *argument)
{
	if (request == SAMPDRV_CONFIGURE)
		argument->config.events = pointer_to_area();
	else if (request == SAMPDRV_ADD_CGROUP)
		argument->cgroup.path = pointer_to_area();
	else if (request == SAMPDRV_LOAD_TABLE)
		argument->table.rows = pointer_to_area();
	else if (request == SAMPDRV_LIST_TASKS || request == SAMPDRV_LIST_MAPPINGS)
		argument->list.buffer = pointer_to_area();
}

static bool is_documented(int error)
{
	static const int errors[] = { EINVAL, EFAULT, E2BIG,  ENXIO,  EALREADY,	 ENOTTY,
				      ESRCH,  EAGAIN, ESTALE, EPERM,  EEXIST,	 ENOSPC,
				      ENOMEM, EBUSY,  ERANGE, ENODEV, EOPNOTSUPP };

	for (size_t i = 0; i < COUNT_OF(errors); i++) {
		if (error == errors[i])
			return true;
	}
	return false;
}

static bool takes_a_number(unsigned long request)
{
	return request == SAMPDRV_START || request == SAMPDRV_PAUSE || request == SAMPDRV_STOP ||
	       request == SAMPDRV_SKIP_CPU;
}

static void send_request(int fd, unsigned long request)
{
	union argument argument = {};
	uint64_t word = (uintptr_t)&argument;
	int result;

	argument.size = make_argument(request, &argument);
	damage(&argument, argument.size);
	set_pointer(request, &argument);
	/* Valid ones would soon leave nothing to sample. */
	if (takes_a_number(request))
		word = request == SAMPDRV_START || one_in(50) ? random_below(2) :
								awkward_number() | 64;
	else if (one_in(30))
		word = pointer_to_area();
	result = ioctl(fd, request, word);
	expect(result >= 0 || is_documented(errno));
	expect(result < 0 || identity->may_take_files ||
	       (request != SAMPDRV_TAKE_FILE && request != SAMPDRV_LOAD_TABLE &&
		request != SAMPDRV_IDENTIFY_CODE));
	if (result < 0)
		refused++;
	else
		accepted[_IOC_NR(request)]++;
	if (result > 0)
		close(result);
}

static void send_any_request(void)
{
	send_request(client.fd, _IO(SAMPDRV_IOCTL_TYPE, random_below(REQUEST_COUNT + 1)));
}

static void configure_another_file(void)
{
	struct client other;

	expect(client_open(&other));
	send_request(other.fd, one_in(8) ? SAMPDRV_BOOKS : SAMPDRV_CONFIGURE);
	send_request(other.fd, SAMPDRV_START);
	poll(&(struct pollfd){ other.fd, POLLIN }, 1, 0);
	client_close(&other);
}

/* The records are never to be writable, whatever is asked for. */
static void map_anything(void)
{
	uint64_t offset = SAMPDRV_RING_TAIL(random_below(machine_cpu_count() + 1),
					    random_below(SAMPDRV_RING_KINDS)) +
			  PAGE * random_below(3);
	const size_t sizes[] = { PAGE, 2 * PAGE, PAGE + client.config.sample_ring_size };
	size_t size = random_item(sizes);
	void *ring = mmap(NULL, size, (int)random_below(8), one_in(4) ? MAP_PRIVATE : MAP_SHARED,
			  client.fd, (off_t)(one_in(20) ? awkward_number() & -PAGE : offset));

	if (ring == MAP_FAILED)
		return;
	expect(mprotect(ring, size, PROT_EXEC));
	expect(size == PAGE || mprotect(ring, size, PROT_WRITE));
	expect(mremap(ring, size, size + PAGE, MREMAP_MAYMOVE) == MAP_FAILED);
	madvise(ring, size, MADV_DONTNEED);
	munmap(ring, size);
}

static void send_to_family(void)
{
	struct message message = family_request(
		&family, one_in(2) ? SAMPDRV_CMD_LIST : SAMPDRV_CMD_STOP, awkward_number());
	uint32_t size = message.header.nlmsg_len;
	int error;

	if (one_in(2)) {
		error = family_call(&family, &message, size);
		expect(identity->may_administer ? !error || error == ENOENT || error == EALREADY :
						  error == EPERM);
		return;
	}
	size += random_below(16);
	damage(&message, size);
	message.header.nlmsg_type = family.id;
	family_call(&family, &message, size);
}

/* A tail ahead of the true one lets records be overwritten, so the reader must stop trusting them. */
static void write_to_tails(void)
{
	struct ring *ring =
		&client.rings[random_below(machine_cpu_count())][random_below(CLIENT_RING_KINDS)];

	if (!ring->head)
		return;
	damage(ring->tail, PAGE);
	*ring->tail = one_in(2) ? awkward_number() : *ring->head + awkward_number();
	spin(TURNS_PER_MILLION / 4);
}

static void *race(void *seed)
{
	static void (*const steps[])(void) = { send_any_request, send_any_request, send_any_request,
					       send_any_request, map_anything,	   send_to_family };

	random_seed(*(uint64_t *)seed);
	for (int step = 0; step < STEPS_IN_A_LIFE; step++) {
		if (one_in(40))
			configure_another_file();
		else
			random_item(steps)();
	}
	return NULL;
}

static void read_honestly(void)
{
	client_drain(&client);
	client_list(&client, one_in(4) ? SAMPDRV_LIST_TASKS : SAMPDRV_LIST_MAPPINGS, getpid());
	client_take_file(&client);
	client_load_table(&client);
	if (one_in(3))
		disturbances[one_in(2) ? DISTURB_MAPPINGS : DISTURB_THREADS].step();
	spin(TURNS_PER_MILLION / 2);
}

static void check_counts_after_forged_tails(void)
{
	for (unsigned int cpu = 0; cpu < machine_cpu_count(); cpu++) {
		struct sampdrv_books counts = { sizeof(counts), cpu };

		expect(!ioctl(client.fd, SAMPDRV_BOOKS, &counts));
		expect(counts.taken == counts.stored + counts.lost + counts.filtered);
	}
}

static void live_once(void)
{
	uint32_t allowed = identity->may_take_files ? ALL_FLAGS : ~SAMPDRV_CONFIG_FILES;
	bool forges_tails = one_in(4);
	uint64_t seed = random_word();
	pthread_t racer;

	expect(client_open(&client));
	client.without_files = !identity->may_take_files;
	client.confined = identity->confined;
	client_choose(&client, SAMPDRV_SAMPLER_PMU + random_below(3), random_flags() & allowed);
	expect(!client_configure(&client) && !client_aim_at_self(&client));
	expect(!client_map_rings(&client) && !ioctl(client.fd, SAMPDRV_START, 0));
	expect(!pthread_create(&racer, NULL, race, &seed));
	do
		(forges_tails ? write_to_tails : read_honestly)();
	while (pthread_tryjoin_np(racer, NULL));
	expect(!ioctl(client.fd, SAMPDRV_STOP, 0) || errno == EALREADY);
	if (forges_tails)
		check_counts_after_forged_tails();
	else
		client_audit(&client);
	client_close(&client);
	machine_await_quiet();
}

void run_fuzzer(const char *name, uint64_t seed, uint64_t steps)
{
	machine_set_watchdog(false);
	identity = identity_assume(name);
	random_seed(seed);
	expect(family_open(&family));
	/* An administrator in a pid namespace hears of collections, but may not list or stop them. */
	expect(family_join(&family) == (identity->may_take_files ? 0 : EPERM));
	if (!identity->may_open) {
		expect(!client_open(&client) && errno == EPERM);
		while (steps--)
			send_to_family();
		return;
	}
	for (uint64_t step = 0; step < steps; step += STEPS_IN_A_LIFE)
		live_once();
	printf("refused %lu, accepted", refused);
	for (size_t i = 0; i < REQUEST_COUNT; i++)
		printf(" %lu", accepted[i]);
	printf("\n");
}
