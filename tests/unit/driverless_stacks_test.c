// SPDX-License-Identifier: GPL-2.0-only
/* The stacks that the driverless sampler yields, of forks of the test in known states. */
#include "sampler/perf/stacks.h"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "sampler/perf/driverless.h"
#include "tests/unit/unit.h"

#define NOBODY 65534
#define PAGE 4096UL
#define MARK 0x5a5a5a5a00000000UL
#define ENOUGH 100

/*
 * These never return. Each runs on the stack at @sp with MARK plus its DWARF number in every
 * register that it does not need: a loop, reads from descriptor 0 into @buffer, and a 32-bit loop.
 */
void spin_marked(void *sp), read_marked(void *sp, void *buffer), enter_32_bit(void *code);
extern const char spinning[], reading[];
asm(".macro mark from, names:vararg\n"
    "	.set number, \\from\n"
    "	.irp name, \\names\n"
    "	movabs $0x5a5a5a5a00000000 + number, %\\name\n"
    "	.set number, number + 1\n"
    "	.endr\n"
    ".endm\n"
    ".pushsection .text\n"
    "spin_marked: mov %rdi, %rsp\n"
    "	mark 0, rax, rdx, rcx, rbx, rsi, rdi, rbp\n"
    "	mark 8, r8, r9, r10, r11, r12, r13, r14, r15\n"
    "spinning: jmp spinning\n"
    "read_marked: mov %rdi, %rsp\n"
    "	mark 6, rbp\n"
    "	xor %edi, %edi\n"
    "	mov $0x100000, %edx\n"
    "1:	xor %eax, %eax\n"
    "reading: syscall\n"
    "	jmp 1b\n"
    "enter_32_bit: push $0x23\n"
    "	push %rdi\n"
    "	lretq\n"
    ".popsection");

/* Each test is a process of its own, with one target and one sampler. */
static struct events events;
static pid_t target;
static struct sampler_request request = {
	.events = &events, .pids = &target, .pid_count = 1, .stacks = true, .ring_size = 4 << 20
};
static struct sampler *sampler;
static bool (*examine)(const struct sampdrv_sample *sample);
static size_t yielded, matches, copy_size;
static uint64_t *stack_pointer;
static uint8_t *code_32_bit;

static const uint64_t *frames_of(const struct sampdrv_sample *sample)
{
	return (const uint64_t *)(sample + 1);
}

static const struct sampdrv_stack_copy *copy_of(const struct sampdrv_sample *sample)
{
	ck_assert_uint_eq(sample->stack_end, SAMPDRV_STACK_COPIED);
	return (const void *)(frames_of(sample) + sample->kernel_depth + sample->user_depth);
}

static void take_sample(struct record_sink *sink, const struct sampdrv_sample *sample, uint32_t cpu)
{
	size_t size = sizeof(*sample) +
		      (sample->kernel_depth + sample->user_depth) * sizeof(uint64_t);

	(void)sink, (void)cpu;
	if (sample->stack_end == SAMPDRV_STACK_COPIED)
		size += sizeof(*copy_of(sample)) + copy_of(sample)->size;
	ck_assert_uint_le(sample->header.size - size,
			  sample->stack_end == SAMPDRV_STACK_COPIED ?
				  SAMPDRV_MAX_CHAIN_DEPTH * sizeof(uint64_t) :
				  0);
	ck_assert_uint_eq(frames_of(sample)[0], sample->ip);
	ck_assert_int_eq(!sample->kernel_depth, !(sample->header.flags & SAMPDRV_SAMPLE_KERNEL));
	yielded++;
	matches += examine(sample);
}

static void take_sideband(struct record_sink *sink, const struct sampdrv_record *record)
{
	(void)sink, (void)record;
}

static struct record_sink sink = { take_sample, take_sideband };

/* A stack with @size bytes in use, whose words each hold their own address. */
static void make_stack(size_t size)
{
	size_t whole = roundup(size, PAGE) + PAGE;
	char *top = mmap(NULL, whole + PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
			 0);

	top += whole;
	ck_assert(!mprotect(top, PAGE, PROT_NONE));
	stack_pointer = (uint64_t *)(top - size);
	copy_size = size;
}

static void fill_stack(void)
{
	for (size_t i = 0; i < copy_size / sizeof(uint64_t); i++)
		stack_pointer[i] = (uintptr_t)&stack_pointer[i];
}

static void start(void (*work)(void), const char *text, uint64_t interval)
{
	target = fork();
	if (!target) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		fill_stack();
		work();
	}
	events_deinit(&events);
	assert_ok(events_parse(&events, text, interval));
	assert_ok(driverless_open(&request, &sampler));
	assert_ok(sampler->operations->list(sampler, &sink));
	assert_ok(sampler->operations->start(sampler));
}

static void await_ring(void)
{
	poll(&(struct pollfd){ sampler->fd, POLLIN, 0 }, 1, 100);
}

/* Samples until @count samples have matched, and returns how many were lost. */
static uint64_t finish(size_t count)
{
	uint64_t stored = 0, lost = 0;
	struct sampdrv_books counts;

	while (matches < count) {
		ck_assert_msg(yielded < 100 * count, "only %zu samples match", matches);
		await_ring();
		sampler->operations->drain(sampler, &sink);
	}
	sampler->operations->stop(sampler);
	ck_assert(!kill(target, SIGKILL) && waitpid(target, NULL, 0) == target);
	sampler->operations->drain(sampler, &sink);
	for (uint32_t cpu = 0; cpu < sampler->cpu_limit; cpu++) {
		if (!sampler->operations->read_stats(sampler, cpu, &counts))
			continue;
		ck_assert_uint_eq(counts.taken, counts.stored + counts.lost + counts.filtered);
		stored += counts.stored;
		lost += counts.lost;
	}
	ck_assert_uint_eq(stored, yielded);
	sampler->operations->destroy(sampler);
	yielded = matches = 0;
	return lost;
}

static size_t dumped;

static void assert_dump(const struct sampdrv_stack_copy *copy)
{
	ck_assert_uint_eq(copy->start, (uintptr_t)stack_pointer);
	ck_assert_uint_eq(copy->registers[SAMPDRV_REGISTER_SP], copy->start);
	ck_assert_uint_eq(copy->registers[SAMPDRV_REGISTER_BP], MARK + SAMPDRV_REGISTER_BP);
	ck_assert_mem_eq(copy + 1, stack_pointer, copy->size);
	dumped = copy->size;
}

static bool is_spinning(const struct sampdrv_sample *sample)
{
	const struct sampdrv_stack_copy *copy;

	if (sample->ip != (uintptr_t)spinning)
		return false;
	copy = copy_of(sample);
	assert_dump(copy);
	ck_assert_uint_eq(sample->user_depth, 1);
	ck_assert_uint_eq(copy->known, (1U << SAMPDRV_REGISTER_COUNT) - 1);
	ck_assert_uint_eq(copy->registers[SAMPDRV_REGISTER_IP], sample->ip);
	for (unsigned int i = 0; i < SAMPDRV_REGISTER_IP; i++)
		ck_assert(i == SAMPDRV_REGISTER_SP || copy->registers[i] == MARK + i);
	return true;
}

static void spin(void)
{
	spin_marked(stack_pointer);
}

static size_t dump_size_at(uint64_t interval)
{
	examine = is_spinning;
	start(spin, "cpu-clock", interval);
	finish(ENOUGH);
	return dumped;
}

START_TEST(a_copy_has_every_register_and_ends_with_the_stack)
{
	make_stack(5000);
	ck_assert_uint_eq(dump_size_at(MILLISECOND), 5000);
}

/* Each of these laps its ring, so records wrap around. */
START_TEST(dumps_shrink_with_the_ring_and_the_interval)
{
	make_stack(100000);
	ck_assert_uint_eq(dump_size_at(MILLISECOND), PERF_MAX_DUMP_SIZE);
	ck_assert_double_eq_tol(dump_size_at(MILLISECOND / 10), 8600, 500);
	request.ring_size = SAMPDRV_MIN_RING_SIZE;
	ck_assert_uint_le(dump_size_at(MILLISECOND), request.ring_size / 32);
}

START_TEST(dumps_fit_the_ring_that_a_user_really_gets)
{
	if (file_read_number("/proc/sys/kernel/perf_event_paranoid", 2) <= 2)
		ck_assert(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY));
	prctl(PR_SET_DUMPABLE, 1);
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0, 0 });
	make_stack(100000);
	ck_assert_int_eq(dump_size_at(MILLISECOND) < PERF_MAX_DUMP_SIZE, getuid() == NOBODY);
}

static void await_cpu_time(uint64_t time)
{
	clockid_t clock;

	ck_assert(!clock_getcpuclockid(target, &clock));
	for (time += clock_read(clock); clock_read(clock) < time;)
		usleep(1000);
}

START_TEST(a_reader_that_never_comes_finds_its_loss_in_the_counts)
{
	make_stack(100000);
	examine = is_spinning;
	request.ring_size = 256 << 10;
	start(spin, "cpu-clock", MILLISECOND / 10);
	await_cpu_time(100 * MILLISECOND * MIN(sampler->cpu_limit, 8));
	ck_assert_uint_gt(finish(ENOUGH), 0);
}

static bool is_reading(const struct sampdrv_sample *sample)
{
	const uint64_t *frames = frames_of(sample);

	if (sample->kernel_depth < 4 || frames[sample->kernel_depth] != (uintptr_t)reading)
		return false;
	for (size_t i = 0; i < sample->kernel_depth; i++)
		ck_assert((int64_t)frames[i] < 0 && frames[i] < (uint64_t)PERF_CONTEXT_MAX);
	assert_dump(copy_of(sample));
	ck_assert_uint_eq(copy_of(sample)->registers[SAMPDRV_REGISTER_IP], (uintptr_t)reading);
	return true;
}

static void read_zeros(void)
{
	dup2(open("/dev/zero", O_RDONLY), 0);
	read_marked(stack_pointer, malloc(1 << 20));
}

START_TEST(kernel_frames_join_the_system_call_instruction)
{
	make_stack(1000);
	examine = is_reading;
	start(read_zeros, "cpu-clock", MILLISECOND);
	finish(ENOUGH);
}

static bool has_no_user_stack(const struct sampdrv_sample *sample)
{
	return sample->stack_end == SAMPDRV_STACK_WHOLE && !sample->user_depth;
}

static void exit_with_memory_to_free(void)
{
	for (;;) {
		if (!fork()) {
			(void)mmap(NULL, 32 << 20, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
			_exit(0);
		}
		wait(NULL);
	}
}

START_TEST(a_task_that_exits_has_a_whole_kernel_stack)
{
	examine = has_no_user_stack;
	start(exit_with_memory_to_free, "cpu-clock", MILLISECOND / 4);
	finish(ENOUGH / 2);
}

static bool is_unreadable(const struct sampdrv_sample *sample)
{
	return sample->ip == (uintptr_t)spinning && !copy_of(sample)->size;
}

START_TEST(a_wild_stack_pointer_is_not_called_whole)
{
	examine = is_unreadable;
	start(spin, "cpu-clock", MILLISECOND);
	finish(ENOUGH);
}

static bool is_reading_without_stack(const struct sampdrv_sample *sample)
{
	return sample->kernel_depth >= 4 && sample->user_depth &&
	       frames_of(sample)[sample->kernel_depth] == (uintptr_t)reading &&
	       !copy_of(sample)->size;
}

START_TEST(nor_is_a_system_call_whose_stack_is_absent)
{
	examine = is_reading_without_stack;
	start(read_zeros, "cpu-clock", MILLISECOND);
	finish(ENOUGH);
}

static bool is_32_bit(const struct sampdrv_sample *sample)
{
	return sample->ip == (uintptr_t)code_32_bit && sample->stack_end == SAMPDRV_STACK_32_BIT;
}

static void spin_32_bit(void)
{
	enter_32_bit(code_32_bit);
}

START_TEST(code_of_32_bits_is_marked)
{
	code_32_bit = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	memcpy(code_32_bit, spinning, 2);
	examine = is_32_bit;
	start(spin_32_bit, "cpu-clock", MILLISECOND);
	finish(ENOUGH);
}

UNIT_MAIN("driverless stacks", a_copy_has_every_register_and_ends_with_the_stack,
	  dumps_shrink_with_the_ring_and_the_interval, dumps_fit_the_ring_that_a_user_really_gets,
	  a_reader_that_never_comes_finds_its_loss_in_the_counts,
	  kernel_frames_join_the_system_call_instruction,
	  a_task_that_exits_has_a_whole_kernel_stack, a_wild_stack_pointer_is_not_called_whole,
	  nor_is_a_system_call_whose_stack_is_absent, code_of_32_bits_is_marked)
