// SPDX-License-Identifier: GPL-2.0-only
#include "container/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define LARGEST_FILE (8 << 20)
#define MOST_ENTRIES 256

static int open_in_root(const struct state_files *files, const char *path, int flags)
{
	int fd = path_open_in_root(files->root, path, flags);

	/* An old seccomp profile does not know the call. */
	if (fd < 0 && (errno == ENOSYS || errno == EPERM))
		return openat(files->root, path + strspn(path, "/"), flags | O_CLOEXEC);
	return fd;
}

/* Merely opening a device or a FIFO has effects, so look first. */
int state_open(const struct state_files *files, const char *format, ...)
{
	AUTO_FREE char *path = TEXT_FORMATTED(format);
	AUTO_CLOSE int handle = open_in_root(files, path, O_PATH);
	struct stat status;

	if (handle < 0 || fstat(handle, &status) || (files->owner && status.st_uid != files->owner))
		return -1;
	return path_reopen_regular(handle);
}

char *state_read_text(const struct state_files *files, const char *format, ...)
{
	AUTO_FREE char *path = TEXT_FORMATTED(format);
	AUTO_CLOSE int fd = state_open(files, "%s", path);
	struct buffer text = {};

	if (fd < 0 || file_read_all(fd, LARGEST_FILE, &text))
		buffer_deinit(&text);
	return (char *)text.items;
}

json_t *state_read_json(const struct state_files *files, const char *format, ...)
{
	AUTO_FREE char *path = TEXT_FORMATTED(format);
	AUTO_FREE char *text = state_read_text(files, "%s", path);

	/* Specifications write an unlimited resource as 2^64 - 1, too much for jansson's integers. */
	return text ? json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL) : NULL;
}

void state_list(const struct state_files *files, const char *directory, const char *suffix,
		struct strings *names)
{
	int fd = open_in_root(files, directory, O_RDONLY | O_DIRECTORY);
	DIR *stream = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!stream) {
		cleanup_close(&fd);
		return;
	}
	for (int seen = 0; seen < MOST_ENTRIES && (entry = readdir(stream)); seen++)
		if (*entry->d_name != '.' && text_ends_with(entry->d_name, suffix))
			vector_push(names, xstrdup(entry->d_name));
	closedir(stream);
}

char *state_home(const struct state_files *files)
{
	int fd = state_open(&(struct state_files){ .root = files->root }, "/etc/passwd");
	AUTO_FCLOSE FILE *accounts = fd < 0 ? NULL : fdopen(fd, "r");
	const struct passwd *account;

	while (accounts && (account = fgetpwent(accounts)))
		if (account->pw_uid == files->owner)
			return xstrdup(account->pw_dir);
	account = getpwuid(files->owner);
	return account ? xstrdup(account->pw_dir) : NULL;
}
