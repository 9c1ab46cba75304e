// SPDX-License-Identifier: GPL-2.0-only
#include "record/retained.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

static struct retained_file *add(struct retained_files *retained, uint64_t key, const char *hash)
{
	struct retained_file *file = xcalloc(1, sizeof(*file));
	struct stat status;

	memcpy(file->hash, hash, RESULT_HASH_LENGTH);
	if (!fstatat(retained->directory->files, hash, &status, AT_SYMLINK_NOFOLLOW))
		file->size = status.st_size;
	retained->size += file->size;
	map_put(&retained->files, key, file);
	return file;
}

void retained_use(struct retained_files *retained, const char *hash, uint32_t segment)
{
	uint64_t key = XXH3_64bits(hash, strlen(hash));
	struct retained_file *file;

	if (!*hash)
		return;
	file = map_get(&retained->files, key) ?: add(retained, key, hash);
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
