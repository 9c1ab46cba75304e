// SPDX-License-Identifier: GPL-2.0-only
#include "driver/code/tables.h"

#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "driver/code/rows.h"

#define MAX_FILES 32768
#define IDLE_TIMEOUT (60 * HZ)

void sampdrv_tables_init(struct sampdrv_tables *tables, size_t capacity)
{
	spin_lock_init(&tables->lock);
	hash_init(tables->files);
	INIT_LIST_HEAD(&tables->idle_files);
	INIT_LIST_HEAD(&tables->loaded);
	tables->seed = get_random_u32();
	tables->capacity = capacity;
	tables->room = capacity;
}

static size_t table_size(u32 row_count)
{
	return sizeof(struct sampdrv_loaded_table) + row_count * sizeof(struct sampdrv_row);
}

static struct sampdrv_loaded_table *table_of(struct sampdrv_tables *tables,
					     const struct sampdrv_code_file *file)
{
	return rcu_dereference_protected(file->table, lockdep_is_held(&tables->lock));
}

static void forget_file(struct sampdrv_tables *tables, struct sampdrv_code_file *file)
{
	struct sampdrv_loaded_table *table = table_of(tables, file);

	if (table && !--table->users) {
		list_del(&table->link);
		tables->room += table_size(table->row_count);
		kvfree_rcu(table, rcu);
	}
	hash_del(&file->link);
	list_del(&file->idle);
	tables->file_count--;
	kfree_rcu(file, rcu);
}

static struct sampdrv_code_file *longest_idle(struct sampdrv_tables *tables)
{
	return list_first_entry_or_null(&tables->idle_files, struct sampdrv_code_file, idle);
}

/*
 * Forgets the files that have timed out, and as many more idle ones as it takes to have @room. It
 * may drop the lock and sleep, so the caller can afterwards rely only on files that it has
 * references to.
 */
static void forget_idle_files(struct sampdrv_tables *tables, size_t room)
{
	struct sampdrv_code_file *file;

	while ((file = longest_idle(tables)) &&
	       (tables->room < room || time_after(jiffies, file->idle_since + IDLE_TIMEOUT))) {
		forget_file(tables, file);
		cond_resched_lock(&tables->lock);
	}
}

void sampdrv_tables_deinit(struct sampdrv_tables *tables)
{
	spin_lock(&tables->lock);
	forget_idle_files(tables, SIZE_MAX);
	spin_unlock(&tables->lock);
}

static struct sampdrv_code_file *add_file(struct sampdrv_tables *tables,
					  const struct sampdrv_file_identity *identity, u32 hash)
{
	struct sampdrv_code_file *file;

	if (tables->file_count == MAX_FILES && longest_idle(tables))
		forget_file(tables, longest_idle(tables));
	if (tables->file_count == MAX_FILES)
		return NULL;
	file = kzalloc(sizeof(*file), GFP_NOWAIT | __GFP_NOWARN);
	if (!file)
		return NULL;
	file->identity = *identity;
	file->users = 1;
	INIT_LIST_HEAD(&file->idle);
	hash_add(tables->files, &file->link, hash);
	tables->file_count++;
	return file;
}

struct sampdrv_code_file *sampdrv_tables_get_file(struct sampdrv_tables *tables,
						  const struct sampdrv_file_identity *identity)
{
	u32 hash = jhash2((const u32 *)identity, sizeof(*identity) / sizeof(u32), tables->seed);
	struct sampdrv_code_file *file;

	lockdep_assert_held(&tables->lock);
	hash_for_each_possible(tables->files, file, link, hash) {
		if (!memcmp(&file->identity, identity, sizeof(*identity))) {
			list_del_init(&file->idle);
			file->users++;
			return file;
		}
	}
	return add_file(tables, identity, hash);
}

void sampdrv_tables_put_file(struct sampdrv_tables *tables, struct sampdrv_code_file *file)
{
	if (--file->users)
		return;
	file->idle_since = jiffies;
	if (table_of(tables, file))
		list_add_tail(&file->idle, &tables->idle_files);
	else
		forget_file(tables, file);
}

/* The rows are checked in our own copy, which user space can no longer change. */
static struct sampdrv_loaded_table *read_table(const struct sampdrv_table *request)
{
	struct sampdrv_loaded_table *table;
	int error = 0;

	table = kvmalloc(table_size(request->row_count),
			 GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!table)
		return ERR_PTR(-ENOMEM);
	*table = (struct sampdrv_loaded_table){ .row_count = request->row_count };
	if (copy_from_user(table->rows, u64_to_user_ptr(request->rows),
			   table->row_count * sizeof(*table->rows)))
		error = -EFAULT;
	else if (!sampdrv_rows_are_valid(table->rows, table->row_count))
		error = -EINVAL;
	if (!error)
		return table;
	kvfree(table);
	return ERR_PTR(error);
}

static struct sampdrv_loaded_table *find_table(struct sampdrv_tables *tables, u64 id)
{
	struct sampdrv_loaded_table *table;

	list_for_each_entry(table, &tables->loaded, link) {
		if (table->id == id)
			return table;
	}
	return NULL;
}

/*
 * Gives @file a table. A @table that has no users is a new one, which is charged and listed here.
 */
static int bind(struct sampdrv_tables *tables, struct sampdrv_code_file *file,
		struct sampdrv_loaded_table *table)
{
	if (table_of(tables, file))
		return -EEXIST;
	if (!table)
		return -ESTALE;
	if (!table->users) {
		if (tables->room < table_size(table->row_count))
			return -ENOSPC;
		tables->room -= table_size(table->row_count);
		table->id = ++tables->last_id;
		list_add(&table->link, &tables->loaded);
	}
	table->users++;
	/*
	 * Pairs with rcu_dereference_sched() in sampdrv_walk_find_rule(), which then reads the
	 * rows.
	 */
	rcu_assign_pointer(file->table, table);
	return 0;
}

static int assign_table(struct sampdrv_tables *tables, struct sampdrv_table *request,
			struct sampdrv_loaded_table *fresh)
{
	struct sampdrv_code_file *file;
	int error = -ENOSPC;

	spin_lock(&tables->lock);
	file = sampdrv_tables_get_file(tables, &request->file);
	if (file) {
		forget_idle_files(tables, fresh ? table_size(fresh->row_count) : 0);
		/* The table is looked up only now, since making room may have freed it. */
		error = bind(tables, file, fresh ?: find_table(tables, request->id));
		if (!error)
			request->id = table_of(tables, file)->id;
		sampdrv_tables_put_file(tables, file);
	}
	spin_unlock(&tables->lock);
	return error;
}

int sampdrv_tables_load(struct sampdrv_tables *tables, struct sampdrv_table *request)
{
	struct sampdrv_loaded_table *fresh;
	int error;

	if (request->id)
		return request->row_count || request->rows ? -EINVAL :
							     assign_table(tables, request, NULL);
	if (request->row_count > SAMPDRV_MAX_TABLE_ROWS)
		return -EINVAL;
	if (table_size(request->row_count) > tables->capacity)
		return -ENOSPC;
	fresh = read_table(request);
	if (IS_ERR(fresh))
		return PTR_ERR(fresh);
	error = assign_table(tables, request, fresh);
	if (error)
		kvfree(fresh);
	return error;
}
