// SPDX-License-Identifier: GPL-2.0-only
#include "output/zip.h"

#include <string.h>

#define LOCAL_HEADER 0x04034b50
#define LOCAL_HEADER_SIZE 30
#define DESCRIPTOR 0x08074b50
#define CENTRAL_HEADER 0x02014b50
#define CENTRAL_HEADER_SIZE 46
#define WIDE_END 0x06064b50
#define WIDE_END_SIZE 44
#define WIDE_END_LOCATOR 0x07064b50
#define END 0x06054b50

#define VERSION 45 /* the first with 64-bit sizes */
#define SIZES_FOLLOW (1 << 3)
#define DEFLATED 8
#define FIRST_DAY (1 << 5 | 1)
#define WIDE_FIELD 1
#define WIDE_FIELD_SIZE 20
#define WIDE_LIMIT (UINT32_MAX / 2) /* leaves room for the headers */

/* Pairs of a width in bytes and a value. */
#define PUT(out, ...)                                      \
	put_fields(out, (const uint64_t[]){ __VA_ARGS__ }, \
		   ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

static void put_fields(FILE *out, const uint64_t *pairs, size_t count)
{
	for (size_t i = 0; i < count; i += 2)
		fwrite(&pairs[i + 1], pairs[i], 1, out);
}

static void put_method(FILE *out)
{
	PUT(out, 2, VERSION, 2, SIZES_FOLLOW, 2, DEFLATED, 2, 0, 2, FIRST_DAY);
}

void zip_begin(struct zip *zip, const char *name, FILE *out)
{
	*zip = (struct zip){ .out = out, .name = name };
	PUT(out, 4, LOCAL_HEADER);
	put_method(out);
	PUT(out, 4, 0, 4, 0, 4, 0, 2, strlen(name), 2, 0);
	fputs(name, out);
	zip->file = gzip_open_raw(out, &zip->totals);
}

static void put_directory(const struct zip *zip, bool is_wide)
{
	const struct gzip_totals *totals = &zip->totals;

	PUT(zip->out, 4, CENTRAL_HEADER, 2, VERSION);
	put_method(zip->out);
	PUT(zip->out, 4, totals->crc, 4, is_wide ? UINT32_MAX : totals->packed_size, 4,
	    is_wide ? UINT32_MAX : totals->size);
	PUT(zip->out, 2, strlen(zip->name), 2, is_wide ? WIDE_FIELD_SIZE : 0);
	PUT(zip->out, 2, 0, 2, 0, 2, 0, 4, 0, 4, 0);
	fputs(zip->name, zip->out);
	if (is_wide)
		PUT(zip->out, 2, WIDE_FIELD, 2, WIDE_FIELD_SIZE - 4, 8, totals->size, 8,
		    totals->packed_size);
}

static void put_end(FILE *out, uint64_t start, uint64_t size, bool is_wide)
{
	if (is_wide) {
		PUT(out, 4, WIDE_END, 8, WIDE_END_SIZE, 2, VERSION, 2, VERSION, 4, 0, 4, 0);
		PUT(out, 8, 1, 8, 1, 8, size, 8, start);
		PUT(out, 4, WIDE_END_LOCATOR, 4, 0, 8, start + size, 4, 1);
	}
	PUT(out, 4, END, 2, 0, 2, 0, 2, 1, 2, 1, 4, size, 4, is_wide ? UINT32_MAX : start, 2, 0);
}

void zip_end(struct zip *zip)
{
	const struct gzip_totals *totals = &zip->totals;
	size_t name_length = strlen(zip->name), width;
	bool is_wide;

	fclose(zip->file);
	is_wide = MAX(totals->size, totals->packed_size) > WIDE_LIMIT;
	width = is_wide ? 8 : 4;
	PUT(zip->out, 4, DESCRIPTOR, 4, totals->crc, width, totals->packed_size, width,
	    totals->size);
	put_directory(zip, is_wide);
	put_end(zip->out, LOCAL_HEADER_SIZE + name_length + totals->packed_size + 8 + 2 * width,
		CENTRAL_HEADER_SIZE + name_length + (is_wide ? WIDE_FIELD_SIZE : 0), is_wide);
}
