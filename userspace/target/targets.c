// SPDX-License-Identifier: GPL-2.0-only
#include "target/targets.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "procfs/proc.h"

#define EXIT_NOT_RUN 127
#define MAX_HANDLES 16 /* descriptors are few; further targets are polled */
#define ENDING_TIMEOUT (2 * SECOND)

void targets_init(struct targets *targets)
{
	*targets = (struct targets){ .gate = -1, .status = -1 };
}

/* It is left a zombie, so that the kernel keeps its account of CPU time. */
static bool command_has_ended(struct targets *targets)
{
	siginfo_t info = {};

	if (targets->status >= 0 ||
	    waitid(P_PID, targets->child, &info, WEXITED | WNOHANG | WNOWAIT))
		return true;
	if (info.si_pid)
		targets->status = info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) :
							       W_EXITCODE(0, info.si_status);
	return info.si_pid;
}

void targets_deinit(struct targets *targets)
{
	uint64_t deadline = clock_now() + ENDING_TIMEOUT;

	cleanup_close(&targets->gate);
	if (targets->child > 0 && !command_has_ended(targets) && !targets->spares_command) {
		kill(targets->child, SIGTERM);
		while (!command_has_ended(targets) && clock_now() < deadline)
			clock_sleep(5 * MILLISECOND);
	}
	if (targets->child > 0)
		waitpid(targets->child, NULL, WNOHANG);
	vector_deinit_each(handle, &targets->handles, cleanup_close(handle));
	vector_deinit(&targets->pids);
	strings_deinit(&targets->descriptions);
	targets->child = 0;
}

static void add(struct targets *targets, pid_t pid, char *description)
{
	bool has_room = targets->handles.count < MAX_HANDLES || pid == targets->child;
	int handle = has_room ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;

	vector_push(&targets->pids, pid);
	vector_push(&targets->handles, handle);
	vector_push(&targets->descriptions, description);
}

struct error *targets_attach(struct targets *targets, pid_t id)
{
	struct proc_task task;
	pid_t pid = proc_read_task(id, &task) ? (pid_t)task.pid : 0;
	AUTO_FREE char *name = pid ? file_read_text("/proc/%d/comm", pid) : NULL;

	if (!name && errno != ENOENT && errno != ESRCH)
		return error_errno(errno, "cannot look at pid %d", id);
	if (!name)
		return error_remedy(error_new("there is no process with pid %d", id),
				    "give the pid as this machine sees it: 'pgrep NAME' or "
				    "'docker top CONTAINER' shows it");
	vector_for_each(known, &targets->pids) {
		if (*known == pid)
			return NULL;
	}
	add(targets, pid, xasprintf("%s (pid %d)", name, pid));
	return NULL;
}

/* What the child sends is the errno, and before it whether that came from changing directory. */
static _Noreturn void become(char *const *command, const char *directory, const sigset_t *mask,
			     int gate)
{
	const char *slash = strrchr(command[0], '/');
	int failure[2] = {};
	char go;

	/* What it does on its way to the exec belongs to the command. */
	prctl(PR_SET_NAME, slash ? slash + 1 : command[0]);
	if (read(gate, &go, 1) != 1)
		_exit(EXIT_NOT_RUN);
	sigprocmask(SIG_SETMASK, mask, NULL);
	failure[0] = directory && chdir(directory);
	if (!failure[0])
		execvp(command[0], command);
	failure[1] = errno;
	send(gate, failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(EXIT_NOT_RUN);
}

struct error *targets_prepare(struct targets *targets, char *const *command, const char *directory,
			      const sigset_t *mask, const char *description)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_errno(errno, "cannot start '%s'", command[0]);
	/* If our caller left it ignored, the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	targets->command = command;
	targets->gate = ends[0];
	targets->child = fork();
	if (!targets->child) {
		close(ends[0]);
		become(command, directory, mask, ends[1]);
	}
	cleanup_close(&ends[1]);
	if (targets->child < 0)
		return error_errno(errno, "cannot start '%s'", command[0]);
	add(targets, targets->child, xstrdup(description));
	return NULL;
}

struct error *targets_release(struct targets *targets)
{
	AUTO_CLOSE int gate = steal_fd(&targets->gate);
	int failure[2];

	if (gate < 0 || send(gate, "", 1, MSG_NOSIGNAL) != 1 ||
	    recv(gate, failure, sizeof(failure), MSG_WAITALL) != sizeof(failure))
		return NULL;
	if (failure[0])
		return error_errno(failure[1],
				   "cannot enter the directory given to -app-working-dir");
	return error_remedy(error_errno(failure[1], "cannot run '%s'", targets->command[0]),
			    "check that it exists and may be executed%s",
			    strchr(targets->command[0], '/') ?
				    "" :
				    "; a program in this directory needs ./ before its name");
}

static bool has_ended(pid_t pid, int handle)
{
	struct pollfd ended = { .fd = handle, .events = POLLIN };

	return handle < 0 ? kill(pid, 0) && errno == ESRCH : poll(&ended, 1, 0) > 0;
}

bool targets_have_ended(struct targets *targets)
{
	if (targets->child)
		return command_has_ended(targets);
	for (size_t i = 0; i < targets->pids.count; i++) {
		int *handle = &targets->handles.items[i];

		if (*handle != TARGET_ENDED && !has_ended(targets->pids.items[i], *handle))
			return false;
		cleanup_close(handle);
		*handle = TARGET_ENDED;
	}
	return targets->pids.count;
}

int targets_fd(const struct targets *targets)
{
	for (size_t i = 0; i < targets->pids.count; i++) {
		if (targets->child ? targets->pids.items[i] == targets->child :
				     targets->handles.items[i] != TARGET_ENDED)
			return targets->handles.items[i];
	}
	return -1;
}
