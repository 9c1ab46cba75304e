/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that a collection has seen mapped as code, and the unwind tables that user space has
 * loaded for them. A file is known by its identity, and holds no reference to an inode. A table is
 * checked when it is loaded and never changes afterwards. A file keeps the first table that it
 * gets, and files with the same contents may share one.
 *
 * A file that nothing maps any more is kept for a minute, or until its table's memory is needed, so
 * that a program that is run again and again has its table loaded once.
 *
 * Locking: tables->lock protects everything here, and the code maps and address spaces that are
 * built on it. It is taken only in task context, possibly in a probe that has interrupts off. An
 * interrupt takes no lock. It reaches a file through a code map and reads only file->table and the
 * rows, and both are freed through RCU.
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
	unsigned int users; /* files */
	u32 row_count;
	struct sampdrv_row rows[];
};

/* A file that is mapped as code, or was recently. */
struct sampdrv_code_file {
	struct sampdrv_loaded_table __rcu *table; /* or NULL */
	struct sampdrv_file_identity identity;
	struct hlist_node link;
	struct list_head idle; /* while it has a table and no users */
	unsigned long idle_since;
	unsigned int users; /* ranges of code maps, and callers of sampdrv_tables_get_file() */
	struct rcu_head rcu;
};

struct sampdrv_tables {
	spinlock_t lock; /* protects all below, and what is on the lists */
	DECLARE_HASHTABLE(files, 10);
	struct list_head idle_files; /* the longest idle first */
	struct list_head loaded;
	unsigned int file_count;
	u32 seed; /* of the hash, since tasks can choose their files' identities */
	size_t capacity; /* for all tables, in bytes */
	size_t room; /* what is left of that */
	u64 last_id;
};

void sampdrv_tables_init(struct sampdrv_tables *tables, size_t capacity);

/* No file may have users any more. May sleep. */
void sampdrv_tables_deinit(struct sampdrv_tables *tables);

/*
 * Finds or adds a file, and takes a reference. Returns NULL if there is no room. A caller that has
 * a reference may take more by incrementing `users`. Both need tables->lock, and do not sleep.
 */
struct sampdrv_code_file *sampdrv_tables_get_file(struct sampdrv_tables *tables,
						  const struct sampdrv_file_identity *identity);
void sampdrv_tables_put_file(struct sampdrv_tables *tables, struct sampdrv_code_file *file);

/* Carries out SAMPDRV_LOAD_TABLE, and sets the id in @request. May sleep. */
int sampdrv_tables_load(struct sampdrv_tables *tables, struct sampdrv_table *request);

#endif
