/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Receiving a result from a target that is not trusted. It can only make regular files, with the
 * names that a result's files have, and of no more bytes than it announced.
 */
#ifndef REMOTE_RECEIVE_H
#define REMOTE_RECEIVE_H

#include "base/cursor.h"
#include "base/vector.h"
#include "result/directory.h"

struct arrival {
	const struct result_directory *directory; /* NULL unless a result is under way */
	struct strings paths; /* of what has been made */
	uint64_t files_left;
	uint64_t bytes_left; /* for those */
	int fd;
	uint64_t left; /* of the file in hand */
};

/* Whether a result can have a file at @path. */
bool arrival_accepts(const char *path);

/* Begins to fill the new result @directory. It is to be deinitialised after an error too. */
MUST_CHECK struct error *arrival_init(struct arrival *arrival,
				      const struct result_directory *directory, uint64_t file_count,
				      uint64_t size);

/* Removes the files again, unless @keep. A zeroed arrival has none. */
void arrival_end(struct arrival *arrival, bool keep);

/* These take the payloads of FRAME_FILE and FRAME_DATA. */
MUST_CHECK struct error *arrival_add_file(struct arrival *arrival, struct cursor *payload);
MUST_CHECK struct error *arrival_add_data(struct arrival *arrival, const struct cursor *payload);

/* Whether all has come, and is on the disk. */
bool arrival_is_whole(const struct arrival *arrival);

#endif
