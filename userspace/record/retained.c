// SPDX-License-Identifier: GPL-2.0-only
#include "record/retained.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

void retained_use(struct retained_files *retained, const char *hash, uint32_t segment)
{
	struct retained_file *file;
	struct stat status;

	if (!*hash)
		return;
	file = map_obtain(&retained->files, XXH3_64bits(hash, strlen(hash)), sizeof(*file),
			  SIZE_MAX);
	if (!*file->hash &&
	    !fstatat(retained->directory->files, hash, &status, AT_SYMLINK_NOFOLLOW)) {
		file->size = status.st_size;
		retained->size += file->size;
	}
	memcpy(file->hash, hash, RESULT_HASH_LENGTH);
	file->segment = segment;
}

void retained_sweep(struct retained_files *retained, uint32_t first_segment)
{
	retained->first_segment = first_segment;
	map_for_each_safe(slot, &retained->files) {
		const struct retained_file *file = slot->value;

		if (file->segment >= first_segment)
			continue;
		unlinkat(retained->directory->files, file->hash, 0);
		retained->size -= file->size;
		free(map_remove(&retained->files, slot->key));
	}
}
