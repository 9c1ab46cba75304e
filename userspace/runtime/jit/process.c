// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/process.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/sandbox.h"
#include "base/text.h"
#include "procfs/proc.h"

#define LOOK (O_PATH | O_CLOEXEC)
#define MAX_PROC_FILE_SIZE (64 << 20)
#define START_TIME_FIELD 22
#define MAX_FOLDERS 4

bool jit_process_read(const struct jit_process *process, const char *name, struct buffer *out)
{
	return !file_read_at(process->proc, name, MAX_PROC_FILE_SIZE, out);
}

bool jit_process_has_ended(const struct jit_process *process)
{
	return process->pidfd < 0 || poll(&(struct pollfd){ process->pidfd, POLLIN, 0 }, 1, 0) > 0;
}

static uint64_t date_of(uint64_t time)
{
	return clock_read(CLOCK_REALTIME) - (proc_records_now() - time);
}

static bool read_start_date(struct jit_process *process)
{
	CLEANUP(buffer_deinit) struct buffer text = {};
	const char *field;

	if (!jit_process_read(process, "stat", &text))
		return false;
	field = proc_stat_field((const char *)text.items, START_TIME_FIELD);
	if (!field)
		return false;
	process->start_date = clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME) +
			      strtoull(field, NULL, 10) * (SECOND / sysconf(_SC_CLK_TCK));
	return true;
}

static bool read_owners(struct jit_process *process)
{
	CLEANUP(buffer_deinit) struct buffer text = {};
	const char *ids;
	struct stat root;

	if (!jit_process_read(process, "status", &text) || fstat(process->root, &root))
		return false;
	process->owners[2] = root.st_uid;
	ids = strstr((const char *)text.items, "\nUid:");
	return ids && sscanf(ids, " Uid: %u %u %*u %*u Gid: %*u %u", &process->owners[1],
			     &process->owners[0], &process->group) == 3;
}

static void add_folder(struct jit_process *process, const char *path)
{
	struct jit_folder folder = { xstrdup(path), -1 };

	jit_process_folder(process, &folder);
	vector_push(&process->folders, folder);
}

static void add_dotnet_folders(struct jit_process *process)
{
	static const char *const variables[] = { "TMPDIR=/", "DOTNET_PerfMapJitDumpPath=/",
						 "COMPlus_PerfMapJitDumpPath=/" };
	const char *text = (const char *)process->environment.items;

	for (size_t at = 0; at < process->environment.count; at += strlen(text + at) + 1) {
		for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
			if (text_starts_with(text + at, variables[i]) &&
			    process->folders.count < MAX_FOLDERS)
				add_folder(process, strchr(text + at, '/'));
		}
	}
}

/* A main thread that has exited has no root. A pid may be another's by now. */
static bool enter(struct jit_process *process, uint32_t tid)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/task/%u", process->target.pid, tid);
	char root[PATH_MAX] = "";

	cleanup_close(&process->proc);
	process->proc = open(path, LOOK | O_DIRECTORY);
	process->root = openat(process->proc, "root", LOOK | O_DIRECTORY);
	if (process->root >= 0 && read_start_date(process) && read_owners(process) &&
	    readlinkat(process->proc, "root", root, sizeof(root) - 1) > 0 &&
	    process->start_date < date_of(process->target.seen_time) + SECOND / 10) {
		process->root_path = xstrdup(root);
		return true;
	}
	cleanup_close(&process->root);
	return false;
}

/*
 * For a process that has gone. It can have left files in our /tmp under this pid only if it shared
 * our pid namespace, and only files made during this collection count.
 */
static const char *assume_defaults(struct jit_process *process)
{
	uid_t sudoer;
	gid_t sudoers_group;

	cleanup_close(&process->pidfd);
	cleanup_close(&process->proc);
	if (process->target.inner_pid != process->target.pid)
		return "it ended before its names could be looked for";
	process->start_date = date_of(process->target.start_time);
	process->owners[0] = process->owners[1] = geteuid();
	process->owners[2] = path_find_sudoer(&sudoer, &sudoers_group) ? sudoer : geteuid();
	process->group = getegid();
	vector_push(&process->folders,
		    (struct jit_folder){ xstrdup("/tmp"), open("/tmp", LOOK | O_DIRECTORY) });
	return NULL;
}

const char *jit_process_init(struct jit_process *process, const struct jit_target *target)
{
	*process = (struct jit_process){ *target, (int)syscall(SYS_pidfd_open, target->pid, 0), -1,
					 -1 };
	errno = 0;
	if (!enter(process, target->pid) && !enter(process, target->tid))
		return errno == EACCES ? "runsa may not look into it for names; run as root" :
					 assume_defaults(process);
	process->clock_offset = proc_clock_offset(target->pid);
	jit_process_read(process, "cmdline", &process->arguments);
	jit_process_read(process, "environ", &process->environment);
	add_folder(process, "/tmp");
	if (target->runtime == JIT_RUNTIME_DOTNET)
		add_dotnet_folders(process);
	return NULL;
}

/* Without CAP_SETUID it stays who it is, and finds out later what that user may read. */
bool jit_process_become(const struct jit_process *process)
{
	uid_t user = process->owners[0];

	setgroups(0, NULL);
	if (!setresgid(process->group, process->group, process->group) &&
	    setresuid(user, user, user) && errno != EPERM)
		return false;
	return sandbox_drop_capabilities() && !prctl(PR_SET_DUMPABLE, 0);
}

static int look_in_root(const struct jit_process *process, const char *path, int flags)
{
	return path_open_in_root(process->root, path, LOOK | flags);
}

/* After a chroot(), paths in /proc begin with that of the root. */
int jit_process_look(const struct jit_process *process, const char *path)
{
	int fd = look_in_root(process, path, 0);

	if (fd < 0 && process->root_path && text_starts_with(path, process->root_path))
		return look_in_root(process, path + strlen(process->root_path), 0);
	return fd;
}

int jit_process_folder(const struct jit_process *process, struct jit_folder *folder)
{
	if (folder->fd < 0)
		folder->fd = look_in_root(process, folder->path, O_DIRECTORY);
	return folder->fd;
}
