// SPDX-License-Identifier: GPL-2.0-only
#include "process/file_table.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/clock.h"

#define IDLE_LIFE (5 * SECOND)

void file_table_put(struct file_table *table)
{
	if (!table)
		return;
	table->last_used = clock_now();
	if (--table->references)
		return;
	if (table->bytes)
		munmap(table->bytes, table->size);
	free(table);
}

static bool read_rules(struct file_table *table, int fd)
{
	void *bytes;

	table->rules = unwind_table_none;
	if (!table->size)
		return true;
	bytes = mmap(NULL, table->size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
	if (bytes == MAP_FAILED)
		return false;
	table->bytes = bytes;
	return unwind_table_init(&table->rules, bytes, table->size);
}

static struct file_table *add(struct file_tables *tables, uint64_t key, const char *hash, int fd)
{
	struct file_table *table;
	struct stat status;

	if (fstat(fd, &status) || (uint64_t)status.st_size > FILE_TABLES_MAX_SIZE - tables->size)
		return NULL;
	table = xcalloc(1, sizeof(*table));
	table->references = 1;
	table->size = status.st_size;
	snprintf(table->hash, sizeof(table->hash), "%s", hash);
	if (!read_rules(table, fd)) {
		file_table_put(table);
		return NULL;
	}
	tables->size += table->size;
	map_put(&tables->by_hash, key, table);
	return table;
}

struct file_table *file_tables_get(struct file_tables *tables, const char *hash, int fd)
{
	uint64_t key = XXH3_64bits(hash, strlen(hash));
	struct file_table *table = map_get(&tables->by_hash, key) ?: add(tables, key, hash, fd);

	if (!table || strcmp(table->hash, hash) != 0)
		return NULL;
	table->references++;
	return table;
}

void file_tables_sweep(struct file_tables *tables)
{
	uint64_t now = clock_now();

	map_for_each_safe(slot, &tables->by_hash) {
		const struct file_table *table = slot->value;

		if (table->references == 1 && now - table->last_used > IDLE_LIFE) {
			tables->size -= table->size;
			file_table_put(map_remove(&tables->by_hash, slot->key));
		}
	}
}

void file_tables_deinit(struct file_tables *tables)
{
	map_for_each(slot, &tables->by_hash)
		file_table_put(slot->value);
	map_deinit(&tables->by_hash);
}
