// SPDX-License-Identifier: GPL-2.0-only
/*
 * entries KIND MILLISECONDS: enters the kernel from two places in turn, so that the registers of one
 * entry are never right for the next. near() and far() have frames of different sizes, addressed
 * from rbp, and each has its own innermost functions.
 *
 *   calls       system calls, in call_near() and call_far()
 *   faults      those, and after each a page fault in fault_near() or fault_far()
 *   interrupts  those calls, and after each a loop in spin_near() or spin_far(), under a fast timer
 *   nested      calls that take long, under that timer
 *   forged      faults, but each call is made with a kernel address in rsp
 *   forged-32   the same from 32-bit code, where only AMD's processors have syscall
 *   switches    calls that each yield the CPU to a second thread
 *   no-rcx      calls that take long, and from which a tracer removes rcx, as if under FRED
 */
#include <alloca.h>
#include <err.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096UL
#define PAGES 256
#define SPINS 2000
#define TIMER_PERIOD 10000
#define USER32_CS 0x23

/* Before 6.2 this is on the first CPU's entry stack, where a fault leaves its registers. */
#define FORGED_SP 0xfffffe0000002f58

/* The system call is the last instruction of call_*(), which runs on into resume_*(). */
asm(".macro function name, code\n"
    "\\name: .cfi_startproc\n"
    "	\\code\n"
    "	.cfi_endproc\n"
    "	.type \\name, @function\n"
    "	.size \\name, . - \\name\n"
    ".endm\n"
    ".pushsection .text\n"
    ".irp place, near, far\n"
    "function call_\\place, \"mov %ecx, %eax; syscall\"\n"
    "function resume_\\place, ret\n"
    "function fault_\\place, \"mov (%rdi), %al; ret\"\n"
    "function spin_\\place, \"1: dec %edi; jnz 1b; ret\"\n"
    ".endr\n"
    "function call_forged, \"xchg %rsi, %rsp; mov %edi, %eax; syscall; xchg %rsi, %rsp; ret\"\n"
    "function jump_forged, \"mov %rsi, %rsp; ljmp *(%rdi)\"\n"
    ".popsection");

void call_near(void *buffer, size_t size, int flags, int number);
void call_far(void *buffer, size_t size, int flags, int number);
void call_forged(int number, unsigned long sp);
void jump_forged(const unsigned int *far_pointer, unsigned long sp);
void fault_near(const char *page), fault_far(const char *page);
void spin_near(int count), spin_far(int count);

static bool faults, spins;
static int number = SYS_getppid;
static char *pages;

#define PLACE(place, size)                                         \
	static __attribute__((noipa)) void place(const char *page) \
	{                                                          \
		volatile size_t unknown = size;                    \
		void *buffer = alloca(unknown);                    \
                                                                   \
		asm volatile("" : : "r"(buffer));                  \
		call_##place(pages, PAGES *PAGE, 0, number);       \
		if (faults)                                        \
			fault_##place(page);                       \
		if (spins)                                         \
			spin_##place(SPINS);                       \
	}

PLACE(near, 16)
PLACE(far, 400)

/* Its frame keeps far()'s rbp apart from near()'s. */
static __attribute__((noipa)) void detour(const char *page)
{
	far(page);
	asm volatile("");
}

static void start_timer(void)
{
	struct perf_event_attr timer = { .size = sizeof(timer),
					 .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = TIMER_PERIOD };

	if (syscall(SYS_perf_event_open, &timer, 0, -1, -1, 0) < 0)
		err(1, "cannot start a timer");
	spins = true;
}

static void *yield_back(void *unused)
{
	while (!sched_yield())
		continue;
	return unused;
}

/* The test machine has one CPU. */
static void start_partner(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, yield_back, NULL))
		errx(1, "cannot start a thread");
	number = SYS_sched_yield;
}

/* Returns in a child, whose rcx is 1 during each system call. */
static void lose_rcx(void)
{
	pid_t child = fork();
	int status = -1;

	number = SYS_getrandom;
	if (!child) {
		if (ptrace(PTRACE_TRACEME, 0, 0, 0) || raise(SIGSTOP))
			err(1, "cannot be traced");
		return;
	}
	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		ptrace(PTRACE_POKEUSER, child, offsetof(struct user_regs_struct, rcx), 1L);
		ptrace(PTRACE_SYSCALL, child, 0, WSTOPSIG(status) == SIGALRM ? SIGALRM : 0);
	}
	exit(!!status);
}

static sigjmp_buf before_call;

static void come_back(__attribute__((unused)) int signal)
{
	siglongjmp(before_call, 1);
}

/* The kernel returns to a 32-bit vDSO that this process lacks, so the way back is SIGSEGV. */
static void call_forged_32(void)
{
	static unsigned int far_pointer[] = { 0, USER32_CS };

	if (!far_pointer[0]) {
		unsigned short *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
					    MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);

		*code = 0x050f; /* syscall */
		far_pointer[0] = (unsigned long)code;
		sigaction(SIGSEGV,
			  &(struct sigaction){ .sa_handler = come_back,
					       .sa_flags = SA_ONSTACK | SA_NODEFER },
			  NULL);
	}
	if (!sigsetjmp(before_call, 0))
		jump_forged(far_pointer, FORGED_SP);
}

static void forge_until_signalled(bool from_32)
{
	static char stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (unsigned long page = 0;; page = (page + 1) % PAGES) {
		if (!page)
			madvise(pages, PAGES * PAGE, MADV_DONTNEED);
		fault_near(pages + page * PAGE);
		if (from_32)
			call_forged_32();
		else
			call_forged(number, FORGED_SP);
	}
}

static void finish(__attribute__((unused)) int signal)
{
	_exit(0);
}

int main(int argc, char **argv)
{
	long time = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

	if (time <= 0)
		errx(2, "usage: entries KIND MILLISECONDS");
	pages = mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	faults = !strcmp(argv[1], "faults");
	if (!strcmp(argv[1], "interrupts"))
		start_timer();
	if (!strcmp(argv[1], "nested")) {
		start_timer();
		number = SYS_getrandom;
	}
	if (!strcmp(argv[1], "switches"))
		start_partner();
	if (!strcmp(argv[1], "no-rcx"))
		lose_rcx();
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = finish, .sa_flags = SA_ONSTACK },
		  NULL);
	setitimer(ITIMER_REAL,
		  &(struct itimerval){ .it_value = { time / 1000, time % 1000 * 1000 } }, NULL);
	if (!strncmp(argv[1], "forged", strlen("forged")))
		forge_until_signalled(!strcmp(argv[1], "forged-32"));
	for (unsigned long page = 0;; page = (page + 2) % PAGES) {
		if (faults && !page)
			madvise(pages, PAGES * PAGE, MADV_DONTNEED);
		near(pages + page * PAGE);
		detour(pages + (page + 1) * PAGE);
	}
}
