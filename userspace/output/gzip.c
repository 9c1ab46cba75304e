// SPDX-License-Identifier: GPL-2.0-only
#include "output/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW (MAX_WBITS + 16)
#define LEVEL 4
#define MEMORY_LEVEL 8
#define BLOCK_SIZE (64 << 10)

struct gzip {
	z_stream stream;
	FILE *out;
	struct gzip_totals *totals; /* NULL in gzip's own format */
	uint8_t block[BLOCK_SIZE];
};

static void drain(struct gzip *gzip, int flush)
{
	do {
		gzip->stream.next_out = gzip->block;
		gzip->stream.avail_out = BLOCK_SIZE;
		deflate(&gzip->stream, flush);
		fwrite(gzip->block, 1, BLOCK_SIZE - gzip->stream.avail_out, gzip->out);
	} while (!gzip->stream.avail_out);
}

static ssize_t write_stream(void *context, const char *bytes, size_t size)
{
	struct gzip *gzip = context;

	if (gzip->totals)
		gzip->totals->crc = crc32_z(gzip->totals->crc, (const uint8_t *)bytes, size);
	for (size_t done = 0; done < size; done += BLOCK_SIZE) {
		gzip->stream.next_in = (const uint8_t *)bytes + done;
		gzip->stream.avail_in = MIN(size - done, BLOCK_SIZE);
		drain(gzip, Z_NO_FLUSH);
	}
	return (ssize_t)size;
}

static int close_stream(void *context)
{
	struct gzip *gzip = context;

	drain(gzip, Z_FINISH);
	if (gzip->totals) {
		gzip->totals->size = gzip->stream.total_in;
		gzip->totals->packed_size = gzip->stream.total_out;
	}
	deflateEnd(&gzip->stream);
	free(gzip);
	return 0;
}

static FILE *open_stream(FILE *out, int window, struct gzip_totals *totals)
{
	struct gzip *gzip = xcalloc(1, sizeof(*gzip));
	FILE *stream = fopencookie(
		gzip, "w", (cookie_io_functions_t){ .write = write_stream, .close = close_stream });

	gzip->out = out;
	gzip->totals = totals;
	if (!stream || deflateInit2(&gzip->stream, LEVEL, Z_DEFLATED, window, MEMORY_LEVEL,
				    Z_DEFAULT_STRATEGY) != Z_OK)
		abort();
	return stream;
}

FILE *gzip_open(FILE *out)
{
	return open_stream(out, GZIP_WINDOW, NULL);
}

FILE *gzip_open_raw(FILE *out, struct gzip_totals *totals)
{
	return open_stream(out, -MAX_WBITS, totals);
}
