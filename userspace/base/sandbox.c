// SPDX-License-Identifier: GPL-2.0-only
#include "base/sandbox.h"

#include <errno.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/progress.h"
#include "base/worker.h"

#define NOBODY 65534
#define BYTES_PER_SECOND (4 << 20)
#define READ_SIZE (64 << 10)
#define EXIT_GRACE (800 * MILLISECOND) /* freeing gigabytes takes a while */

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), RETURN(SECCOMP_RET_ALLOW)

/* A kernel without seccomp leaves the other measures in force. */
static void restrict_system_calls(void)
{
	static struct sock_filter filter[] = {
		LOAD(arch),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0),
		RETURN(SECCOMP_RET_KILL_PROCESS),
		LOAD(nr),
		ALLOW(brk),
		ALLOW(mmap),
		ALLOW(mremap),
		ALLOW(munmap),
		ALLOW(mprotect),
		ALLOW(futex),
		ALLOW(fstat),
		ALLOW(newfstatat),
		ALLOW(pread64),
		ALLOW(write),
		ALLOW(getresuid),
		ALLOW(exit_group),
		RETURN(SECCOMP_RET_ERRNO | EPERM),
	};

	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
	      &(struct sock_fprog){ ARRAY_SIZE(filter), filter });
}

static void lower_limit(int resource, uint64_t value)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit))
		return;
	limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_cur, value);
	setrlimit(resource, &limit);
}

/* The memory that came with the fork does not count against the limit. */
static uint64_t inherited_memory(void)
{
	AUTO_FREE char *status = file_read_text("/proc/self/status");
	const char *field = status ? strstr(status, "\nVmData:") : NULL;

	return field ? strtoull(strchr(field, ':') + 1, NULL, 10) << 10 : 0;
}

/* Root cannot change its ids without CAP_SETUID, or in a user namespace that lacks nobody. */
static bool become_nobody(void)
{
	setgroups(0, NULL);
	return !setresgid(NOBODY, NOBODY, NOBODY) && !setresuid(NOBODY, NOBODY, NOBODY);
}

bool sandbox_drop_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capset, &header, none) && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

static bool confine(uint64_t time_limit)
{
	lower_limit(RLIMIT_DATA, inherited_memory() + SANDBOX_MEMORY_LIMIT);
	lower_limit(RLIMIT_CPU, time_limit / SECOND + 2);
	lower_limit(RLIMIT_CORE, 0);
	if (!geteuid())
		become_nobody();
	if (!sandbox_drop_capabilities())
		return false;
	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL); /* changing the user has cleared it */
	restrict_system_calls();
	return true;
}

/* The reply ends with its size, which tells a whole one from one that a crash cut short. */
static void serve(int channel, const void *context)
{
	const struct sandbox_job *job = context;
	struct buffer reply = {};
	size_t size;

	if (!confine(job->time_limit))
		return;
	job->work(job->context, &reply);
	size = reply.count;
	buffer_append(&reply, &size, sizeof(size));
	file_write_all(channel, reply.items, reply.count);
}

/* The time limit holds for the whole reply, however steadily it trickles in. */
static const char *receive(struct worker *parser, struct buffer *reply)
{
	for (uint64_t now; (now = clock_now()) < worker_deadline(parser);) {
		ssize_t got;

		progress_tick();
		if (!worker_wait(parser, MIN(worker_deadline(parser) - now, PROGRESS_INTERVAL)))
			continue;
		vector_reserve(reply, READ_SIZE);
		got = worker_receive(parser, reply->items + reply->count, READ_SIZE, NULL);
		if (got == WORKER_ENDED)
			return NULL;
		reply->count += MAX(got, 0);
		if (reply->count > SANDBOX_REPLY_LIMIT)
			return "had too much to say";
	}
	return "took too long";
}

static const char *check_whole(struct buffer *reply)
{
	size_t size;

	if (reply->count >= sizeof(size)) {
		reply->count -= sizeof(size);
		memcpy(&size, reply->items + reply->count, sizeof(size));
		if (size == reply->count)
			return NULL;
	}
	return "crashed or ran out of memory";
}

static uint64_t time_limit_of(const struct sandbox_job *job)
{
	uint64_t limit = job->time_limit;
	struct stat status;

	for (size_t i = 0; i < job->file_count; i++)
		if (!fstat(job->files[i], &status))
			limit += MIN((uint64_t)status.st_size, SANDBOX_MEMORY_LIMIT) /
				 BYTES_PER_SECOND * SECOND;
	return limit;
}

const char *sandbox_run(const struct sandbox_job *job, struct buffer *reply)
{
	struct sandbox_job timed = *job;
	const struct worker_spec spec = { "runsa-parser", serve,	   &timed,
					  job->files,	  job->file_count, .is_stream = true };
	struct worker parser = {};
	const char *failure;

	timed.time_limit = time_limit_of(job);
	if (!worker_start(&parser, &spec))
		return "could not be started";
	worker_expect(&parser, timed.time_limit);
	failure = receive(&parser, reply) ?: check_whole(reply);
	worker_deinit(&parser, EXIT_GRACE);
	return failure;
}
