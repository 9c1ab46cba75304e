// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/file.h"

#include <fcntl.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/path.h"
#include "binary/locate.h"

#define TAIL_SIZE 256
#define DATE_SLACK (20 * MILLISECOND)

void jit_file_init(struct jit_file *file, struct jit_process *process, struct jit_outbox *outbox,
		   char *name)
{
	*file = (struct jit_file){ process, outbox, .fd = -1, .folder = -1 };
	file->name = name;
}

bool jit_file_exists(const struct jit_file *file)
{
	struct stat status;

	return file->fd >= 0 && !fstat(file->fd, &status) && status.st_nlink;
}

static void take(struct jit_file *file, int found, int folder)
{
	int fd = path_reopen_regular(found);

	file->problem = fd < 0 ? "is no regular file that its process's user may read" : NULL;
	if (fd < 0)
		return;
	cleanup_close(&file->fd);
	*file = (struct jit_file){ file->process, file->outbox, file->name, fd, folder };
}

static bool has_trusted_owner(const struct jit_process *process, const struct stat *status)
{
	bool is_trusted = !status->st_uid;

	for (size_t i = 0; i < ARRAY_SIZE(process->owners); i++)
		is_trusted |= status->st_uid == process->owners[i];
	return is_trusted;
}

void jit_file_adopt(struct jit_file *file, int found)
{
	struct stat status;

	if (found < 0 || file->fd >= 0 || fstat(found, &status))
		return;
	if (has_trusted_owner(file->process, &status))
		take(file, found, -1);
	else
		file->problem = "belongs to another user";
}

/* Anybody may write to /tmp, and a container that starts again finds its old files there. */
static const char *objection(const struct jit_process *process, const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		return "is not a regular file";
	if (!has_trusted_owner(process, status))
		return "belongs to another user";
	if (clock_nanoseconds(status->st_mtim) + DATE_SLACK < process->start_date)
		return "is older than the process";
	return NULL;
}

void jit_file_find(struct jit_file *file)
{
	for (size_t i = 0; i < file->process->folders.count && !jit_file_exists(file); i++) {
		int folder = jit_process_folder(file->process, &file->process->folders.items[i]);
		AUTO_CLOSE int found = openat(folder, file->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
		struct stat status;

		if (found < 0 || fstat(found, &status))
			continue;
		file->problem = objection(file->process, &status);
		if (!file->problem)
			take(file, found, folder);
	}
}

static uint64_t hash_tail(const struct jit_file *file)
{
	char bytes[TAIL_SIZE];
	size_t size = MIN(file->offset, sizeof(bytes));
	ssize_t got = pread(file->fd, bytes, size, (off_t)(file->offset - size));

	return XXH3_64bits(bytes, MAX(got, 0));
}

void jit_file_note_offset(struct jit_file *file)
{
	file->tail_hash = hash_tail(file);
}

bool jit_file_look(struct jit_file *file)
{
	struct stat before = file->status;

	if (file->fd < 0 || file->is_abandoned || fstat(file->fd, &file->status) ||
	    locate_is_unchanged(&before, &file->status))
		return false;
	if (hash_tail(file) != file->tail_hash)
		file->offset = 0;
	return true;
}

size_t jit_file_read(const struct jit_file *file, void *bytes, size_t size)
{
	uint64_t end = file->status.st_size;
	ssize_t got = pread(file->fd, bytes, MIN(size, end - MIN(file->offset, end)),
			    (off_t)file->offset);

	return MAX(got, 0);
}

void jit_file_abandon(struct jit_file *file, const char *problem)
{
	file->is_abandoned = true;
	jit_send_note(file->outbox, "%s %s%s", file->name, problem,
		      file->offset ? ", so later code may have no name or an earlier one" :
				     ", so it was not used");
}

void jit_file_finish(const struct jit_file *file)
{
	if (file->problem)
		jit_send_note(file->outbox, "%s %s, so it was not used", file->name, file->problem);
	else if (!file->is_abandoned && file->offset < (uint64_t)file->status.st_size)
		jit_send_note(file->outbox, "%s is cut short, so its last names are missing",
			      file->name);
}

/* .NET never closes its jitdump, which would go on taking room. */
void jit_file_remove(const struct jit_file *file)
{
	AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", file->fd);

	if (jit_file_exists(file) && !truncate(link, 0))
		unlinkat(file->folder, file->name, 0);
}
