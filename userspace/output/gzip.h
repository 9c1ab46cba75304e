/* SPDX-License-Identifier: GPL-2.0-only */
/* Compresses a stream as it is written, with zlib. */
#ifndef OUTPUT_GZIP_H
#define OUTPUT_GZIP_H

#include "base/memory.h"

/* A stream whose bytes reach @out in gzip's format. Closing it ends them, and leaves @out open. */
NEVER_NULL FILE *gzip_open(FILE *out);

struct gzip_totals {
	uint32_t crc;
	uint64_t size;
	uint64_t packed_size;
};

/*
 * As gzip_open(), but for raw deflate data. The zeroed @totals are filled in by closing the
 * stream.
 */
NEVER_NULL FILE *gzip_open_raw(FILE *out, struct gzip_totals *totals);

#endif
