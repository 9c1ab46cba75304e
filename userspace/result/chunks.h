/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the valid chunks of a segment file, past any damage. */
#ifndef RESULT_CHUNKS_H
#define RESULT_CHUNKS_H

#include <zstd.h>

#include "base/buffer.h"
#include "base/cursor.h"

struct result_chunks {
	int fd;
	uint64_t size;
	uint64_t position;
	uint64_t skipped; /* bytes that were part of no valid chunk */
	uint64_t wasted; /* bytes read for chunks that proved invalid */
	ZSTD_DCtx *decompressor;
	struct buffer packed;
	struct buffer records;
};

/* Reads the first @size bytes of @fd, which stays the caller's. */
void result_chunks_init(struct result_chunks *chunks, int fd, uint64_t size);
void result_chunks_deinit(struct result_chunks *chunks);

/* Sets @records to those of the next valid chunk, until the next call. False at the end. */
bool result_chunks_next(struct result_chunks *chunks, struct cursor *records);

#endif
