// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/entry.h"

#include <asm/perf_regs.h>
#include <errno.h>

/* DWARF's numbers. */
enum {
	AX,
	DX,
	CX,
	SI = 4,
	DI
};

/* From the kernel's memory map, in which KASLR moves neither. */
#define KERNEL_START UINT64_C(0xff00000000000000)
#define CPU_ENTRY_AREA UINT64_C(0xfffffe0000000000)
#define CPU_ENTRY_AREA_SIZE (UINT64_C(1) << 39)

#define ENTRY_STACK_SIZE 4096
#define TASK_STACK_SIZE 16384
#define HARDWARE_FRAME_SIZE 40

/* How far below the top of a task's stack rbp is saved, and all the registers, at most. */
#define SAVED_BP_DEPTH 152
#define ENTRY_CODE_DEPTH 184

/* Entry code, and a helper that it calls. */
#define MAX_ENTRY_FRAMES 2

/* In perf's order. */
struct live_registers {
	uint64_t abi, cx, bp, sp;
};

void perf_ask_for_live_registers(struct perf_event_attr *attributes)
{
	attributes->sample_type |= PERF_SAMPLE_REGS_INTR;
	attributes->sample_regs_intr = 1 << PERF_REG_X86_CX | 1 << PERF_REG_X86_BP |
				       1 << PERF_REG_X86_SP;
}

/* The stack pointer tells how far the entry code has come, as in driver/stack/entry.c. */
static enum perf_join check_live(const struct live_registers *live, const __u64 *saved,
				 unsigned int frames)
{
	bool same_bp = live->bp == saved[SAMPDRV_REGISTER_BP];
	uint64_t depth = -live->sp % TASK_STACK_SIZE;
	bool valid;

	if (live->sp < KERNEL_START) /* just after a syscall, or just before a sysret */
		valid = same_bp && live->sp == saved[SAMPDRV_REGISTER_SP] &&
			live->cx == saved[SAMPDRV_REGISTER_IP];
	else if (live->sp - CPU_ENTRY_AREA < CPU_ENTRY_AREA_SIZE) /* only an exit has less there */
		valid = depth % ENTRY_STACK_SIZE < HARDWARE_FRAME_SIZE;
	else if (frames == 1 && depth > ENTRY_CODE_DEPTH)
		return PERF_JOIN_GAP;
	else
		valid = frames > 1 || depth >= SAVED_BP_DEPTH || same_bp;
	return valid ? PERF_JOIN_VALID : PERF_JOIN_STALE;
}

enum perf_join perf_check_join(const struct perf_plan *plan, const struct sampdrv_sample *sample,
			       const struct sampdrv_stack_copy *saved, struct cursor *in)
{
	struct live_registers live;

	if (!sample->kernel_depth || sample->header.type != SAMPDRV_RECORD_SAMPLE)
		return PERF_JOIN_VALID;
	/* Entry code has interrupts off. */
	if (plan->events->items[sample->event].clock)
		return sample->kernel_depth == 1 ? PERF_JOIN_GAP : PERF_JOIN_VALID;
	if (!plan->live_registers)
		return sample->kernel_depth <= MAX_ENTRY_FRAMES ? PERF_JOIN_STALE : PERF_JOIN_VALID;
	cursor_copy(in, &live, sizeof(live));
	return check_live(&live, saved->registers, sample->kernel_depth);
}

/*
 * The syscall instruction leaves its end in rcx, except under FRED. There -ENOSYS tells, which rax
 * holds until the call has a result; but also when an exec has cleared the rest for a new program.
 */
bool perf_registers_are_of_system_call(const struct sampdrv_stack_copy *saved)
{
	const __u64 *user = saved->registers;

	return user[CX] == user[SAMPDRV_REGISTER_IP] ||
	       (user[AX] == (__u64)-ENOSYS && (user[CX] | user[DX] | user[SI] | user[DI]));
}
