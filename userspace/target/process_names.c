// SPDX-License-Identifier: GPL-2.0-only
#include "target/process_names.h"

#include <limits.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "procfs/path.h"

#define COMM_LENGTH 15
#define MOST_LISTED 5
#define MAX_TYPO_DISTANCE 2
#define LONGEST_SUGGESTION 64

static void add_path(struct strings *names, const char *path, size_t length)
{
	const char *slash = memrchr(path, '/', length);

	vector_push(names, xstrndup(path, length));
	if (slash)
		vector_push(names, xstrndup(slash + 1, length - (slash + 1 - path)));
}

/* Servers write a title over their arguments, such as "nginx: worker process". */
static void add_first_argument(struct strings *names, uint32_t pid)
{
	AUTO_FREE char *argument = file_read_text("/proc/%u/cmdline", pid);
	size_t word = argument ? strcspn(argument, " :") : 0;

	if (!word)
		return;
	if (argument[word])
		vector_push(names, xstrdup(argument));
	add_path(names, argument, word);
}

static void add_executable(struct strings *names, uint32_t pid)
{
	AUTO_FREE char *link = xasprintf("/proc/%u/exe", pid);
	char path[PATH_MAX] = "";

	if (readlink(link, path, sizeof(path) - 1) > 0)
		add_path(names, path, path_name_length(path));
}

/* A main thread that has exited is a zombie too, while the others go on. */
static bool lives(uint32_t pid)
{
	AUTO_FREE char *status = file_read_text("/proc/%u/status", pid);

	return status && !(strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t1\n"));
}

/* The comm comes first. */
static void list_names(uint32_t pid, struct strings *names)
{
	char *comm = lives(pid) ? file_read_text("/proc/%u/comm", pid) : NULL;

	if (!comm)
		return;
	vector_push(names, comm);
	add_first_argument(names, pid);
	add_executable(names, pid);
}

/* The kernel cuts a comm short, and for a script only the second argument has the rest. */
static bool is_script(uint32_t pid, const char *comm, const char *wanted)
{
	AUTO_FREE char *path = NULL;
	AUTO_FCLOSE FILE *arguments = NULL;
	AUTO_FREE char *word = NULL;
	size_t size = 0;

	if (strlen(comm) != COMM_LENGTH || !text_starts_with(wanted, comm))
		return false;
	path = xasprintf("/proc/%u/cmdline", pid);
	arguments = fopen(path, "re");
	/* The interpreter may have one option before it. */
	for (int i = 0; arguments && i < 3 && getdelim(&word, &size, 0, arguments) > 0; i++)
		if (!strcmp(basename(word), wanted))
			return true;
	return false;
}

static void note_near(struct strings *near, const struct strings *names, const char *wanted)
{
	vector_for_each(name, names)
		if (**name && strlen(*name) <= LONGEST_SUGGESTION && !strpbrk(*name, "/ ") &&
		    (strcasestr(*name, wanted) ||
		     text_distance(*name, wanted) <= MIN(MAX_TYPO_DISTANCE, strlen(wanted) / 2)))
			strings_add_once(near, *name);
}

static struct error *explain_unknown(const char *wanted, struct strings *near)
{
	struct error *error = error_new("no running process is called '%s'", wanted);
	AUTO_FREE char *list = text_list_nearest(near, wanted, MOST_LISTED);

	if (!near->count)
		return error_remedy(error, "'ps -e' lists the names; from inside a container, "
					   "other processes show only with --pid host");
	return error_remedy(error, "did you mean %s?", list);
}

struct error *process_names_find(const char *name, struct proc_ids *pids)
{
	AUTO_FREE struct proc_ids all = proc_processes();
	CLEANUP(strings_deinit) struct strings near = {};
	size_t known = pids->count;

	vector_for_each(pid, &all) {
		CLEANUP(strings_deinit) struct strings names = {};

		if ((pid_t)*pid != getpid())
			list_names(*pid, &names);
		if (names.count &&
		    (strings_have(&names, name) || is_script(*pid, names.items[0], name)))
			vector_push(pids, *pid);
		else
			note_near(&near, &names, basename(name));
	}
	return pids->count > known ? NULL : explain_unknown(name, &near);
}
