/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that are mapped as code, by identity, and the unwind tables that the reader has loaded
 * for them. A table is checked once and never changes, and a file keeps the first that it gets.
 */
#ifndef SAMPDRV_TABLES_H
#define SAMPDRV_TABLES_H

#include <linux/hashtable.h>
#include <linux/spinlock.h>

#include "uapi/sampdrv.h"

struct sampdrv_loaded_table {
	struct list_head link;
	struct rcu_head rcu;
	u64 id;
	unsigned int users;
	u32 row_count;
	struct sampdrv_row rows[];
};

/* Both are freed through RCU, so an interrupt that has found one may go on using it. */
struct sampdrv_code_file {
	struct sampdrv_loaded_table __rcu *table; /* or NULL */
	struct sampdrv_file_identity identity;
	struct hlist_node link;
	struct list_head idle; /* while it has a table and no users */
	unsigned long idle_since;
	unsigned int users;
	struct rcu_head rcu;
};

struct sampdrv_tables {
	spinlock_t lock; /* never taken by an interrupt */
	DECLARE_HASHTABLE(files, 10);
	struct list_head idle_files; /* the longest idle first */
	struct list_head loaded;
	unsigned int file_count;
	u32 seed;
	size_t capacity; /* in bytes */
	size_t room; /* what is left of that */
	u64 last_id;
};

void sampdrv_tables_init(struct sampdrv_tables *tables, size_t capacity);

/* No file may have users. */
void sampdrv_tables_deinit(struct sampdrv_tables *tables);

/* Under the lock. Getting returns NULL if there is no room. A holder may add to `users` itself. */
struct sampdrv_code_file *sampdrv_tables_get_file(struct sampdrv_tables *tables,
						  const struct sampdrv_file_identity *identity);
void sampdrv_tables_put_file(struct sampdrv_tables *tables, struct sampdrv_code_file *file);

/* SAMPDRV_LOAD_TABLE. */
int sampdrv_tables_load(struct sampdrv_tables *tables, struct sampdrv_table *request);

#endif
