// SPDX-License-Identifier: GPL-2.0-only
#include "wait/cause.h"

#include <sys/syscall.h>

#include "base/memory.h"

/* These are newer than some C libraries. */
#define CALL_EPOLL_PWAIT2 441
#define CALL_FUTEX_WAITV 449
#define CALL_FUTEX_WAIT 455

enum argument {
	ARGUMENT_OTHER,
	ARGUMENT_ADDRESS,
	ARGUMENT_DESCRIPTOR,
};

static const struct call {
	uint8_t cause;
	uint8_t first_argument;
} calls[] = {
	[SYS_futex] = { RESULT_WAIT_FUTEX, ARGUMENT_ADDRESS },
	[CALL_FUTEX_WAIT] = { RESULT_WAIT_FUTEX, ARGUMENT_ADDRESS },
	[CALL_FUTEX_WAITV] = { RESULT_WAIT_FUTEX },

	[SYS_nanosleep] = { RESULT_WAIT_SLEEP },
	[SYS_clock_nanosleep] = { RESULT_WAIT_SLEEP },
	[SYS_pause] = { RESULT_WAIT_SLEEP },
	[SYS_rt_sigsuspend] = { RESULT_WAIT_SLEEP },
	[SYS_rt_sigtimedwait] = { RESULT_WAIT_SLEEP },

	[SYS_read] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_readv] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_pread64] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_preadv] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_preadv2] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_write] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_writev] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_pwrite64] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_pwritev] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_pwritev2] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_recvfrom] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_recvmsg] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_recvmmsg] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_sendto] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_sendmsg] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_sendmmsg] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_accept] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_accept4] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },
	[SYS_connect] = { RESULT_WAIT_IO, ARGUMENT_DESCRIPTOR },

	/* These may wait for any of several descriptors. */
	[SYS_sendfile] = { RESULT_WAIT_IO },
	[SYS_splice] = { RESULT_WAIT_IO },
	[SYS_tee] = { RESULT_WAIT_IO },
	[SYS_poll] = { RESULT_WAIT_IO },
	[SYS_ppoll] = { RESULT_WAIT_IO },
	[SYS_select] = { RESULT_WAIT_IO },
	[SYS_pselect6] = { RESULT_WAIT_IO },
	[SYS_epoll_wait] = { RESULT_WAIT_IO },
	[SYS_epoll_pwait] = { RESULT_WAIT_IO },
	[CALL_EPOLL_PWAIT2] = { RESULT_WAIT_IO },
	[SYS_io_getevents] = { RESULT_WAIT_IO },
	[SYS_io_pgetevents] = { RESULT_WAIT_IO },
	[SYS_io_uring_enter] = { RESULT_WAIT_IO },

	[SYS_wait4] = { RESULT_WAIT_CHILD },
	[SYS_waitid] = { RESULT_WAIT_CHILD },
};

static enum result_wait_cause cause_in_call(const struct sampdrv_sample *out, uint64_t *object)
{
	struct call call = out->system_call < ARRAY_SIZE(calls) ? calls[out->system_call] :
								  (struct call){};

	if (call.first_argument == ARGUMENT_ADDRESS)
		*object = out->argument;
	else if (call.first_argument == ARGUMENT_DESCRIPTOR)
		*object = (uint64_t)(uint32_t)out->argument + 1;
	return call.cause ?: RESULT_WAIT_OTHER;
}

enum result_wait_cause wait_cause_of(const struct sampdrv_sample *out, uint64_t *object)
{
	uint16_t flags = out->header.flags;

	if (flags & SAMPDRV_SWITCH_GONE)
		return RESULT_WAIT_NONE;
	if (flags & SAMPDRV_SWITCH_RUNNABLE)
		return flags & SAMPDRV_SWITCH_THROTTLED ? RESULT_WAIT_QUOTA : RESULT_WAIT_RUN_QUEUE;
	if (flags & SAMPDRV_SWITCH_STOPPED)
		return RESULT_WAIT_STOPPED;
	/* io_uring counts its waits as a disk's, whatever they are for. */
	if ((flags & SAMPDRV_SWITCH_IO) && out->system_call != SYS_io_uring_enter)
		return RESULT_WAIT_DISK;
	if (flags & SAMPDRV_SWITCH_UNINTERRUPTIBLE)
		return out->system_call == SYS_vfork ? RESULT_WAIT_CHILD : RESULT_WAIT_KERNEL;
	return cause_in_call(out, object);
}
