// SPDX-License-Identifier: GPL-2.0-only
#include "tests/walk/stepper.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "base/map.h"
#include "procfs/proc.h"
#include "tests/unit/unit.h"

#define STEPS_PER_SIGNAL 200
#define STACK_REACH (1 << 20)

/* Enough for the frames that are there when stepping starts. */
#define ABOVE_FIRST_FRAME 2048

/* A frame lasts until the stack pointer passes its slot. These are never passed. */
#define SLOT_OF_SIGNAL UINT64_MAX
#define SLOT_UNKNOWN (UINT64_MAX - 1)
#define SLOT_OF_RESTORER (UINT64_MAX - 2)

struct call {
	uint64_t address;
	uint64_t slot;
};

enum opcode {
	OTHER,
	CALL,
	RETURN, /* or an indirect jump */
	PUSH,
	SYSCALL
};

struct thread {
	struct user_regs_struct registers;
	enum opcode next;
	int signal; /* that it was resumed with */
	bool entered_handler;
	uint64_t top;
	VECTOR(struct call) calls;
	struct call left; /* the latest to end */
};

static enum stepping stepping;

static uint64_t word_at(uint64_t address)
{
	uint64_t word = 0;

	tracee.subject.read(&word, address, sizeof(word));
	return word;
}

static enum opcode instruction_at(uint64_t address)
{
	static const uint8_t prefixes[] = { 0x3e, 0x66, 0x67, 0xf2 }; /* besides REX */
	uint64_t bytes = word_at(address);

	while ((bytes & 0xf0) == 0x40 || memchr(prefixes, (uint8_t)bytes, sizeof(prefixes)))
		bytes >>= 8;
	if ((bytes & 0xff) == 0xe8 || (bytes & 0x38ff) == 0x10ff)
		return CALL;
	if ((bytes & 0xf8) == 0x50)
		return PUSH;
	if ((bytes & 0xff) == 0xc3 || (bytes & 0x38ff) == 0x20ff)
		return RETURN;
	return (bytes & 0xffff) == 0x050f ? SYSCALL : OTHER;
}

static void enter(struct thread *thread, uint64_t address, uint64_t slot)
{
	vector_push(&thread->calls, (struct call){ address, slot });
}

static void follow_system_call(struct thread *thread)
{
	uint64_t number = thread->registers.rax;

	if (number == SYS_rt_sigreturn && thread->calls.count)
		thread->calls.count--;
	if (number == SYS_mmap && thread->registers.rdx & PROT_EXEC)
		tracee_read_mappings();
}

/* The signal may have been blocked. A handler's third argument is the context above its return. */
static bool entered_handler(const struct thread *thread, const struct user_regs_struct *now)
{
	return thread->signal && (int)now->rdi == thread->signal && now->rdx == now->rsp + 8 &&
	       now->rdx != thread->registers.rdx;
}

static void leave_frames(struct thread *thread, const struct user_regs_struct *now)
{
	const struct call *calls = thread->calls.items;
	size_t *count = &thread->calls.count;

	while (stepping != STEP_GOROUTINE && *count && calls[*count - 1].slot < now->rsp)
		thread->left = calls[--*count];
	for (size_t i = *count; stepping == STEP_GOROUTINE && thread->next == RETURN && i--;)
		if (calls[i].address + (calls[i].slot != SLOT_OF_RESTORER) == now->rip) {
			*count = i;
			break;
		}
}

static void follow(struct thread *thread, const struct user_regs_struct *now)
{
	thread->entered_handler = entered_handler(thread, now);
	if (thread->entered_handler) {
		enter(thread, thread->registers.rip, SLOT_OF_SIGNAL);
		enter(thread, word_at(now->rsp),
		      stepping == STEP_GOROUTINE ? SLOT_OF_RESTORER : now->rsp);
	} else if (thread->next == CALL && now->rsp == thread->registers.rsp - 8) {
		enter(thread, word_at(now->rsp) - 1, now->rsp);
	} else if (thread->next == SYSCALL && now->rip != thread->registers.rip) {
		follow_system_call(thread);
	} else if (thread->next == PUSH && now->rsp == thread->left.slot &&
		   word_at(now->rsp) - 1 == thread->left.address) {
		vector_push(&thread->calls, thread->left); /* vfork puts its return address back */
	}
	if (!thread->entered_handler)
		leave_frames(thread, now);
	thread->registers = *now;
	thread->next = instruction_at(now->rip);
	thread->top = thread->top ?: now->rsp + ABOVE_FIRST_FRAME;
}

static void show(const struct thread *thread, pid_t tid, void (*visit)(const struct step *step))
{
	const struct user_regs_struct *r = &thread->registers;
	const uint64_t registers[] = { r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
				       r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
				       r->r12, r->r13, r->r14, r->r15, r->rip };
	struct step step = { tid,
			     { 1, { r->rip } },
			     .entered_handler = thread->entered_handler,
			     .on_other_stack = thread->top - r->rsp > STACK_REACH };

	memcpy(tracee.subject.registers, registers, sizeof(registers));
	tracee.subject.copy_end = thread->top;
	for (size_t i = thread->calls.count; i-- && step.calls.depth < SAMPDRV_MAX_USER_DEPTH;) {
		step.calls.addresses[step.calls.depth++] = thread->calls.items[i].address;
		step.signals += thread->calls.items[i].slot == SLOT_OF_SIGNAL;
	}
	visit(&step);
}

static void launch(const char *program)
{
	int status;

	tracee.pid = fork();
	if (!tracee.pid) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		execle(program, program, NULL,
		       (char *[]){ "GODEBUG=asyncpreemptoff=1", "GOMAXPROCS=1", NULL });
		_exit(1);
	}
	ck_assert(waitpid(tracee.pid, &status, 0) == tracee.pid);
	ck_assert_msg(WIFSTOPPED(status), "cannot trace %s", program);
	ck_assert(!ptrace(PTRACE_SETOPTIONS, tracee.pid, 0, PTRACE_O_EXITKILL));
}

/* The frames that are there by then are taken on libdw's word. They never return. */
static void run_to_mark(struct thread *thread)
{
	struct unwind_frames frames;
	int status = 0;

	do
		ck_assert(!ptrace(PTRACE_CONT, tracee.pid, 0, WSTOPSIG(status)) &&
			  waitpid(tracee.pid, &status, 0) > 0);
	while (WSTOPSIG(status) != SIGTRAP);
	tracee_read_mappings();
	tracee_ask_libdw(tracee.pid, &frames);
	while (--frames.depth)
		enter(thread, frames.addresses[frames.depth], SLOT_UNKNOWN);
}

/* Stepping is so slow that Go's monitor would do nothing but preempt the goroutine. */
static void stop_other_threads(void)
{
	AUTO_FREE struct proc_ids threads = proc_threads(tracee.pid);

	vector_for_each(tid, &threads)
		if (*tid != (uint32_t)tracee.pid)
			ck_assert(!ptrace(PTRACE_SEIZE, *tid, 0, 0) &&
				  !ptrace(PTRACE_INTERRUPT, *tid, 0, 0) &&
				  waitpid((pid_t)*tid, NULL, __WALL) > 0);
}

static struct thread *thread_of(struct map *threads, pid_t tid)
{
	if (!map_get(threads, tid))
		map_put(threads, tid, xcalloc(1, sizeof(struct thread)));
	return map_get(threads, tid);
}

/* A long handler would never get to its end if it were sent its own signal again. */
static int signal_to_send(const struct thread *thread, int stop)
{
	static uint64_t seed;

	if (stop != SIGTRAP)
		return stop == SIGSTOP ? 0 : stop;
	vector_for_each(call, &thread->calls)
		if (call->slot == SLOT_OF_SIGNAL)
			return 0;
	return random_below(&seed, STEPS_PER_SIGNAL) ? 0 : SIGURG;
}

void step_through(const char *program, enum stepping how, void (*visit)(const struct step *step))
{
	struct map threads = {};
	int status = W_STOPCODE(SIGTRAP);

	stepping = how;
	launch(program);
	if (how == STEP_FROM_EXEC)
		tracee_read_mappings();
	else
		run_to_mark(thread_of(&threads, tracee.pid));
	if (how == STEP_GOROUTINE)
		stop_other_threads();
	ptrace(PTRACE_SETOPTIONS, tracee.pid, 0, PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL);
	for (pid_t tid = tracee.pid; tid != tracee.pid || WIFSTOPPED(status);
	     tid = waitpid(-1, &status, __WALL)) {
		struct thread *thread = thread_of(&threads, tid);
		struct user_regs_struct now;

		if (!WIFSTOPPED(status) || ptrace(PTRACE_GETREGS, tid, 0, &now))
			continue;
		follow(thread, &now);
		show(thread, tid, visit);
		thread->signal = signal_to_send(thread, WSTOPSIG(status));
		ptrace(PTRACE_SINGLESTEP, tid, 0, thread->signal);
	}
	ck_assert_int_eq(status, 0);
}
