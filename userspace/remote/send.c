// SPDX-License-Identifier: GPL-2.0-only
#include "remote/send.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "remote/receive.h"
#include "result/format.h"

static struct error *list(struct departure *departure, const char *part)
{
	AUTO_FREE char *directory = xasprintf("%s/%s", departure->root, part);
	DIR *listing = opendir(directory);

	if (!listing)
		return error_errno(errno, "cannot list '%s'", directory);
	for (struct dirent *entry; (entry = readdir(listing));) {
		AUTO_FREE char *path = xasprintf("%s/%s", part, entry->d_name);
		struct stat status;

		if (arrival_accepts(path) &&
		    !fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode))
			vector_push(&departure->files,
				    (struct departing_file){ steal(path), status.st_size });
	}
	closedir(listing);
	return NULL;
}

struct error *departure_init(struct departure *departure, struct link *link, const char *root,
			     const char *suffix)
{
	CLEANUP(buffer_deinit) struct buffer frame = {};
	struct error *error;
	uint64_t total = 0;

	*departure = (struct departure){ .link = link, .root = xstrdup(root), .fd = -1 };
	error = list(departure, RESULT_SEGMENTS_DIRECTORY) ?:
							     list(departure, RESULT_FILES_DIRECTORY);
	if (error)
		return error;
	vector_for_each(file, &departure->files)
		total += file->size;
	buffer_string(&frame, suffix);
	buffer_varint(&frame, departure->files.count);
	buffer_varint(&frame, total);
	link_send(link, FRAME_RESULT, frame.items, frame.count);
	return NULL;
}

void departure_deinit(struct departure *departure)
{
	vector_for_each(file, &departure->files)
		free(file->path);
	vector_deinit(&departure->files);
	cleanup_close(&departure->fd);
	free(steal(departure->root));
}

static struct error *start_file(struct departure *departure)
{
	const struct departing_file *file = &departure->files.items[departure->started++];
	AUTO_FREE char *path = xasprintf("%s/%s", departure->root, file->path);
	CLEANUP(buffer_deinit) struct buffer frame = {};

	cleanup_close(&departure->fd);
	departure->fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	if (departure->fd < 0)
		return error_errno(errno, "cannot read '%s'", path);
	departure->left = file->size;
	buffer_string(&frame, file->path);
	buffer_varint(&frame, file->size);
	link_send(departure->link, FRAME_FILE, frame.items, frame.count);
	return NULL;
}

static struct error *send_data(struct departure *departure)
{
	uint8_t bytes[LINK_CHUNK_SIZE];
	ssize_t got = read(departure->fd, bytes, MIN(sizeof(bytes), departure->left));

	if (got <= 0)
		return error_errno(got ? errno : ENODATA, "cannot read a file of '%s'",
				   departure->root);
	departure->left -= got;
	link_send(departure->link, FRAME_DATA, bytes, got);
	return NULL;
}

struct error *departure_advance(struct departure *departure)
{
	struct error *error = NULL;

	while (!error && !departure->link->failure && !link_is_busy(departure->link) &&
	       (departure->left || departure->started < departure->files.count))
		error = departure->left ? send_data(departure) : start_file(departure);
	return error;
}
