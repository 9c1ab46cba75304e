// SPDX-License-Identifier: GPL-2.0-only
#include "record/retained.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/vector.h"

void stock_deinit(struct stock *stock)
{
	map_free_values(&stock->files);
}

static struct stocked_file *add(struct stock *stock, uint64_t key, const char *hash)
{
	struct stocked_file *file = xcalloc(1, sizeof(*file));
	struct stat status;

	memcpy(file->hash, hash, RESULT_HASH_LENGTH);
	if (!fstatat(stock->directory->files, hash, &status, AT_SYMLINK_NOFOLLOW))
		file->size = status.st_size;
	stock->size += file->size;
	map_put(&stock->files, key, file);
	return file;
}

void stock_use(struct stock *stock, const char *hash, uint32_t segment)
{
	uint64_t key = XXH3_64bits(hash, strlen(hash));
	struct stocked_file *file;

	if (!*hash)
		return;
	file = map_get(&stock->files, key) ?: add(stock, key, hash);
	file->segment = segment;
}

void stock_sweep(struct stock *stock, uint32_t first_segment)
{
	VECTOR(uint64_t) unused = {};

	stock->first_segment = first_segment;
	map_for_each(slot, &stock->files)
		if (((const struct stocked_file *)slot->value)->segment < first_segment)
			vector_push(&unused, slot->key);
	vector_for_each(key, &unused) {
		AUTO_FREE struct stocked_file *file = map_remove(&stock->files, *key);

		unlinkat(stock->directory->files, file->hash, 0);
		stock->size -= file->size;
	}
	vector_deinit(&unused);
}
