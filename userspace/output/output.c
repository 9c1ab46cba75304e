// SPDX-License-Identifier: GPL-2.0-only
#include "output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"

#define IN_PLACE (O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC)

/* A closed pipe or a limit on file size must give an error, and not kill the process. */
static int write_without_signals(int fd, const char *bytes, size_t size)
{
	struct sigaction ignore = { .sa_handler = SIG_IGN }, on_pipe, on_size;
	int status;

	sigaction(SIGPIPE, &ignore, &on_pipe);
	sigaction(SIGXFSZ, &ignore, &on_size);
	status = file_write_all(fd, bytes, size);
	sigaction(SIGXFSZ, &on_size, NULL);
	sigaction(SIGPIPE, &on_pipe, NULL);
	return status;
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* Makes a file beside the one it is to replace, whose status is @old, or NULL if there is none. */
static int open_temporary(struct output *output, const struct stat *old)
{
	unsigned long long random;
	int fd;

	if ((old && faccessat(output->folder, output->destination, W_OK, 0)) ||
	    getentropy(&random, sizeof(random)))
		return -1;
	output->temporary = xasprintf(".runsa-%016llx", random);
	fd = openat(output->folder, output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		    0600);
	/* Where the older file's owner cannot be kept, its group and others get no rights. */
	if (fd >= 0 && !(old && fchown(fd, old->st_uid, old->st_gid)))
		fchmod(fd, old ? old->st_mode & ACCESSPERMS : new_file_mode());
	return fd;
}

static bool names_descriptor(const char *path)
{
	return text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/") ||
	       text_starts_with(path, "/proc/self/fd/");
}

static int fail_with(int code)
{
	errno = code;
	return -1;
}

static int open_path(struct output *output)
{
	struct stat old;
	int code;

	if (names_descriptor(output->path))
		return open(output->path, IN_PLACE);
	code = path_approach(&output->folder, output->path, &output->destination);
	if (code)
		return fail_with(code);
	if (path_is_in_proc(output->folder))
		return openat(output->folder, output->destination, IN_PLACE);
	if (fstatat(output->folder, output->destination, &old, AT_SYMLINK_NOFOLLOW))
		return errno == ENOENT ? open_temporary(output, NULL) : -1;
	if (path_is_planted(output->folder, &old))
		return fail_with(PATH_PLANTED);
	if (S_ISREG(old.st_mode))
		return open_temporary(output, &old);
	return openat(output->folder, output->destination, IN_PLACE | O_NOFOLLOW);
}

/*
 * The file is opened only when there is something to write, so a long replay that is killed leaves
 * none.
 */
static void ensure_open(struct output *output)
{
	if (output->fd >= 0 || output->failure)
		return;
	output->fd = output->path ? open_path(output) : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (output->fd < 0)
		output->failure = errno;
}

static ssize_t write_stream(void *context, const char *bytes, size_t size)
{
	struct output *output = context;

	ensure_open(output);
	output->written += size;
	/* A pipe may lead to the terminal that shows the progress. */
	if (output->temporary)
		progress_note("writing %s: %zu MB", output->path, output->written >> 20);
	else
		progress_end();
	if (!output->failure)
		output->failure = -write_without_signals(output->fd, bytes, size);
	return (ssize_t)size;
}

void output_open(struct output *output, const char *path)
{
	*output = (struct output){ .path = path && strcmp(path, "-") != 0 ? path : NULL,
				   .folder = AT_FDCWD,
				   .fd = -1 };
	fflush(stdout);
	output->stream = fopencookie(output, "w", (cookie_io_functions_t){ .write = write_stream });
	if (!output->stream)
		abort();
}

static struct error *describe_failure(const struct output *output)
{
	struct error *error;

	if (!output->failure)
		return NULL;
	if (output->path && output->failure == PATH_PLANTED)
		return path_refusal(output->path);
	error = output->path ? error_errno(output->failure, "cannot write to '%s'", output->path) :
			       error_errno(output->failure, "cannot write to standard output");
	if (output->failure == EPIPE)
		return error_remedy(error, "let the reader take all of it, or ask for less");
	return error->remedy ? error : error_remedy(error, "write somewhere else, with -o FILE");
}

static void finish_file(struct output *output, bool keep)
{
	if (close(output->fd) && !output->failure)
		output->failure = errno;
	if (!output->temporary)
		return;
	if (keep && !output->failure &&
	    renameat(output->folder, output->temporary, output->folder, output->destination))
		output->failure = errno;
	if (!keep || output->failure)
		unlinkat(output->folder, output->temporary, 0);
}

struct error *output_close(struct output *output, struct error *error)
{
	fclose(output->stream);
	if (!error)
		ensure_open(output);
	if (output->fd >= 0)
		finish_file(output, !error);
	cleanup_close(&output->folder);
	free(output->temporary);
	free(output->destination);
	return error ?: describe_failure(output);
}
