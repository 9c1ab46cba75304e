// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/driver/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/worker.h"
#include "cgroup/layout.h"
#include "cgroup/tree.h"
#include "procfs/namespace.h"

#define SETTING "/proc/sys/kernel/nmi_watchdog"
#define PANIC_SETTING "/proc/sys/kernel/hardlockup_panic"
#define STATE_DIRECTORY "/run/runsa"
#define LOCK STATE_DIRECTORY "/watchdog.lock"
#define MARKER STATE_DIRECTORY "/watchdog-paused"

#define RETRY_INTERVAL (20 * MILLISECOND)
#define RESUME_TIMEOUT_MS 3000

bool watchdog_is_on(void)
{
	return file_read_number(SETTING, 0) > 0;
}

bool watchdog_is_armed(void)
{
	return file_read_number(PANIC_SETTING, 0) > 0;
}

/* A service manager that stops runsa kills its whole cgroup. */
static void leave_cgroup(void)
{
	static const char *const roots[] = { "/sys/fs/cgroup/cgroup.procs",
					     "/sys/fs/cgroup/unified/cgroup.procs",
					     "/sys/fs/cgroup/systemd/cgroup.procs" };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		file_write_text(roots[i], "0");
}

/* Returns an event that keeps the counters perf's until the watchdog has them, or -1. */
static int wait_for_counters(void)
{
	struct perf_event_attr cycles = { .size = sizeof(cycles), .disabled = true };

	for (;; clock_sleep(RETRY_INTERVAL)) {
		int event = (int)syscall(SYS_perf_event_open, &cycles, 0, -1, -1, 0);

		if (event >= 0 || errno != EBUSY)
			return event;
	}
}

/* The lock is held from before the marker is made until after it is removed. */
static void guard(int channel, const void *lock)
{
	char byte = 0;

	/* The second fork makes the guard an orphan, which no one takes for runsa's child. */
	if (setsid() < 0 || chdir("/") || fork())
		return;
	leave_cgroup();
	if (send(channel, &byte, 1, MSG_NOSIGNAL) == 1)
		while (read(channel, &byte, 1) < 0 && errno == EINTR)
			;
	wait_for_counters();
	if (!file_write_text(SETTING, "1"))
		unlink(MARKER);
	close(*(const int *)lock);
}

/* Returns the channel to a guard that is out of reach of our session and cgroup, or -1. */
static int start_guard(int lock)
{
	const struct worker_spec spec = {
		"sampdrv-guard", guard, &lock, &lock, 1, WORKER_OUTLIVES_RUNSA, .is_stream = true
	};
	struct worker starter = {};
	int channel;
	char byte;

	if (!worker_start(&starter, &spec))
		return -1;
	channel = steal_fd(&starter.channel);
	worker_join(&starter);
	errno = EAGAIN;
	if (read(channel, &byte, 1) != 1)
		cleanup_close(&channel);
	return channel;
}

static int take_lock(void)
{
	int lock;

	mkdir(STATE_DIRECTORY, 0755);
	lock = open(LOCK, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB))
		cleanup_close(&lock);
	return lock;
}

static struct error *cannot_pause(int code, const char *what)
{
	return error_remedy(
		error_errno(code, "the NMI watchdog holds the counters, and %s", what),
		"run as root on the host so that runsa can pause it, or use -sampler shared");
}

/* A privileged container can enter all the host's namespaces and its root, and is still in this. */
static bool is_in_containers_cgroup(void)
{
	CLEANUP(cgroup_tree_deinit) struct cgroup_tree tree;
	AUTO_FREE char *path = NULL;

	cgroup_tree_init(&tree, "");
	path = cgroup_tree_path_of(&tree, getpid());
	return path && *cgroup_layout_of(path).id;
}

/* In a container, however privileged, the guard and its marker could be removed with it. */
static bool is_in_container(void)
{
	return namespace_is_nested(NAMESPACE_PID) || namespace_is_nested(NAMESPACE_CGROUP) ||
	       namespace_find_root() == NAMESPACE_NESTED || is_in_containers_cgroup();
}

struct error *watchdog_check_pause(bool even_if_armed)
{
	if (faccessat(AT_FDCWD, SETTING, W_OK, AT_EACCESS))
		return cannot_pause(errno, "kernel.nmi_watchdog cannot be changed");
	if (is_in_container())
		return cannot_pause(EPERM, "it is not paused from within a container");
	if (namespace_find_root() == NAMESPACE_UNKNOWN)
		return cannot_pause(EPERM, "without CAP_SYS_PTRACE this may be a container");
	if (watchdog_is_armed() && !even_if_armed)
		return error_remedy(
			error_new(
				"the NMI watchdog holds the counters, and is left running because "
				"kernel.hardlockup_panic is set"),
			"use -sampler shared, or ask for -sampler pmu to pause it all the same");
	return NULL;
}

struct error *watchdog_pause(int *guard, bool even_if_armed)
{
	struct error *error = watchdog_check_pause(even_if_armed);
	AUTO_CLOSE int lock = -1;
	AUTO_CLOSE int marker = -1;
	int status;

	if (error)
		return error;
	lock = take_lock();
	if (lock < 0)
		return cannot_pause(errno, LOCK " cannot be locked");
	*guard = start_guard(lock);
	if (*guard < 0)
		return cannot_pause(errno, "no process can be started to restore it");

	marker = open(MARKER, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	status = marker < 0 ? -errno : file_write_text(SETTING, "0");
	if (!status)
		return NULL;
	watchdog_resume(guard);
	return cannot_pause(-status, "pausing it failed");
}

void watchdog_resume(int *guard)
{
	struct pollfd ended = { .fd = *guard, .events = POLLIN };

	if (*guard < 0)
		return;
	/* If another collection has taken the counters meanwhile, the guard waits on alone. */
	shutdown(*guard, SHUT_WR);
	poll(&ended, 1, RESUME_TIMEOUT_MS);
	cleanup_close(guard);
}

void watchdog_repair(void)
{
	int lock = access(MARKER, F_OK) ? -1 : take_lock();
	int guard = lock >= 0 && !access(MARKER, F_OK) ? start_guard(lock) : -1;

	cleanup_close(&lock);
	watchdog_resume(&guard);
}
