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
static __attribute__((format(printf, 2, 0))) int open_regular(const struct state_files *files,
							      const char *format, va_list list)
{
	AUTO_FREE char *path = xvasprintf(format, list);
	AUTO_CLOSE int handle = open_in_root(files, path, O_PATH);
	struct stat status;

	if (handle < 0 || fstat(handle, &status) || !S_ISREG(status.st_mode) ||
	    (files->owner && status.st_uid != files->owner))
		return -1;
	return path_reopen(handle, O_RDONLY);
}

static __attribute__((format(printf, 2, 0))) char *read_regular(const struct state_files *files,
								const char *format, va_list list)
{
	AUTO_CLOSE int fd = open_regular(files, format, list);
	struct buffer text = {};

	if (fd < 0 || file_read_all(fd, LARGEST_FILE, &text))
		buffer_deinit(&text);
	return (char *)text.items;
}

int state_open(const struct state_files *files, const char *format, ...)
{
	va_list list;
	int fd;

	va_start(list, format);
	fd = open_regular(files, format, list);
	va_end(list);
	return fd;
}

char *state_read_text(const struct state_files *files, const char *format, ...)
{
	va_list list;
	char *text;

	va_start(list, format);
	text = read_regular(files, format, list);
	va_end(list);
	return text;
}

json_t *state_read_json(const struct state_files *files, const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	va_list list;

	va_start(list, format);
	text = read_regular(files, format, list);
	va_end(list);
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
	for (int seen = 0; seen < MOST_ENTRIES && (entry = readdir(stream)); seen++) {
		const char *name = entry->d_name;

		if (*name != '.' && strlen(name) >= strlen(suffix) &&
		    !strcmp(name + strlen(name) - strlen(suffix), suffix))
			vector_push(names, xstrdup(name));
	}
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
