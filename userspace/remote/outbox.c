// SPDX-License-Identifier: GPL-2.0-only
#include "remote/outbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/scratch.h"
#include "remote/receive.h"
#include "result/format.h"

static struct error *list(struct outbox *outbox, const char *part)
{
	AUTO_FREE char *directory = xasprintf("%s/%s", outbox->root, part);
	DIR *listing = opendir(directory);

	if (!listing)
		return error_errno(errno, "cannot list '%s'", directory);
	for (struct dirent *entry; (entry = readdir(listing));) {
		AUTO_FREE char *path = xasprintf("%s/%s", part, entry->d_name);
		struct stat status;

		if (receiver_accepts(path) &&
		    !fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode))
			vector_push(&outbox->files,
				    (struct outgoing_file){ steal(path), status.st_size });
	}
	closedir(listing);
	return NULL;
}

/* Announces the next result, if there is one. */
static struct error *start_result(struct outbox *outbox, bool has_ended)
{
	CLEANUP(buffer_deinit) struct buffer frame = {};
	struct error *error;
	const char *suffix;
	uint64_t total = 0;

	outbox->root = spool_take(outbox->spool, has_ended, &suffix);
	if (!outbox->root)
		return NULL;
	error = list(outbox, RESULT_SEGMENTS_DIRECTORY) ?: list(outbox, RESULT_FILES_DIRECTORY);
	if (error)
		return error;
	vector_for_each(file, &outbox->files)
		total += file->size;
	buffer_string(&frame, suffix);
	buffer_varint(&frame, outbox->files.count);
	buffer_varint(&frame, total);
	link_send(outbox->link, FRAME_RESULT, frame.items, frame.count);
	return NULL;
}

static void end_result(struct outbox *outbox)
{
	vector_deinit_each(file, &outbox->files, free(file->path));
	cleanup_close(&outbox->fd);
	free(steal(outbox->root));
	outbox->started = outbox->left = 0;
}

static struct error *start_file(struct outbox *outbox)
{
	const struct outgoing_file *file = &outbox->files.items[outbox->started++];
	AUTO_FREE char *path = xasprintf("%s/%s", outbox->root, file->path);
	CLEANUP(buffer_deinit) struct buffer frame = {};

	cleanup_close(&outbox->fd);
	outbox->fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	if (outbox->fd < 0)
		return error_errno(errno, "cannot read '%s'", path);
	outbox->left = file->size;
	buffer_string(&frame, file->path);
	buffer_varint(&frame, file->size);
	link_send(outbox->link, FRAME_FILE, frame.items, frame.count);
	return NULL;
}

static struct error *send_data(struct outbox *outbox)
{
	uint8_t bytes[LINK_CHUNK_SIZE];
	ssize_t got = read(outbox->fd, bytes, MIN(sizeof(bytes), outbox->left));

	if (got <= 0)
		return error_errno(got ? errno : ENODATA, "cannot read a file of '%s'",
				   outbox->root);
	outbox->left -= got;
	link_send(outbox->link, FRAME_DATA, bytes, got);
	return NULL;
}

bool outbox_advance(struct outbox *outbox, bool has_ended)
{
	if (outbox->error || outbox->link->failure)
		return false;
	if (!outbox->root)
		outbox->error = start_result(outbox, has_ended);
	while (!outbox->error && !link_is_busy(outbox->link) &&
	       (outbox->left || outbox->started < outbox->files.count))
		outbox->error = outbox->left ? send_data(outbox) : start_file(outbox);
	return outbox->root && !outbox->error;
}

void outbox_take_receipt(struct outbox *outbox)
{
	struct error *error = outbox->root ? scratch_remove(outbox->root) : NULL;

	if (error)
		error = error_remedy(error, "it has arrived here, so remove it by hand");
	outbox->error = error_first(outbox->error, error);
	end_result(outbox);
}

void outbox_deinit(struct outbox *outbox)
{
	end_result(outbox);
	error_destroy(steal(outbox->error));
}
