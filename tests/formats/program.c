// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the kept results are of. It has no C library, so that they hold nobody else's code. A parent
 * serves requests with ITT tasks and generated code, and wakes a child through a pipe.
 */
#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "itt/ring.h"
#include "tests/workloads/spin.h"

#define CALL(name, ...) call(SYS_##name, (const long[6]){ __VA_ARGS__ })
#define FUNCTION static __attribute__((noipa))

/* push %rbp; mov %rsp,%rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
#define LOOP "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3"
#define NAMES "\0shop\0request\0parse\0queue"

enum name {
	SHOP = 1,
	REQUEST = 6,
	PARSE = 14,
	QUEUE = 20
};

static struct itt_shared *shared;
static void (*compiled)(long turns);

static inline long call(long number, const long arguments[6])
{
	register long fourth asm("r10") = arguments[3], fifth asm("r8") = arguments[4];
	register long sixth asm("r9") = arguments[5];

	asm volatile("syscall"
		     : "+a"(number)
		     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
		       "r"(fifth), "r"(sixth)
		     : "rcx", "r11", "memory");
	return number;
}

static void *map(size_t size, int protection, int flags, long fd)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	return (void *)CALL(mmap, 0, (long)size, protection, flags, fd);
}

static void copy(void *to, const char *from, size_t size)
{
	while (size--)
		((volatile char *)to)[size] = from[size];
}

static uint64_t now(void)
{
	struct timespec time = {};

	CALL(clock_gettime, CLOCK_MONOTONIC, (long)&time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void open_shared(void)
{
	long fd = CALL(memfd_create, (long)ITT_SHARED_NAME, MFD_ALLOW_SEALING);

	CALL(ftruncate, fd, sizeof(*shared));
	CALL(fcntl, fd, F_ADD_SEALS, F_SEAL_SHRINK);
	shared = map(sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd);
	shared->common.header.magic = ITT_MAGIC;
	shared->common.header.slot_count = 1;
	copy(shared->text, NAMES, sizeof(NAMES));
	map(ITT_PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd);
}

static void compile(void)
{
	static const char texts[] = "compiled_price\0price.script";
	struct itt_code *piece = (struct itt_code *)shared->code;
	struct itt_line *line = (struct itt_line *)(piece + 1);

	compiled = map(ITT_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
		       -1);
	copy(compiled, LOOP, sizeof(LOOP));
	*piece = (struct itt_code){ 128, 1, now(), (uintptr_t)compiled, sizeof(LOOP) };
	*line = (struct itt_line){ sizeof(LOOP), 7 };
	copy(line + 1, texts, sizeof(texts));
	shared->common.header.has_code = 1;
}

static void tell(struct itt_record record)
{
	struct itt_slot *slot = &shared->slots[0];

	record.end = now();
	record.domain = SHOP;
	record.tid = CALL(gettid, 0);
	slot->ring[slot->head % ITT_RING_RECORDS] = record;
	__atomic_add_fetch(&slot->head, 1, __ATOMIC_RELEASE);
}

static inline __attribute__((always_inline)) void checksum(void)
{
	spin(TURNS_PER_MILLION);
}

FUNCTION void parse(void)
{
	uint64_t begin = now();

	spin(2 * TURNS_PER_MILLION);
	checksum();
	tell((struct itt_record){ { begin }, .name = PARSE, .place = 1, .kind = ITT_NESTED });
}

FUNCTION void serve(int pipe, int round)
{
	uint64_t begin = now();

	parse();
	compiled(1000000);
	CALL(write, pipe, (long)"", 1);
	tell((struct itt_record){ { begin }, .name = REQUEST, .kind = ITT_NESTED });
	tell((struct itt_record){ .value = round % 4, .name = QUEUE, .kind = ITT_COUNTER });
}

FUNCTION void rest(void)
{
	CALL(nanosleep, (long)&(struct timespec){ .tv_nsec = 40000000 });
}

FUNCTION void keep_log(int pipe)
{
	CALL(prctl, 15 /* PR_SET_NAME */, (long)"logger");
	for (char byte; CALL(read, pipe, (long)&byte, 1) > 0;)
		spin(TURNS_PER_MILLION);
	CALL(exit, 0);
}

__attribute__((used, noreturn)) static void run(void)
{
	int ends[2] = {};

	CALL(pipe, (long)ends);
	if (!CALL(fork, 0)) {
		CALL(close, ends[1]);
		keep_log(ends[0]);
	}
	open_shared();
	compile();
	for (int round = 0;; round++) {
		serve(ends[1], round);
		rest();
	}
}

asm(".text; .globl _start; .type _start, @function; _start: .cfi_startproc; .cfi_undefined rip;"
    "call run; .cfi_endproc; .size _start, . - _start");
