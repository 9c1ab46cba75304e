// SPDX-License-Identifier: GPL-2.0-only
#include "remote/send.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "remote/receive.h"
#include "result/format.h"

static struct error *list(struct sender *sender, const char *part)
{
	AUTO_FREE char *directory = xasprintf("%s/%s", sender->root, part);
	DIR *listing = opendir(directory);

	if (!listing)
		return error_errno(errno, "cannot list '%s'", directory);
	for (struct dirent *entry; (entry = readdir(listing));) {
		AUTO_FREE char *path = xasprintf("%s/%s", part, entry->d_name);
		struct stat status;

		if (receiver_accepts(path) &&
		    !fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode))
			vector_push(&sender->files,
				    (struct outgoing_file){ steal(path), status.st_size });
	}
	closedir(listing);
	return NULL;
}

struct error *sender_init(struct sender *sender, struct link *link, const char *root,
			  const char *suffix)
{
	CLEANUP(buffer_deinit) struct buffer frame = {};
	struct error *error;
	uint64_t total = 0;

	*sender = (struct sender){ .link = link, .root = xstrdup(root), .fd = -1 };
	error = list(sender, RESULT_SEGMENTS_DIRECTORY) ?: list(sender, RESULT_FILES_DIRECTORY);
	if (error)
		return error;
	vector_for_each(file, &sender->files)
		total += file->size;
	buffer_string(&frame, suffix);
	buffer_varint(&frame, sender->files.count);
	buffer_varint(&frame, total);
	link_send(link, FRAME_RESULT, frame.items, frame.count);
	return NULL;
}

void sender_deinit(struct sender *sender)
{
	vector_deinit_each(file, &sender->files, free(file->path));
	cleanup_close(&sender->fd);
	free(steal(sender->root));
}

static struct error *start_file(struct sender *sender)
{
	const struct outgoing_file *file = &sender->files.items[sender->started++];
	AUTO_FREE char *path = xasprintf("%s/%s", sender->root, file->path);
	CLEANUP(buffer_deinit) struct buffer frame = {};

	cleanup_close(&sender->fd);
	sender->fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	if (sender->fd < 0)
		return error_errno(errno, "cannot read '%s'", path);
	sender->left = file->size;
	buffer_string(&frame, file->path);
	buffer_varint(&frame, file->size);
	link_send(sender->link, FRAME_FILE, frame.items, frame.count);
	return NULL;
}

static struct error *send_data(struct sender *sender)
{
	uint8_t bytes[LINK_CHUNK_SIZE];
	ssize_t got = read(sender->fd, bytes, MIN(sizeof(bytes), sender->left));

	if (got <= 0)
		return error_errno(got ? errno : ENODATA, "cannot read a file of '%s'",
				   sender->root);
	sender->left -= got;
	link_send(sender->link, FRAME_DATA, bytes, got);
	return NULL;
}

struct error *sender_advance(struct sender *sender)
{
	struct error *error = NULL;

	while (!error && !sender->link->failure && !link_is_busy(sender->link) &&
	       (sender->left || sender->started < sender->files.count))
		error = sender->left ? send_data(sender) : start_file(sender);
	return error;
}
