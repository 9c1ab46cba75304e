// SPDX-License-Identifier: GPL-2.0-only
#include "procfs/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "procfs/descriptors.h"

static struct proc_ids ids_in(const char *path)
{
	DIR *directory = opendir(path);
	struct proc_ids ids = {};
	uint64_t id;

	if (!directory)
		return ids;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (text_to_number(entry->d_name, &id))
			vector_push(&ids, id);
	closedir(directory);
	return ids;
}

struct proc_ids proc_processes(void)
{
	return ids_in("/proc");
}

struct proc_ids proc_threads(uint32_t tid)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/task", tid);

	return ids_in(path);
}

/* The last number on the line that @key begins. The kernel escapes newlines in a task's name. */
static uint32_t last_number(const char *status, const char *key, uint32_t fallback)
{
	const char *line = strstr(status, key);
	const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;

	return tab ? strtoul(tab, NULL, 10) : fallback;
}

bool proc_read_task(uint32_t tid, struct proc_task *task)
{
	AUTO_FREE char *status = file_read_text("/proc/%u/status", tid);

	if (!status)
		return false;
	task->pid = last_number(status, "\nTgid:", 0);
	task->inner_pid = last_number(status, "\nNStgid:", task->pid);
	task->inner_tid = last_number(status, "\nNSpid:", tid);
	task->has_memory = strstr(status, "\nVmSize:");
	return task->pid;
}

void proc_read_name(uint32_t tid, char name[static 16])
{
	AUTO_FREE char *text = file_read_text("/proc/%u/comm", tid);

	if (text)
		strncpy(name, text, 15);
}

static uint64_t kilobytes(const char *status, const char *key)
{
	const char *line = status ? strstr(status, key) : NULL;

	return line ? strtoull(line + strlen(key), NULL, 10) << 10 : 0;
}

static uint64_t code_size(uint32_t tid)
{
	AUTO_FREE char *status = file_read_text("/proc/%u/status", tid);

	return kilobytes(status, "\nVmExe:") + kilobytes(status, "\nVmLib:");
}

/* Opening the file costs several times as much as reading it. */
static void read_statm(uint32_t tid, int *statm, char *text, size_t size)
{
	char path[32];

	if (*statm < 0) {
		snprintf(path, sizeof(path), "/proc/%u/statm", tid);
		*statm = open(path, O_RDONLY | O_CLOEXEC);
	}
	if (pread(*statm, text, size - 1, 0) <= 0 || *text == '0' || !descriptors_have_room(*statm))
		cleanup_close(statm);
}

bool proc_update_sizes(uint32_t tid, struct proc_sizes *sizes)
{
	enum {
		TOTAL,
		RESIDENT,
		SHARED,
		TEXT,
		LIBRARIES,
		DATA,
		FIELD_COUNT
	};
	char text[160] = "", *next = text;
	uint64_t fields[FIELD_COUNT];

	read_statm(tid, &sizes->statm, text, sizeof(text));
	for (size_t i = 0; i < FIELD_COUNT; i++)
		fields[i] = strtoull(next, &next, 10) * getpagesize();
	if (!fields[TOTAL])
		return false;
	if (fields[TOTAL] != sizes->total || fields[DATA] != sizes->data)
		sizes->code = code_size(tid);
	*sizes = (struct proc_sizes){ sizes->statm,   fields[TOTAL],
				      fields[DATA],   sizes->code,
				      fields[SHARED], fields[SHARED] < sizes->file_pages };
	return true;
}

const char *proc_stat_field(const char *stat, unsigned int number)
{
	const char *field = stat ? strrchr(stat, ')') : NULL;

	for (unsigned int passed = 2; field && passed < number; passed++)
		field = strchr(field + 1, ' ');
	return field ? field + 1 : NULL;
}

int64_t proc_clock_offset(uint32_t pid)
{
	AUTO_FREE char *text = pid ? file_read_text("/proc/%u/timens_offsets", pid) :
				     file_read_text("/proc/self/timens_offsets");
	char *next = text && text_starts_with(text, "monotonic") ? strchr(text, ' ') : NULL;
	uint64_t seconds = next ? strtoll(next, &next, 10) : 0; /* unsigned, so that it may wrap */

	return next ? (int64_t)(seconds * SECOND + strtoll(next, NULL, 10)) : 0;
}

/* runsa never changes its time namespace, and its workers inherit the offset. */
int64_t proc_own_clock_offset(void)
{
	static int64_t offset = INT64_MIN;

	if (offset == INT64_MIN)
		offset = proc_clock_offset(0);
	return offset;
}

size_t proc_read_memory(uint32_t tid, uint64_t address, void *bytes, size_t size)
{
	ssize_t count = process_vm_readv((pid_t)tid, &(struct iovec){ bytes, size }, 1,
					 &(struct iovec){ (void *)(uintptr_t)address, size }, 1, 0);

	return MAX(count, 0);
}
