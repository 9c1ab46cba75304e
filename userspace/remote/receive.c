// SPDX-License-Identifier: GPL-2.0-only
#include "remote/receive.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "base/text.h"
#include "result/format.h"

#define MAX_SIZE (UINT64_C(64) << 30)
#define MAX_FILES 100000
#define SEGMENT_DIGITS 8
#define DIGITS "0123456789"
#define SEGMENTS RESULT_SEGMENTS_DIRECTORY "/"

static bool fits(const char *path, const char *prefix, const char *letters, size_t count)
{
	return text_starts_with(path, prefix) && strlen(path) == strlen(prefix) + count &&
	       strspn(path + strlen(prefix), letters) == count;
}

bool receiver_accepts(const char *path)
{
	return fits(path, SEGMENTS, DIGITS, SEGMENT_DIGITS) ||
	       fits(path, SEGMENTS RESULT_ADDITION_PREFIX, DIGITS, SEGMENT_DIGITS) ||
	       fits(path, RESULT_FILES_DIRECTORY "/", DIGITS "abcdef", RESULT_HASH_LENGTH);
}

static int parent_of(const struct receiver *receiver, const char *path)
{
	return text_starts_with(path, SEGMENTS) ? receiver->directory->segments :
						  receiver->directory->files;
}

static struct error *cannot_write(const struct receiver *receiver, int code)
{
	return error_errno(code, "cannot write the result '%s'", receiver->directory->path);
}

static struct error *refuse_sizes(void)
{
	return error_new("the remote host sent another amount of data than it announced");
}

struct error *receiver_init(struct receiver *receiver, const struct result_directory *directory,
			    uint64_t file_count, uint64_t size)
{
	struct statvfs disk;

	*receiver = (struct receiver){ directory, {}, file_count, size, -1 };
	if (file_count > MAX_FILES || size > MAX_SIZE)
		return error_new("the remote host's result has %" PRIu64 " files and %" PRIu64
				 " bytes, and the limits are %d files and 64 GiB",
				 file_count, size, MAX_FILES);
	if (!fstatvfs(directory->root, &disk) && disk.f_blocks &&
	    size > (geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize)
		return cannot_write(receiver, ENOSPC);
	return size && !file_count ? refuse_sizes() : NULL;
}

void receiver_end(struct receiver *receiver, bool keep)
{
	if (!receiver->directory)
		return;
	cleanup_close(&receiver->fd);
	for (size_t i = 0; i < receiver->paths.count && !keep; i++) {
		const char *path = receiver->paths.items[i];

		unlinkat(parent_of(receiver, path), strchr(path, '/') + 1, 0);
	}
	strings_deinit(&receiver->paths);
	*receiver = (struct receiver){};
}

/*
 * The remote host is about to remove the only other copy. Not every filesystem syncs directories.
 */
static struct error *close_if_full(struct receiver *receiver)
{
	if (receiver->left)
		return NULL;
	if ((fsync(receiver->fd) && errno != EINVAL) || close(steal_fd(&receiver->fd)))
		return cannot_write(receiver, errno);
	if (!receiver->files_left) {
		fsync(receiver->directory->segments);
		fsync(receiver->directory->files);
		fsync(receiver->directory->root);
	}
	return NULL;
}

struct error *receiver_add_file(struct receiver *receiver, struct cursor *payload)
{
	const char *path = cursor_string(payload);
	uint64_t size = cursor_varint(payload);

	if (!receiver_accepts(path))
		return error_new("the remote host sent '%.100s', which is no file of a result",
				 path);
	if (payload->failed || receiver->left || !receiver->files_left ||
	    size > receiver->bytes_left ||
	    (receiver->files_left == 1 && size < receiver->bytes_left))
		return refuse_sizes();
	receiver->fd = result_directory_create_file(receiver->directory, parent_of(receiver, path),
						    strchr(path, '/') + 1);
	if (receiver->fd < 0)
		return cannot_write(receiver, errno);
	vector_push(&receiver->paths, xstrdup(path));
	receiver->files_left--;
	receiver->bytes_left -= size;
	receiver->left = size;
	return close_if_full(receiver);
}

struct error *receiver_add_data(struct receiver *receiver, const struct cursor *payload)
{
	int code;

	if (!payload->left || payload->left > receiver->left)
		return refuse_sizes();
	code = -file_write_all(receiver->fd, payload->position, payload->left);
	if (code)
		return cannot_write(receiver, code);
	receiver->left -= payload->left;
	return close_if_full(receiver);
}

bool receiver_is_whole(const struct receiver *receiver)
{
	return receiver->directory && !receiver->files_left && !receiver->left;
}
