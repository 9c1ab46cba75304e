// SPDX-License-Identifier: GPL-2.0-only
/* device_client CHECK: holds /dev/sampdrv to one part of its contract, with nothing but uapi/. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"
#include "uapi/sampdrv.h"

#define PAGE 4096
#define TABLE_MEMORY (64 << 10)
#define RING_SIZE SAMPDRV_MIN_RING_SIZE

#define expect(condition) ((condition) ? (void)0 : err(1, "line %d: %s", __LINE__, #condition))
#define expect_error(call, code) expect((long)(call) == -1 && errno == (code))

/* The caller keeps this program on CPU 0. */
struct ring {
	const uint64_t *head;
	uint64_t *tail;
};

static int device;
static struct sampdrv_event event;
static struct sampdrv_config config;

static void reset(uint32_t flags)
{
	event = (struct sampdrv_event){ 200000, SAMPDRV_EVENT_USER | SAMPDRV_EVENT_KERNEL };
	config = (struct sampdrv_config){ sizeof(config),
					  flags,
					  SAMPDRV_SAMPLER_TIMER,
					  1,
					  (uintptr_t)&event,
					  sizeof(event),
					  RING_SIZE,
					  RING_SIZE,
					  .table_memory = TABLE_MEMORY };
}

static void *map(uint64_t offset, size_t size, int protection)
{
	return mmap(NULL, size, protection, MAP_SHARED, device, (off_t)offset);
}

static struct ring begin(uint32_t flags, enum sampdrv_ring_kind kind)
{
	struct sampdrv_target self = { sizeof(self), getpid() };
	struct ring ring;

	reset(SAMPDRV_CONFIG_TARGETS | flags);
	expect(!ioctl(device, SAMPDRV_CONFIGURE, &config));
	expect(!ioctl(device, SAMPDRV_ADD_TARGET, &self));
	ring.head = map(SAMPDRV_RING_DATA(0, kind), PAGE + RING_SIZE, PROT_READ);
	ring.tail = map(SAMPDRV_RING_TAIL(0, kind), PAGE, PROT_READ | PROT_WRITE);
	expect(ring.head != MAP_FAILED && ring.tail != MAP_FAILED);
	expect(!ioctl(device, SAMPDRV_START, 0));
	return ring;
}

/* Skips to the next record of @type. Returns NULL if there is none. */
static const void *next(struct ring ring, enum sampdrv_record_type type)
{
	while (*ring.tail != __atomic_load_n(ring.head, __ATOMIC_ACQUIRE)) {
		const struct sampdrv_record *record =
			(const void *)((const char *)ring.head + PAGE + *ring.tail % RING_SIZE);

		*ring.tail += record->size;
		if (record->type == type)
			return record;
	}
	return NULL;
}

static struct sampdrv_books counts(void)
{
	struct sampdrv_books found = { .size = sizeof(found) };

	expect(!ioctl(device, SAMPDRV_BOOKS, &found));
	expect(found.taken == found.stored + found.lost + found.filtered);
	return found;
}

static int readiness(void)
{
	struct pollfd source = { .fd = device, .events = POLLIN };

	poll(&source, 1, 0);
	return source.revents;
}

#define expect_refusal(change)                                                   \
	do {                                                                     \
		reset(0);                                                        \
		change;                                                          \
		expect_error(ioctl(device, SAMPDRV_CONFIGURE, &config), EINVAL); \
	} while (0)

static void check_arguments(void)
{
	expect_error(ioctl(device, SAMPDRV_START, 0), ENXIO);
	expect_error(ioctl(device, SAMPDRV_CONFIGURE, NULL), EFAULT);
	expect_refusal(config.flags = 1U << 31);
	expect_refusal(config.sampler = 0);
	expect_refusal(config.event_count = SAMPDRV_MAX_EVENTS + 1);
	expect_refusal(config.sample_ring_size = RING_SIZE + PAGE);
	expect_refusal(config.table_memory = SAMPDRV_MAX_TABLE_MEMORY + 1);
	expect_refusal(event.period = SAMPDRV_MIN_PERIOD - 1);
	expect_refusal(event.flags = 0);
	expect_refusal(event.encoding_count = SAMPDRV_MAX_CORE_TYPES + 1);

	reset(0);
	config.sample_ring_size = SAMPDRV_MAX_RING_SIZE;
	expect_error(ioctl(device, SAMPDRV_CONFIGURE, &config), ENOMEM);
	expect(config.refusal == SAMPDRV_REFUSAL_MEMORY);

	begin(0, SAMPDRV_RING_SAMPLES);
	expect_error(ioctl(device, SAMPDRV_CONFIGURE, &config), EALREADY);
	expect_error(ioctl(device, SAMPDRV_ADD_TARGET, (&(struct sampdrv_target){ 8, 1 << 30 })),
		     ESRCH);
	expect_error(ioctl(device, _IO(SAMPDRV_IOCTL_TYPE, 200), 0), ENOTTY);
	expect_error(ioctl(device, SAMPDRV_SKIP_CPU, 1UL << 32), EINVAL);
	expect(!ioctl(device, SAMPDRV_STOP, 0));
	expect_error(ioctl(device, SAMPDRV_START, 0), EALREADY);
	expect_error(ioctl(device, SAMPDRV_SKIP_CPU, 0), EALREADY);

	device = open("/dev/" SAMPDRV_NAME, O_RDWR | O_CLOEXEC);
	begin(SAMPDRV_CONFIG_SWITCHES, SAMPDRV_RING_SAMPLES);
	expect_error(ioctl(device, SAMPDRV_SKIP_CPU, 0), EINVAL);
}

static void check_growth(void)
{
	struct {
		struct sampdrv_info info;
		uint64_t later;
	} longer = { .info.size = sizeof(longer) };
	struct sampdrv_info shorter = { .size = 8, .features = 77 };

	expect(!ioctl(device, SAMPDRV_INFO, &longer) && longer.info.cpu_limit);
	longer.later = 1;
	expect_error(ioctl(device, SAMPDRV_INFO, &longer), E2BIG);
	expect(!ioctl(device, SAMPDRV_INFO, &shorter) && shorter.cpu_limit &&
	       shorter.features == 77);
}

static void check_protection(void)
{
	struct ring ring = begin(0, SAMPDRV_RING_SAMPLES);
	uint64_t data = SAMPDRV_RING_DATA(0, 0), stored;
	struct sampdrv_books before;

	expect_error(map(data, PAGE + RING_SIZE, PROT_READ | PROT_WRITE), EACCES);
	expect_error(map(data, 2 * PAGE + RING_SIZE, PROT_READ), EINVAL);
	expect_error(map(SAMPDRV_RING_TAIL(9999, 0), PAGE, PROT_READ), ENXIO);
	expect_error(mprotect((void *)ring.head, PAGE, PROT_READ | PROT_WRITE), EACCES);

	*ring.tail = UINT64_C(1) << 60;
	/* A late timer loses samples too, but stores the one that it takes. */
	do {
		before = counts();
		while (counts().lost < before.lost + 100)
			spin(TURNS_PER_MILLION);
		stored = counts().stored;
	} while (stored != before.stored);
	expect(*ring.head == stored * sizeof(struct sampdrv_sample) && *ring.head <= RING_SIZE);
	*ring.tail = *ring.head;
	while (counts().stored == stored)
		spin(TURNS_PER_MILLION);
}

static void check_counts(void)
{
	struct ring ring = begin(0, SAMPDRV_RING_SAMPLES);
	uint64_t found = 0, paused;

	for (int lap = 0; lap < 8; lap++) {
		while (!(readiness() & POLLIN))
			spin(TURNS_PER_MILLION / 10);
		expect(*ring.head - *ring.tail >= RING_SIZE / 4);
		for (const struct sampdrv_sample *sample;
		     (sample = next(ring, SAMPDRV_RECORD_SAMPLE)); found++)
			expect(sample->pid == (uint32_t)getpid() && sample->weight >= event.period);
	}
	expect(!ioctl(device, SAMPDRV_PAUSE, 0));
	paused = counts().taken;
	spin(20 * TURNS_PER_MILLION);
	expect(!ioctl(device, SAMPDRV_STOP, 0) && (readiness() & POLLHUP));
	while (next(ring, SAMPDRV_RECORD_SAMPLE))
		found++;
	expect(counts().stored == found && counts().taken == paused);
}

static pid_t run_true(void)
{
	pid_t child = fork();

	if (!child) {
		prctl(PR_SET_NAME, "before exec");
		execl("/usr/bin/true", "true", NULL);
	}
	expect(waitpid(child, NULL, 0) == child);
	return child;
}

static void check_sideband(void)
{
	struct ring ring = begin(0, SAMPDRV_RING_SIDEBAND);
	uint32_t child = run_true();
	const struct sampdrv_task *fork, *rename, *exec, *exit;
	const struct sampdrv_mapping *mapping;

	fork = next(ring, SAMPDRV_RECORD_FORK);
	rename = next(ring, SAMPDRV_RECORD_RENAME);
	mapping = next(ring, SAMPDRV_RECORD_MAPPING);
	exec = next(ring, SAMPDRV_RECORD_EXEC);
	exit = next(ring, SAMPDRV_RECORD_EXIT);
	expect(fork && rename && mapping && exec && exit);
	expect(fork->pid == child && fork->parent_pid == (uint32_t)getpid());
	expect(fork->parent_address_space && fork->address_space != fork->parent_address_space);
	expect(!strcmp(rename->name, "before exec") && !strcmp(exec->name, "true"));
	expect(!strcmp((const char *)mapping + mapping->path_offset, "/usr/bin/true"));
	expect(mapping->address_space == exec->address_space && !mapping->handle);
	expect(exec->address_space != fork->address_space && exit->tid == child);
}

static void check_files(void)
{
	struct ring ring = begin(SAMPDRV_CONFIG_FILES, SAMPDRV_RING_SIDEBAND);
	const struct sampdrv_mapping *mapping;
	struct sampdrv_file file = { .size = sizeof(file) };
	struct stat status;
	int held;

	run_true();
	expect((mapping = next(ring, SAMPDRV_RECORD_MAPPING)));
	file.handle = mapping->handle;
	held = ioctl(device, SAMPDRV_TAKE_FILE, &file);
	expect(held >= 0 && (fcntl(held, F_GETFL) & O_PATH) && (fcntl(held, F_GETFD) & FD_CLOEXEC));
	expect(!fstat(held, &status) && status.st_ino == mapping->inode);
	sleep(2);
	expect_error(ioctl(device, SAMPDRV_TAKE_FILE, &file), ESTALE);
}

static int load_table(struct sampdrv_table *table, const struct sampdrv_row *rows, uint32_t count)
{
	table->size = sizeof(*table);
	table->rows = (uintptr_t)rows;
	table->row_count = count;
	return ioctl(device, SAMPDRV_LOAD_TABLE, table);
}

static void check_tables(void)
{
	static struct sampdrv_row rows[TABLE_MEMORY / sizeof(struct sampdrv_row)];
	const uint32_t count = sizeof(rows) / sizeof(*rows);
	struct sampdrv_table table = { .file.inode = 1 };
	uint64_t id;

	begin(SAMPDRV_CONFIG_FILES | SAMPDRV_CONFIG_STACKS, SAMPDRV_RING_SAMPLES);
	expect_error(load_table(&table, rows, 0), EINVAL);
	expect_error(load_table(&table, rows, 2), EINVAL);
	expect_error(load_table(&table, rows, SAMPDRV_MAX_TABLE_ROWS + 1), EINVAL);
	expect_error(load_table(&table, NULL, 1), EFAULT);
	expect_error(load_table(&table, &(struct sampdrv_row){ .rule.kind = 99 }, 1), EINVAL);
	expect_error(load_table(&table, &(struct sampdrv_row){ .rule.kind = SAMPDRV_RULE_SP }, 1),
		     EINVAL);
	for (uint32_t i = 0; i < count; i++)
		rows[i].offset = i;
	expect_error(load_table(&table, rows, count), ENOSPC);

	expect(!load_table(&table, rows, count * 2 / 3) && (id = table.id));
	expect_error(load_table(&table, NULL, 0), EEXIST);
	table.file.inode++;
	expect(!load_table(&table, NULL, 0) && table.id == id);

	/* Nothing maps those two, so they make room. */
	table = (struct sampdrv_table){ .file.inode = 3 };
	expect(!load_table(&table, rows, count * 2 / 3) && table.id != id);
	table = (struct sampdrv_table){ .id = id, .file.inode = 4 };
	expect_error(load_table(&table, NULL, 0), ESTALE);
}

/* Never called: its page is replaced. */
static __attribute__((aligned(4096), section("spare_text"))) void spare(void)
{
	asm volatile(".skip 4096");
}

static void check_copies(void)
{
	struct ring ring = begin(SAMPDRV_CONFIG_FILES | SAMPDRV_CONFIG_STACKS,
				 SAMPDRV_RING_SIDEBAND);
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	void *page = mmap(NULL, 4096, PROT_EXEC, flags, -1, 0);
	const struct sampdrv_mapping *mapping = next(ring, SAMPDRV_RECORD_MAPPING);
	struct sampdrv_code code = { sizeof(code) };

	expect(mapping && !(mapping->header.flags & SAMPDRV_MAPPING_MAYBE_COPY));
	expect(mremap(page, 4096, 4096, MREMAP_MAYMOVE | MREMAP_FIXED, spare) == spare);
	mapping = next(ring, SAMPDRV_RECORD_MAPPING);
	expect(mapping && mapping->start == (uintptr_t)spare);
	expect(mapping->header.flags & SAMPDRV_MAPPING_MAYBE_COPY);

	expect_error(ioctl(device, SAMPDRV_IDENTIFY_CODE, &code), EINVAL);
	code.start = mapping->start;
	code.end = mapping->end;
	expect_error(ioctl(device, SAMPDRV_IDENTIFY_CODE, &code), ESRCH);
	code.address_space = mapping->address_space;
	expect_error(ioctl(device, SAMPDRV_IDENTIFY_CODE, &code), ESTALE);
	code.time = mapping->time;
	code.flags = SAMPDRV_CODE_FILE << 1;
	expect_error(ioctl(device, SAMPDRV_IDENTIFY_CODE, &code), EINVAL);
	code.flags = SAMPDRV_CODE_FILE;
	expect(!ioctl(device, SAMPDRV_IDENTIFY_CODE, &code));
	expect_error(ioctl(device, SAMPDRV_IDENTIFY_CODE, &code), EEXIST);
}

static void spin_a_little(void)
{
	spin(TURNS_PER_MILLION / 10);
}

static void check_no_files(void)
{
	struct ring ring;

	reset(SAMPDRV_CONFIG_FILES);
	expect_error(ioctl(device, SAMPDRV_CONFIGURE, &config), EPERM);
	ring = begin(SAMPDRV_CONFIG_STACKS, SAMPDRV_RING_SAMPLES);
	expect_error(load_table(&(struct sampdrv_table){}, &(struct sampdrv_row){}, 1), EINVAL);
	for (int seen = 0; seen < 50; spin_a_little()) {
		for (const struct sampdrv_sample *sample;
		     (sample = next(ring, SAMPDRV_RECORD_SAMPLE)); seen++)
			expect(sample->stack_end != SAMPDRV_STACK_COPIED &&
			       sample->header.size == sizeof(*sample) + (sample->kernel_depth +
									 sample->user_depth) *
										sizeof(uint64_t));
	}
}

static void spin_long(void)
{
	spin(100 * TURNS_PER_MILLION);
}

static double seconds_for(void (*work)(void))
{
	struct timespec began, ended;

	clock_gettime(CLOCK_MONOTONIC, &began);
	work();
	clock_gettime(CLOCK_MONOTONIC, &ended);
	return (double)(ended.tv_sec - began.tv_sec) +
	       (double)(ended.tv_nsec - began.tv_nsec) / 1e9;
}

/* Prints how many times as long work takes, with every collection that there may be at its fastest. */
static void check_crowd(void)
{
	double alone = seconds_for(spin_long);

	reset(0);
	event.period = SAMPDRV_MIN_PERIOD;
	for (int i = 0; i < SAMPDRV_MAX_COLLECTIONS; i++) {
		expect(!ioctl(device, SAMPDRV_CONFIGURE, &config) &&
		       !ioctl(device, SAMPDRV_START, 0));
		device = open("/dev/" SAMPDRV_NAME, O_RDWR | O_CLOEXEC);
	}
	expect_error(ioctl(device, SAMPDRV_CONFIGURE, &config), EBUSY);
	expect(config.refusal == SAMPDRV_REFUSAL_TOO_MANY);
	printf("%.2f\n", seconds_for(spin_long) / alone);
}

/* Prints how many times as many samples come at an absurd rate, with two pauses a millisecond. */
static void check_restless(void)
{
	uint64_t steady;

	reset(0);
	event.period = SAMPDRV_MIN_PERIOD;
	expect(!ioctl(device, SAMPDRV_CONFIGURE, &config) && !ioctl(device, SAMPDRV_START, 0));
	spin_long();
	steady = counts().taken;
	for (int i = 0; i < 200; i++) {
		expect(!ioctl(device, SAMPDRV_PAUSE, 0) && !ioctl(device, SAMPDRV_START, 0));
		spin(TURNS_PER_MILLION / 2);
	}
	printf("%.2f\n", (double)(counts().taken - steady) / (double)steady);
}

static struct ring switch_rings[8];

/* Each frame is on a page of its own, which makes the stack dear to read. */
static __attribute__((noipa, optimize("no-omit-frame-pointer"))) void nap_below(int depth)
{
	volatile char page[PAGE] = {};

	if (depth)
		nap_below(depth - 1);
	for (int nap = 0; !depth && nap < 3000; nap++) {
		spin_a_little();
		syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = 1000 }, NULL);
		for (struct ring *ring = switch_rings; ring < switch_rings + 8 && ring->head;
		     ring++)
			*ring->tail = *ring->head;
	}
	page[0]++;
}

static void nap_deep(void)
{
	nap_below(200);
}

/* Prints how many times as long work takes, when eight collections want its stack at each switch. */
static void check_switches(void)
{
	double alone = seconds_for(nap_deep);

	for (int i = 0; i < 8; i++) {
		switch_rings[i] = begin(SAMPDRV_CONFIG_STACKS | SAMPDRV_CONFIG_SWITCHES |
						SAMPDRV_CONFIG_SWITCH_STACKS,
					SAMPDRV_RING_SWITCHES);
		device = open("/dev/" SAMPDRV_NAME, O_RDWR | O_CLOEXEC);
	}
	printf("%.2f\n", seconds_for(nap_deep) / alone);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} checks[] = { { "arguments", check_arguments },   { "growth", check_growth },
		       { "protection", check_protection }, { "counts", check_counts },
		       { "sideband", check_sideband },	   { "files", check_files },
		       { "tables", check_tables },	   { "no-files", check_no_files },
		       { "crowd", check_crowd },	   { "restless", check_restless },
		       { "switches", check_switches },	   { "copies", check_copies } };

	device = open("/dev/" SAMPDRV_NAME, O_RDWR | O_CLOEXEC);
	expect(device >= 0);
	for (size_t i = 0; argc == 2 && i < sizeof(checks) / sizeof(*checks); i++) {
		if (!strcmp(argv[1], checks[i].name)) {
			checks[i].run();
			return 0;
		}
	}
	errx(2, "usage: device_client CHECK");
}
