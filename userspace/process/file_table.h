/* SPDX-License-Identifier: GPL-2.0-only */
/* Unwind tables in the collector's memory, each once however many files have it. */
#ifndef PROCESS_FILE_TABLE_H
#define PROCESS_FILE_TABLE_H

#include "base/map.h"
#include "result/format.h"
#include "unwind/table.h"

#define FILE_TABLES_MAX_SIZE (UINT64_C(1) << 30)

struct file_table {
	struct unwind_table rules;
	void *bytes; /* mapped; or NULL */
	size_t size;
	char hash[RESULT_HASH_LENGTH + 1];
	size_t references;
	uint64_t last_used;
	uint64_t driver_id; /* or 0 */
};

/* A zeroed set is empty. */
struct file_tables {
	struct map by_hash;
	size_t size;
};

/*
 * Returns a reference to the table with @hash, whose bytes are all of @fd; or NULL if they are
 * invalid, or beyond the limit. No bytes at all stand for code that is no ELF file's.
 */
struct file_table *file_tables_get(struct file_tables *tables, const char *hash, int fd);

/* Accepts NULL. */
void file_table_put(struct file_table *table);

/* Forgets those that nothing has used for a while. */
void file_tables_sweep(struct file_tables *tables);
void file_tables_deinit(struct file_tables *tables);

#endif
