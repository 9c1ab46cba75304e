// SPDX-License-Identifier: GPL-2.0-only
#include "result/reader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/text.h"
#include "result/directory.h"
#include "result/store.h"

#define VERSION_FILE_LIMIT 256
#define MAX_FILE_SIZE (INT64_C(64) << 30)
#define HASH_BLOCK_SIZE (256 << 10)

/* Looks before opening, since merely opening a device can have effects. */
static int open_regular(int parent, const char *name)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (parent < 0)
		return -ENOENT;
	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return -EBADMSG;
	fd = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &status))
		return -errno;
	return S_ISREG(status.st_mode) && status.st_size <= MAX_FILE_SIZE ? steal_fd(&fd) :
									    -EBADMSG;
}

bool result_is_damage(int code)
{
	return code == EBADMSG || code == ENOENT || code == ELOOP || code == ENOTDIR || code == EIO;
}

static char *name_of(const struct result_segment *segment)
{
	return xasprintf(segment->added ? RESULT_ADDITION_NAME : RESULT_SEGMENT_NAME,
			 segment->number);
}

int result_reader_open_segment(const struct result_reader *reader,
			       const struct result_segment *segment)
{
	AUTO_FREE char *name = name_of(segment);

	return open_regular(reader->segments, name);
}

static bool has_hash(int fd, const char *hash)
{
	AUTO_FREE uint8_t *block = xcalloc(HASH_BLOCK_SIZE, 1);
	XXH3_state_t *hasher = XXH3_createState();
	char found[RESULT_HASH_LENGTH + 1];
	ssize_t got;

	if (XXH3_128bits_reset(hasher) != XXH_OK)
		abort();
	for (off_t at = 0; (got = pread(fd, block, HASH_BLOCK_SIZE, at)) > 0; at += got)
		XXH3_128bits_update(hasher, block, got);
	result_name_file(XXH3_128bits_digest(hasher), found);
	XXH3_freeState(hasher);
	return !strcmp(found, hash);
}

int result_reader_open_file(const struct result_reader *reader, const char *hash)
{
	AUTO_CLOSE int fd = -1;

	if (strspn(hash, "0123456789abcdef") != RESULT_HASH_LENGTH || hash[RESULT_HASH_LENGTH])
		return -EBADMSG;
	fd = open_regular(reader->files, hash);
	return fd < 0 || has_hash(fd, hash) ? steal_fd(&fd) : -EBADMSG;
}

static int compare_segments(const void *a, const void *b)
{
	const struct result_segment *first = a, *second = b;

	return ORDER(first->added, second->added) ?: ORDER(first->number, second->number);
}

static void add_segment(struct result_reader *reader, const char *name)
{
	bool added = text_starts_with(name, RESULT_ADDITION_PREFIX);
	struct result_segment segment = {
		added, strtoul(name + (added ? strlen(RESULT_ADDITION_PREFIX) : 0), NULL, 10)
	};
	AUTO_FREE char *proper = name_of(&segment);
	struct stat status;

	if (strcmp(name, proper) != 0 ||
	    fstatat(reader->segments, name, &status, AT_SYMLINK_NOFOLLOW))
		return;
	segment.size = status.st_size;
	vector_push(&reader->list, segment);
}

static struct error *list_segments(struct result_reader *reader)
{
	DIR *listing = fdopendir(openat(reader->segments, ".", O_RDONLY | O_CLOEXEC));

	if (!listing)
		return error_errno(errno, "cannot read the result '%s'", reader->path);
	for (struct dirent *entry; (entry = readdir(listing));)
		add_segment(reader, entry->d_name);
	closedir(listing);
	vector_sort(&reader->list, compare_segments);
	for (size_t i = 1; i < reader->list.count && !reader->list.items[i].added; i++)
		reader->damaged |= reader->list.items[i].number != reader->list.items[0].number + i;
	return NULL;
}

/* The number in the version file, or 0. */
static uint64_t read_version(int fd)
{
	CLEANUP(buffer_deinit) struct buffer text = {};
	uint64_t version;
	char *line;

	if (fd < 0 || file_read_all(fd, VERSION_FILE_LIMIT, &text))
		return 0;
	line = (char *)text.items;
	line[strcspn(line, "\r\n")] = 0;
	if (!text_starts_with(line, RESULT_VERSION_PREFIX) ||
	    !text_to_number(line + strlen(RESULT_VERSION_PREFIX), &version))
		return 0;
	return version;
}

static struct error *not_a_result(const struct result_reader *reader)
{
	return error_remedy(error_new("'%s' is not a runsa result", reader->path),
			    "give -r the directory that a collection made");
}

static struct error *check_version(struct result_reader *reader, int root)
{
	AUTO_CLOSE int fd = open_regular(root, RESULT_VERSION_FILE);
	uint64_t version = read_version(fd);

	if (fd < 0 && !result_is_damage(-fd))
		return error_errno(-fd, "cannot read the result '%s'", reader->path);
	if (version > RESULT_FORMAT_VERSION)
		return error_remedy(error_new("the result '%s' has format %" PRIu64
					      ", and this runsa reads up to format %d",
					      reader->path, version, RESULT_FORMAT_VERSION),
				    "open it with a newer runsa");
	reader->damaged = !version;
	return NULL;
}

static struct error *open_parts(struct result_reader *reader)
{
	const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
	AUTO_CLOSE int root = open(reader->path, flags);
	struct error *error;
	bool versioned;

	if (root < 0)
		return error_errno(errno, "cannot open the result '%s'", reader->path);
	error = check_version(reader, root);
	if (error)
		return error;
	versioned = !reader->damaged;
	reader->files = openat(root, RESULT_FILES_DIRECTORY, flags | O_NOFOLLOW);
	reader->segments = openat(root, RESULT_SEGMENTS_DIRECTORY, flags | O_NOFOLLOW);
	if (reader->segments >= 0)
		error = list_segments(reader);
	else if (result_is_damage(errno))
		reader->damaged = true;
	else
		error = error_errno(errno, "cannot read the result '%s'", reader->path);
	return error || versioned || reader->list.count ? error : not_a_result(reader);
}

struct error *result_reader_init(struct result_reader *reader, const char *path)
{
	struct error *error;

	*reader = (struct result_reader){
		.path = path ? xstrdup(path) : result_directory_find_latest(),
		.segments = -1,
		.files = -1,
		.run = { "", "", "unknown", "", "", "", "", "", "", .event_count = 0 },
	};
	if (!reader->path)
		return error_remedy(
			error_new(
				"no result in the current directory has a default name, such as r000hs"),
			"name one with -r, or collect one first");
	error = open_parts(reader);
	if (error)
		result_reader_deinit(reader);
	return error;
}

void result_reader_deinit(struct result_reader *reader)
{
	cleanup_close(&reader->segments);
	cleanup_close(&reader->files);
	vector_deinit(&reader->list);
	buffer_deinit(&reader->run_record);
	free(steal(reader->path));
}
