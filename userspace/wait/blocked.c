// SPDX-License-Identifier: GPL-2.0-only
#include "wait/blocked.h"

#include "base/file.h"
#include "procfs/proc.h"
#include "walker/sample.h"

#define STATE_FIELD 3
#define SYSCALL_SIZE 2
#define MAX_FIELDS 9 /* the call, six arguments, rsp and rip */
#define FIELDS_OUTSIDE_CALL 3

static bool read_state(struct sampdrv_sample *out)
{
	AUTO_FREE char *stat = file_read_text("/proc/%u/task/%u/stat", out->pid, out->tid);
	char state = *(proc_stat_field(stat, STATE_FIELD) ?: "");

	if (state == 'D')
		out->header.flags |= SAMPDRV_SWITCH_UNINTERRUPTIBLE;
	else if (state == 'T' || state == 't')
		out->header.flags |= SAMPDRV_SWITCH_STOPPED;
	else
		return state == 'S';
	return true;
}

/* Returns how many there are: none if the thread runs, or is not ours to look at. */
static size_t read_fields(const struct sampdrv_sample *out, uint64_t fields[static MAX_FIELDS])
{
	AUTO_FREE char *text = file_read_text("/proc/%u/task/%u/syscall", out->pid, out->tid);
	size_t count = 0;

	for (char *next = text, *end; next && count < MAX_FIELDS; next = end, count++) {
		fields[count] = strtoull(next, &end, 0);
		if (end == next)
			break;
	}
	return count;
}

/* /proc has no rbp, so a walk ends at a frame that needs it before any has saved it. */
static void copy_stack(struct blocked_thread *blocked, uint64_t sp)
{
	size_t size = proc_read_memory(blocked->out.tid, sp, blocked->bytes,
				       sizeof(blocked->bytes));

	blocked->out.stack_end = SAMPDRV_STACK_UNREADABLE;
	if (size < sizeof(uint64_t))
		return;
	blocked->copy = (struct sampdrv_stack_copy){
		.registers = { [SAMPDRV_REGISTER_SP] = sp, [SAMPDRV_REGISTER_IP] = blocked->leaf },
		.start = sp,
		.size = size - size % sizeof(uint64_t),
		.known = 1U << SAMPDRV_REGISTER_SP | 1U << SAMPDRV_REGISTER_IP,
	};
	blocked->out.stack_end = SAMPDRV_STACK_COPIED;
	blocked->out.header.size += sizeof(blocked->copy) + blocked->copy.size;
}

bool blocked_thread_read(struct blocked_thread *blocked, uint32_t pid, uint32_t tid,
			 bool with_stack)
{
	struct sampdrv_sample *out = &blocked->out;
	uint64_t fields[MAX_FIELDS], sp, ip;
	size_t count;
	bool is_32_bit;

	*out = sample_switch_out(pid, tid);
	if (!read_state(out))
		return false;
	count = read_fields(out, fields);
	/* The workers of io_uring never were in user mode. */
	if (count < FIELDS_OUTSIDE_CALL || !fields[count - 1])
		return true;
	sp = fields[count - 2];
	ip = fields[count - 1];
	/* Nothing says so, but no usual 64-bit program has both that low. Its calls have other numbers. */
	is_32_bit = (sp | ip) <= UINT32_MAX;
	if (count == MAX_FIELDS && !is_32_bit) {
		out->system_call = fields[0];
		out->argument = fields[1];
	}
	if (!with_stack)
		return true;
	/* A system call may be its function's last instruction. */
	out->ip = blocked->leaf = ip - (count == MAX_FIELDS ? SYSCALL_SIZE : 0);
	out->user_depth = 1;
	out->header.size += sizeof(blocked->leaf);
	out->stack_end = SAMPDRV_STACK_32_BIT;
	if (!is_32_bit)
		copy_stack(blocked, sp);
	return true;
}
