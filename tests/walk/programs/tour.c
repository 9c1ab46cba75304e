// SPDX-License-Identifier: GPL-2.0-only
/* Passes once through each kind of frame that is hard to unwind. It is meant to be single-stepped. */
#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define ALTERNATE_STACK_SIZE (64 << 10)

static volatile int length = 100;
static jmp_buf landing;

/* After a call, it also keeps that from becoming a jump. */
static APART void use(void *pointer)
{
	asm volatile("" : : "r"(pointer) : "memory");
}

static APART int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static APART void in_libc(void)
{
	int numbers[] = { 5, 3, 8, 1, 9, 2, 7 };
	struct timespec time;
	char text[64];

	qsort(numbers, sizeof(numbers) / sizeof(*numbers), sizeof(*numbers), compare);
	clock_gettime(CLOCK_MONOTONIC, &time);
	snprintf(text, sizeof(text), "%d %f", numbers[0], 1.0 / length);
	use(text);
}

static APART void with_alloca(void)
{
	use(alloca(length));
	use(NULL);
}

/* gcc then finds the caller through r10, and later through memory. */
static APART void over_aligned(void)
{
	char aligned[64] __attribute__((aligned(64)));

	use(aligned);
	use(alloca(length));
	with_alloca();
	use(NULL);
}

static APART void huge_frame(void)
{
	char bytes[600 << 10];

	use(bytes);
	use(NULL);
}

/* Its caller is found through rbp, which this one uses for something else. */
static APART void without_frame_pointer(void)
{
#ifdef __OPTIMIZE__
	asm volatile("mov $1, %%ebp; mov $2, %%ebx" : : : "rbp", "rbx");
#endif
	use(NULL);
	use(NULL);
}

static APART void recurse(int depth)
{
	use(alloca(length));
	if (depth)
		recurse(depth - 1);
	without_frame_pointer();
	use(NULL);
}

static APART void jump_back(void)
{
	longjmp(landing, 1);
}

static APART void leave_frames(void)
{
	if (!setjmp(landing))
		jump_back();
	if (!vfork()) /* NOLINT: the child only exits */
		_exit(0);
}

static void inner_handler(int number)
{
	use(&number);
}

static void outer_handler(int number)
{
	raise(SIGUSR2);
	use(&number);
}

static void handle(int number, void (*handler)(int), int flags)
{
	sigaction(number, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
}

static APART void in_signals(void)
{
	stack_t stack = { .ss_sp = mmap(NULL, ALTERNATE_STACK_SIZE, PROT_READ | PROT_WRITE,
					MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
			  .ss_size = ALTERNATE_STACK_SIZE };

	handle(SIGUSR2, inner_handler, 0);
	handle(SIGUSR1, outer_handler, 0);
	raise(SIGUSR1);
	sigaltstack(&stack, NULL);
	handle(SIGUSR1, outer_handler, SA_ONSTACK);
	raise(SIGUSR1);
	use(NULL);
}

static void *in_thread(void *argument)
{
	over_aligned();
	return argument;
}

int main(void)
{
	pthread_t thread;

	/* Nobody else can read a stack beyond where it has grown to. */
	asm volatile("movb $0, -700 * 1024(%rsp)");
	handle(SIGURG, inner_handler, SA_RESTART); /* the stepper sends it at random */
	asm volatile("cld; int3"); /* and may run freely up to here */
	in_libc();
	over_aligned();
	huge_frame();
	recurse(5);
	leave_frames();
	in_signals();
	exit(pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL));
}
