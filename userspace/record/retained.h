/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that a flight recorder has copied into its result, each with the last segment that uses
 * it. A file is deleted once that segment has left the window.
 */
#ifndef RECORD_RETAINED_H
#define RECORD_RETAINED_H

#include "base/map.h"
#include "result/directory.h"
#include "result/format.h"

struct retained_file {
	char hash[RESULT_HASH_LENGTH + 1];
	uint32_t segment;
	uint64_t size;
};

/* Zeroed but for the directory, it is empty. */
struct retained_files {
	const struct result_directory *directory;
	struct map files; /* for the owner to free, with map_free_values() */
	uint64_t size; /* of them all */
	uint32_t first_segment; /* as of the last sweep */
};

/* @hash names a stored file, or is "". */
void retained_use(struct retained_files *retained, const char *hash, uint32_t segment);

/* Removes the files that no segment from @first_segment on uses. None may be on its way in. */
void retained_sweep(struct retained_files *retained, uint32_t first_segment);

#endif
