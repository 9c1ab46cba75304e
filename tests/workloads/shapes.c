// SPDX-License-Identifier: GPL-2.0-only
/*
 * shapes MILLIONS SHAPE...: for each shape in turn, runs about that many million instructions under
 * a call stack of that kind. Each is main > SHAPE > ..., and most end in work().
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "spin.h"

/* The empty statement after a call keeps it from being a jump. */
#define FRAME static __attribute__((noipa))
#define keep_frame() asm volatile("" ::: "memory")

static unsigned long millions;

FRAME void work(void)
{
	spin(millions * TURNS_PER_MILLION);
}

FRAME int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

FRAME void sorting(void)
{
	static int numbers[2000];

	for (unsigned long round = 0; round < millions * 2; round++) {
		for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
			numbers[i] = (int)((i + round) * 2654435761 % 1000003);
		qsort(numbers, sizeof(numbers) / sizeof(*numbers), sizeof(*numbers), compare);
	}
}

FRAME void copying(void)
{
	static char from[512], to[512];
	static volatile size_t size = sizeof(from);

	for (unsigned long round = 0; round < millions * 15000; round++) {
		memcpy(to, from, size);
		asm volatile("" : : "r"(to), "r"(from) : "memory");
	}
}

FRAME void reading(void)
{
	static char bytes[16384];
	int fd = open("/dev/urandom", O_RDONLY);

	for (unsigned long round = 0; round < millions * 3; round++) {
		if (read(fd, bytes, sizeof(bytes)) < 0)
			err(1, "read");
	}
	close(fd);
}

FRAME void timing(void)
{
	struct timespec now;

	for (unsigned long round = 0; round < millions * 20000; round++)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

FRAME void descend(int levels) // NOLINT(misc-no-recursion)
{
	volatile char locals[256];

	locals[0] = 0;
	if (levels > 1)
		descend(levels - 1);
	else
		work();
	locals[1] = locals[0];
}

FRAME void deep(void)
{
	descend(300);
	keep_frame();
}

FRAME void too_deep(void)
{
	descend(600);
	keep_frame();
}

FRAME void huge(void)
{
	volatile char locals[3 << 20];

	locals[0] = 0;
	work();
	locals[1] = locals[0];
}

FRAME void handler(int number)
{
	(void)number;
	work();
	keep_frame();
}

FRAME void signalled(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL);
	raise(SIGUSR1);
	keep_frame();
}

FRAME void *thread_start(void *unused)
{
	work();
	keep_frame();
	return unused;
}

FRAME void threaded(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, thread_start, NULL) || pthread_join(thread, NULL))
		errx(1, "no thread");
}

/* gcc describes this frame by expressions, which the driver's tables cannot hold. */
FRAME void realigned(void)
{
	_Alignas(64) volatile char aligned[64];
	volatile char *room = __builtin_alloca(millions % 64 + 1);

	*room = aligned[0] = 0;
	work();
	aligned[1] = *room;
}

static void *generate(const char *code, size_t size)
{
	void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED || mprotect(memcpy(page, code, size), size, PROT_READ | PROT_EXEC))
		err(1, "no generated code");
	return page;
}

#define GENERATE(code) ((void (*)(void (*)(void)))generate(code, sizeof(code)))

/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
FRAME void generated(void)
{
	GENERATE("\x55\x48\x89\xe5\xff\xd7\x5d\xc3")(work);
	keep_frame();
}

/* push %rbx; push %r12; push %rax; call *%rdi; pop %rax; pop %r12; pop %rbx; ret. rbp is its caller's. */
FRAME void frameless(void)
{
	asm volatile("" : : "r"(__builtin_frame_address(0)));
	GENERATE("\x53\x41\x54\x50\xff\xd7\x58\x41\x5c\x5b\xc3")(work);
	keep_frame();
}

FRAME void in_fiber(void)
{
	work();
	keep_frame();
}

FRAME void fiber(void)
{
	static char stack[1 << 16];
	ucontext_t home, away;

	getcontext(&away);
	away.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	away.uc_link = &home;
	makecontext(&away, in_fiber, 0);
	swapcontext(&home, &away);
}

#define SIDE(name)                            \
	FRAME void in_##name(void)            \
	{                                     \
		spin(TURNS_PER_MILLION / 50); \
	}                                     \
	FRAME void name(void)                 \
	{                                     \
		under_large_frame(in_##name); \
		keep_frame();                 \
	}

/* Most of it is never touched, and no copy would hold it anyway. */
FRAME void under_large_frame(void (*callee)(void))
{
	volatile char locals[300 << 10];

	locals[0] = 0;
	callee();
	locals[1] = locals[0];
}

SIDE(left)
SIDE(right)

/* The two stacks differ only beyond the large frame and at the leaf, and change within microseconds. */
FRAME void alternating(void)
{
	for (unsigned long round = 0; round < millions * 25; round++) {
		left();
		right();
	}
}

FRAME void on_other_stack(void)
{
	static char stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	raise(SIGUSR1);
	keep_frame();
}

/* Each exec has to free the child's memory, when the old stack is gone and the new is not there. */
FRAME void execing(void)
{
	for (unsigned long round = 0; round < millions; round++) {
		if (!fork()) {
			(void)mmap(NULL, 32 << 20, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
			execl("/bin/true", "true", NULL);
			_exit(1);
		}
		wait(NULL);
	}
}

/* The stack pointer is in turn 0, in the kernel, and no address at all. */
FRAME void wild(void)
{
	static const uint64_t pointers[] = { 0, 0xffffffff81000000, 0x8000000000000000 };

	for (size_t i = 0; i < sizeof(pointers) / sizeof(*pointers); i++) {
		uint64_t pointer = pointers[i], turns = millions * 1000000 / 6;

		asm volatile("xchg %0, %%rsp; 1: dec %1; jnz 1b; xchg %0, %%rsp"
			     : "+r"(pointer), "+r"(turns)
			     :
			     : "cc");
	}
}

/* The text is nowhere but on the stack: it is "SECRETSECRET..." with each letter moved up by one. */
FRAME void secret(void)
{
	volatile char text[600];

	for (size_t i = 0; i < sizeof(text); i++)
		text[i] = (char)("SECRET"[i % 6] + 1);
	realigned();
	text[0] = 0;
}

int main(int argc, char **argv)
{
#define SHAPE(name)         \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} shapes[] = { SHAPE(sorting),	   SHAPE(copying),	  SHAPE(reading),
		       SHAPE(timing),	   SHAPE(deep),		  SHAPE(too_deep),
		       SHAPE(signalled),   SHAPE(threaded),	  SHAPE(realigned),
		       SHAPE(generated),   SHAPE(wild),		  SHAPE(secret),
		       SHAPE(huge),	   SHAPE(frameless),	  SHAPE(fiber),
		       SHAPE(alternating), SHAPE(on_other_stack), SHAPE(execing) };
	const size_t count = sizeof(shapes) / sizeof(*shapes);

	if (argc < 3)
		errx(2, "usage: shapes MILLIONS SHAPE...");
	millions = strtoul(argv[1], NULL, 10);
	for (char **name = argv + 2; *name; name++) {
		size_t i = 0;

		while (i < count && strcmp(shapes[i].name, *name) != 0)
			i++;
		if (i == count)
			errx(2, "there is no shape '%s'", *name);
		shapes[i].run();
	}
	return 0;
}
