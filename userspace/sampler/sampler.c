// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/sampler.h"

#include <limits.h>
#include <string.h>

#define RECORD_ALIGNMENT 8

void sink_yield_with_path(const struct sampdrv_record *record, size_t size, const char *path,
			  struct record_sink *sink)
{
	size_t length = strnlen(path, PATH_MAX - 1);
	size_t whole = size + roundup(length + 1, RECORD_ALIGNMENT);
	AUTO_FREE struct sampdrv_record *joined = xcalloc(whole, 1);

	memcpy(joined, record, size);
	memcpy((char *)joined + size, path, length);
	joined->size = whole;
	sink->sideband(sink, joined);
}
