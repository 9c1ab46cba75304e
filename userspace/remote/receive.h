/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes the files of one result as they come from a remote host. The host is not trusted: it can
 * create only regular files, only under names that a result's files have, and with no more bytes
 * than it announced.
 */
#ifndef REMOTE_RECEIVE_H
#define REMOTE_RECEIVE_H

#include "base/cursor.h"
#include "base/vector.h"
#include "result/directory.h"

struct receiver {
	const struct result_directory *directory; /* NULL unless a result is under way */
	struct strings paths; /* of the files created so far */
	uint64_t files_left;
	uint64_t bytes_left; /* in the files that have not begun */
	int fd;
	uint64_t left; /* of the file in progress */
};

/* Whether a result can have a file at @path. */
bool receiver_accepts(const char *path);

/* Begins to fill the new result @directory. It is to be deinitialised after an error too. */
MUST_CHECK struct error *receiver_init(struct receiver *receiver,
				       const struct result_directory *directory,
				       uint64_t file_count, uint64_t size);

/* Frees @receiver, and removes its files unless @keep. A zeroed receiver has none. */
void receiver_end(struct receiver *receiver, bool keep);

/* These take the payloads of FRAME_FILE and FRAME_DATA. */
MUST_CHECK struct error *receiver_add_file(struct receiver *receiver, struct cursor *payload);
MUST_CHECK struct error *receiver_add_data(struct receiver *receiver, const struct cursor *payload);

/* Whether all has come, and is on the disk. */
bool receiver_is_whole(const struct receiver *receiver);

#endif
