// SPDX-License-Identifier: GPL-2.0-only
#include "result/addition.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/path.h"
#include "result/writer.h"

#define BLOCK_SIZE (256 << 10)
#define PARTIAL_NAME "partial-addition"

static struct error *cannot_write(const char *path, int code)
{
	return error_errno(code, "cannot add to the result '%s'", path);
}

/* Reading goes wherever the path leads. Writing needs it to lead there by no planted link. */
static struct error *check_way(const struct result_reader *reader)
{
	AUTO_CLOSE int root = AT_FDCWD;
	int code = path_enter(&root, reader->path);
	struct stat found, opened;

	if (code)
		return code == PATH_PLANTED ? path_refusal(reader->path) :
					      cannot_write(reader->path, code);
	if (fstatat(root, RESULT_SEGMENTS_DIRECTORY, &found, AT_SYMLINK_NOFOLLOW) ||
	    fstat(reader->segments, &opened))
		return cannot_write(reader->path, ENOENT);
	if (found.st_dev != opened.st_dev || found.st_ino != opened.st_ino)
		return path_refusal(reader->path);
	return NULL;
}

struct error *result_addition_init(struct result_directory *directory,
				   const struct result_reader *reader)
{
	const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
	struct stat status;
	struct error *error = check_way(reader);

	if (error)
		return error;
	*directory = (struct result_directory){ .path = xstrdup(reader->path), .root = -1 };
	directory->segments = openat(reader->segments, ".", flags);
	directory->files = openat(reader->files, ".", flags);
	if (directory->files < 0 || fstat(directory->segments, &status)) {
		error = cannot_write(reader->path, errno == EBADF ? ENOENT : errno);
		result_directory_deinit(directory);
		return error;
	}
	directory->owner = geteuid() ? (uid_t)-1 : status.st_uid;
	directory->group = status.st_gid;
	flock(directory->segments, LOCK_EX);
	/* An addition that was interrupted leaves these. */
	unlinkat(directory->segments, PARTIAL_NAME, 0);
	unlinkat(directory->files, PARTIAL_NAME, 0);
	return NULL;
}

void result_addition_start(struct result_upload *upload, const struct result_directory *directory)
{
	result_upload_init_as(upload, directory, PARTIAL_NAME);
}

void result_addition_append(struct result_upload *upload, int fd, uint64_t limit)
{
	AUTO_FREE uint8_t *block = xcalloc(BLOCK_SIZE, 1);
	ssize_t got = 0;

	for (uint64_t at = 0;
	     !upload->failure &&
	     (got = pread(fd, block, MIN(limit - at, (uint64_t)BLOCK_SIZE), (off_t)at)) > 0;
	     at += got)
		result_upload_append(upload, block, got);
	if (got < 0)
		upload->failure = errno;
}

struct error *result_addition_finish(struct result_upload *upload,
				     char hash[RESULT_HASH_LENGTH + 1])
{
	int code = result_upload_commit(upload, hash);

	result_upload_deinit(upload);
	return code ? cannot_write(upload->directory->path, code) : NULL;
}

static struct error *publish(const struct result_directory *directory)
{
	char name[32];
	uint32_t number = 0;

	do
		snprintf(name, sizeof(name), RESULT_ADDITION_NAME, ++number);
	while (!faccessat(directory->segments, name, F_OK, AT_SYMLINK_NOFOLLOW));
	if (renameat(directory->segments, PARTIAL_NAME, directory->segments, name))
		return cannot_write(directory->path, errno);
	return NULL;
}

struct error *result_addition_commit(const struct result_directory *directory,
				     const struct result_reader *reader,
				     const struct result_content *content)
{
	struct result_writer writer;
	struct error *error;

	result_writer_init_beside(&writer, directory, &reader->run_record, PARTIAL_NAME);
	result_add_content(&writer, content);
	error = result_writer_flush(&writer) ? publish(directory) : steal(writer.error);
	result_writer_deinit(&writer);
	unlinkat(directory->segments, PARTIAL_NAME, 0);
	return error;
}
