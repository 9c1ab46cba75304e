// SPDX-License-Identifier: GPL-2.0-only
/*
 * HotSpot's attach mechanism. A JVM begins to listen when it gets SIGQUIT and finds a certain file.
 * That signal kills most other processes, and a JVM that refuses prints its threads.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <sys/syscall.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/path.h"
#include "procfs/proc.h"
#include "runtime/jit/attach.h"

#define REQUEST "1\0jcmd\0Compiler.perfmap\0\0"
#define MAX_ANSWER_SIZE 4096
#define MAX_COUNTERS_SIZE (4 << 20)
#define CAPABILITIES "sun.rt.jvmCapabilities"
#define SIGNAL_THREAD "Signal Dispatch"
#define DISABLED "its attach mechanism is disabled"

/* An entry among the JVM's counters. Its name follows at once. */
struct counter {
	uint32_t size;
	uint32_t name_offset;
	uint32_t length;
	uint8_t kinds[4];
	uint32_t value_offset;
};

static bool read_counters(const struct jit_process *process, struct buffer *counters)
{
	AUTO_FREE char *pattern = xasprintf("/*/hsperfdata_*/%u", process->target.inner_pid);
	CLEANUP(buffer_deinit) struct buffer maps = {};

	if (!jit_process_read(process, "maps", &maps))
		return false;
	for (char *rest = (char *)maps.items; rest;) {
		const char *path = strchr(strsep(&rest, "\n"), '/');

		if (path && !fnmatch(pattern, path, 0)) {
			AUTO_CLOSE int found = jit_process_look(process, path);
			AUTO_CLOSE int fd = path_reopen_regular(found);

			return fd >= 0 && !file_read_all(fd, MAX_COUNTERS_SIZE, counters);
		}
	}
	return false;
}

/* Returns '1' if the JVM says that it can be attached to, '0' if not, and otherwise 0. */
static uint8_t attach_capability(const struct jit_process *process)
{
	CLEANUP(buffer_deinit) struct buffer counters = {};
	const uint8_t *name;
	struct counter counter;
	struct cursor in;

	if (!read_counters(process, &counters))
		return 0;
	name = memmem(counters.items, counters.count, CAPABILITIES, sizeof(CAPABILITIES));
	if (!name || name < counters.items + sizeof(counter))
		return 0;
	memcpy(&counter, name - sizeof(counter), sizeof(counter));
	in = cursor_over(counters.items, counters.count);
	cursor_bytes(&in, name - sizeof(counter) - counters.items + counter.value_offset);
	return cursor_u8(&in);
}

static bool has_text(const struct buffer *strings, const char *text, size_t size)
{
	return strings->count && memmem(strings->items, strings->count, text, size);
}

static bool has_option(const struct jit_process *process, const char *text)
{
	return has_text(&process->arguments, text, strlen(text)) ||
	       has_text(&process->environment, text, strlen(text));
}

/* Any other program with a JVM inside may have a use of its own for the signal, such as to quit. */
static bool is_launcher(const struct jit_process *process)
{
	return process->arguments.count &&
	       !strcmp(basename((const char *)process->arguments.items), "java");
}

static bool has_hidden_options(const struct jit_process *process)
{
	return has_text(&process->arguments, "\0@", 2) || has_option(process, "-XX:Flags=") ||
	       has_option(process, "-XX:VMOptionsFile=") ||
	       has_option(process, "JDK_JAVA_OPTIONS=");
}

const char *jit_java_objection(const struct jit_process *process)
{
	uint8_t capability = attach_capability(process);

	if (capability == '1' && is_launcher(process))
		return NULL;
	if (capability == '0' || has_option(process, "+DisableAttachMechanism"))
		return DISABLED;
	if (!is_launcher(process) || has_hidden_options(process))
		return "nothing shows that it is ready for the signal; start it with "
		       "-XX:+StartAttachListener";
	return NULL;
}

static bool has_signal_thread(uint32_t pid)
{
	AUTO_FREE struct proc_ids threads = proc_threads(pid);

	vector_for_each(tid, &threads) {
		char name[16] = "";

		proc_read_name(*tid, name);
		if (!strcmp(name, SIGNAL_THREAD))
			return true;
	}
	return false;
}

bool jit_java_is_ready(const struct jit_process *process)
{
	CLEANUP(buffer_deinit) struct buffer status = {};
	const char *caught, *text;

	if (!jit_process_read(process, "status", &status))
		return false;
	text = (const char *)status.items;
	caught = strstr(text, "\nSigCgt:\t");
	return caught && strtoull(strchr(caught, '\t'), NULL, 16) >> (SIGQUIT - 1) & 1 &&
	       !strcasestr(text, "\nState:\tT") && has_signal_thread(process->target.pid);
}

/* A JVM that is too slow must still find the file, so then that stays. */
static const char *make_listen(const struct jit_process *process, int folder, const char *name,
			       int *channel)
{
	AUTO_FREE char *trigger = xasprintf(".attach_pid%u", process->target.inner_pid);
	AUTO_CLOSE int fd = -1;

	if (!jit_java_is_ready(process))
		return "it does not listen, and is not ready for the signal that would make it";
	unlinkat(folder, trigger, 0);
	fd = openat(folder, trigger, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return "it needs a writable /tmp";
	if (syscall(SYS_pidfd_send_signal, process->pidfd, SIGQUIT, NULL, 0)) {
		unlinkat(folder, trigger, 0);
		return "runsa may not signal it";
	}
	for (uint64_t began = clock_now(); *channel < 0 && !jit_process_has_ended(process);) {
		if (clock_now() - began > JIT_ATTACH_TIMEOUT)
			return "it did not begin to listen";
		clock_sleep(20 * MILLISECOND);
		*channel = jit_connect(process, folder, name);
	}
	unlinkat(folder, trigger, 0);
	return NULL;
}

const char *jit_java_ask(struct jit_process *process, const char *objection)
{
	AUTO_FREE char *name = xasprintf(".java_pid%u", process->target.inner_pid);
	int folder = jit_process_folder(process, process->folders.items);
	AUTO_CLOSE int channel = jit_connect(process, folder, name);
	CLEANUP(buffer_deinit) struct buffer answer = {};
	const char *problem = NULL;

	if (channel < 0)
		problem = objection ?: make_listen(process, folder, name, &channel);
	if (problem)
		return problem;
	if (!jit_exchange(channel, REQUEST, sizeof(REQUEST), &answer, MAX_ANSWER_SIZE))
		return "it did not answer";
	if (*answer.items != '0' || strstr((const char *)answer.items, "Exception"))
		return "it refused, as versions before Java 16 do";
	return NULL;
}
