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

bool arrival_accepts(const char *path)
{
	return fits(path, SEGMENTS, DIGITS, SEGMENT_DIGITS) ||
	       fits(path, SEGMENTS RESULT_ADDITION_PREFIX, DIGITS, SEGMENT_DIGITS) ||
	       fits(path, RESULT_FILES_DIRECTORY "/", DIGITS "abcdef", RESULT_HASH_LENGTH);
}

static int parent_of(const struct arrival *arrival, const char *path)
{
	return text_starts_with(path, SEGMENTS) ? arrival->directory->segments :
						  arrival->directory->files;
}

static struct error *cannot_write(const struct arrival *arrival, int code)
{
	return error_errno(code, "cannot write the result '%s'", arrival->directory->path);
}

static struct error *refuse_sizes(void)
{
	return error_new("the target sent another amount of data than it announced");
}

struct error *arrival_init(struct arrival *arrival, const struct result_directory *directory,
			   uint64_t file_count, uint64_t size)
{
	struct statvfs disk;

	*arrival = (struct arrival){ directory, {}, file_count, size, -1 };
	if (file_count > MAX_FILES || size > MAX_SIZE)
		return error_new("the target's result has %" PRIu64 " files and %" PRIu64
				 " bytes, and the limits are %d files and 64 GiB",
				 file_count, size, MAX_FILES);
	if (!fstatvfs(directory->root, &disk) && disk.f_blocks &&
	    size > (geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize)
		return cannot_write(arrival, ENOSPC);
	return size && !file_count ? refuse_sizes() : NULL;
}

void arrival_end(struct arrival *arrival, bool keep)
{
	if (!arrival->directory)
		return;
	cleanup_close(&arrival->fd);
	for (size_t i = 0; i < arrival->paths.count && !keep; i++) {
		const char *path = arrival->paths.items[i];

		unlinkat(parent_of(arrival, path), strchr(path, '/') + 1, 0);
	}
	strings_deinit(&arrival->paths);
	*arrival = (struct arrival){};
}

/* The target is about to remove the only other copy. Not every filesystem syncs directories. */
static struct error *close_if_full(struct arrival *arrival)
{
	if (arrival->left)
		return NULL;
	if ((fsync(arrival->fd) && errno != EINVAL) || close(steal_fd(&arrival->fd)))
		return cannot_write(arrival, errno);
	if (!arrival->files_left) {
		fsync(arrival->directory->segments);
		fsync(arrival->directory->files);
		fsync(arrival->directory->root);
	}
	return NULL;
}

struct error *arrival_add_file(struct arrival *arrival, struct cursor *payload)
{
	const char *path = cursor_string(payload);
	uint64_t size = cursor_varint(payload);

	if (!arrival_accepts(path))
		return error_new("the target sent '%.100s', which is no file of a result", path);
	if (payload->failed || arrival->left || !arrival->files_left ||
	    size > arrival->bytes_left || (arrival->files_left == 1 && size < arrival->bytes_left))
		return refuse_sizes();
	arrival->fd = result_directory_create_file(arrival->directory, parent_of(arrival, path),
						   strchr(path, '/') + 1);
	if (arrival->fd < 0)
		return cannot_write(arrival, errno);
	vector_push(&arrival->paths, xstrdup(path));
	arrival->files_left--;
	arrival->bytes_left -= size;
	arrival->left = size;
	return close_if_full(arrival);
}

struct error *arrival_add_data(struct arrival *arrival, const struct cursor *payload)
{
	int code;

	if (!payload->left || payload->left > arrival->left)
		return refuse_sizes();
	code = -file_write_all(arrival->fd, payload->position, payload->left);
	if (code)
		return cannot_write(arrival, code);
	arrival->left -= payload->left;
	return close_if_full(arrival);
}

bool arrival_is_whole(const struct arrival *arrival)
{
	return arrival->directory && !arrival->files_left && !arrival->left;
}
