// SPDX-License-Identifier: GPL-2.0-only
#include "driver/code/spaces.h"

#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#define MAX_SPACES 32768

static struct sampdrv_code_map *map_of(struct sampdrv_spaces *spaces,
				       const struct sampdrv_space *space)
{
	return rcu_dereference_protected(space->map, lockdep_is_held(&spaces->tables.lock));
}

static void set_map(struct sampdrv_spaces *spaces, struct sampdrv_space *space,
		    struct sampdrv_code_map *map)
{
	struct sampdrv_code_map *old = map_of(spaces, space);

	if (map == old)
		return;
	sampdrv_code_map_get(map);
	/*
	 * Pairs with rcu_dereference_sched() in sampdrv_spaces_find(), whose caller reads the
	 * ranges.
	 */
	rcu_assign_pointer(space->map, map);
	sampdrv_code_map_put(old);
}

static void replace_range(struct sampdrv_spaces *spaces, struct sampdrv_space *space,
			  const struct sampdrv_range *range, bool is_known)
{
	set_map(spaces, space,
		sampdrv_code_map_replace(&spaces->pool, map_of(spaces, space), range, is_known));
}

static struct sampdrv_space *find_space(struct sampdrv_spaces *spaces, u64 id)
{
	struct sampdrv_space *space;

	hash_for_each_possible(spaces->by_id, space, by_id, id) {
		if (space->id == id)
			return space;
	}
	return NULL;
}

static void remove_space(struct sampdrv_spaces *spaces, struct sampdrv_space *space)
{
	set_map(spaces, space, NULL);
	hash_del_rcu(&space->by_id);
	hash_del(&space->by_process);
	spaces->count--;
	kfree_rcu(space, rcu);
}

static void remove_space_of(struct sampdrv_spaces *spaces, pid_t process)
{
	struct sampdrv_space *space;

	hash_for_each_possible(spaces->by_process, space, by_process, process) {
		if (space->process == process) {
			remove_space(spaces, space);
			return;
		}
	}
}

/*
 * Adds a space for @mm in the place of any that the process had. Listing a task's mappings can race
 * with its exit:
 *
 *  1. The list takes a reference to the mm.
 *  2. The last thread exits, and the hook removes the process's space.
 *  3. The list reports a mapping, finds no space, and adds one that nothing would ever remove.
 *
 * The kernel takes signal->live to zero before it calls the hook, and the hook and this function
 * hold the same lock. So either the hook comes later and removes the new space, or this sees zero
 * and adds none. An exec in step 2 would be worse, since the old mm would displace the new
 * program's space. But task->mm changes before the new program's first mapping takes the lock, so
 * that is seen here in the same way.
 */
static struct sampdrv_space *add_space(struct sampdrv_spaces *spaces, struct task_struct *task,
				       const struct mm_struct *mm)
{
	struct sampdrv_space *space;

	if (READ_ONCE(task->mm) != mm || !atomic_read(&task->signal->live))
		return NULL;
	remove_space_of(spaces, task->tgid);
	if (spaces->count == MAX_SPACES)
		return NULL;
	space = kzalloc(sizeof(*space), GFP_NOWAIT | __GFP_NOWARN);
	if (!space)
		return NULL;
	space->id = sampdrv_address_space_id(mm);
	space->process = task->tgid;
	hash_add(spaces->by_process, &space->by_process, space->process);
	hash_add_rcu(spaces->by_id, &space->by_id, space->id);
	spaces->count++;
	return space;
}

/* Sets what is in @range: @file from @file_offset on, or without a @file, generated code. */
static void set_code(struct sampdrv_spaces *spaces, struct sampdrv_space *space,
		     struct sampdrv_range range, const struct sampdrv_file_identity *file,
		     u64 file_offset)
{
	if (file) {
		range.bias = range.start - file_offset;
		range.file = sampdrv_tables_get_file(&spaces->tables, file);
	}
	replace_range(spaces, space, &range, range.file || !file);
	if (range.file)
		sampdrv_tables_put_file(&spaces->tables, range.file);
}

/*
 * The vDSO is the file whose identity is all zero. A 32-bit program has another vDSO under that
 * same identity, but its stacks are not walked.
 */
static void add_mapping(struct sampdrv_spaces *spaces, struct sampdrv_space *space,
			const struct sampdrv_mapping *mapping)
{
	const struct sampdrv_file_identity identity = {
		mapping->inode,	  mapping->file_size, mapping->modified,
		mapping->changed, mapping->device,    mapping->generation,
	};
	struct sampdrv_range range = { mapping->start, mapping->end };
	bool has_table = mapping->header.flags & (SAMPDRV_MAPPING_FILE | SAMPDRV_MAPPING_VDSO);

	if (mapping->header.flags & SAMPDRV_MAPPING_MAYBE_COPY) {
		space->last_copy_time = mapping->time;
		replace_range(spaces, space, &range, false);
		return;
	}
	set_code(spaces, space, range, has_table ? &identity : NULL, mapping->file_offset);
}

void sampdrv_spaces_map(struct sampdrv_spaces *spaces, struct task_struct *task,
			const struct mm_struct *mm, const struct sampdrv_mapping *mapping)
{
	struct sampdrv_space *space;

	spin_lock(&spaces->tables.lock);
	space = find_space(spaces, mapping->address_space) ?: add_space(spaces, task, mm);
	if (space)
		add_mapping(spaces, space, mapping);
	spin_unlock(&spaces->tables.lock);
}

static int identify(struct sampdrv_spaces *spaces, const struct sampdrv_code *code)
{
	struct sampdrv_space *space = find_space(spaces, code->address_space);
	const struct sampdrv_code_map *map;

	if (!space)
		return -ESRCH;
	/*
	 * User space answers some time after it has read the mapping's record:
	 *
	 *  1. A task maps memory that may be a copy of text, and the range is cleared.
	 *  2. User space reads the record and examines the bytes.
	 *  3. The task maps other such memory at the same addresses.
	 *  4. The answer arrives, and describes what is no longer there.
	 *
	 * The request says up to which time the sideband had been read, so step 3 shows here. Any
	 * other kind of mapping in step 3 makes the range known, which the next test catches.
	 */
	if (space->last_copy_time > code->time)
		return -ESTALE;
	map = map_of(spaces, space);
	if (map && sampdrv_code_map_overlaps(map, code->start, code->end))
		return -EEXIST;
	set_code(spaces, space, (struct sampdrv_range){ code->start, code->end },
		 code->flags & SAMPDRV_CODE_FILE ? &code->file : NULL, code->file_offset);
	return 0;
}

int sampdrv_spaces_identify(struct sampdrv_spaces *spaces, const struct sampdrv_code *code)
{
	int error;

	if ((code->flags & ~SAMPDRV_CODE_FILE) || code->start >= code->end)
		return -EINVAL;
	spin_lock(&spaces->tables.lock);
	error = identify(spaces, code);
	spin_unlock(&spaces->tables.lock);
	return error;
}

/*
 * The hook runs after the kernel has copied the mm, and without the parent's mmap lock. So the
 * child's map also has whatever another thread of the parent has mapped in between. That matters
 * only if it replaced code that the child goes on to run.
 */
void sampdrv_spaces_fork(struct sampdrv_spaces *spaces, struct task_struct *parent,
			 struct task_struct *child)
{
	struct sampdrv_space *original, *copy;

	if (!child->mm || child->mm == parent->mm)
		return;
	spin_lock(&spaces->tables.lock);
	copy = add_space(spaces, child, child->mm);
	original = find_space(spaces, sampdrv_address_space_id(parent->mm));
	if (copy && original)
		set_map(spaces, copy, map_of(spaces, original));
	spin_unlock(&spaces->tables.lock);
}

void sampdrv_spaces_exit(struct sampdrv_spaces *spaces, struct task_struct *task)
{
	if (atomic_read(&task->signal->live))
		return;
	spin_lock(&spaces->tables.lock);
	remove_space_of(spaces, task->tgid);
	spin_unlock(&spaces->tables.lock);
}

struct sampdrv_spaces *sampdrv_spaces_create(size_t table_memory)
{
	struct sampdrv_spaces *spaces = kvzalloc(sizeof(*spaces), GFP_KERNEL_ACCOUNT);

	if (!spaces)
		return NULL;
	sampdrv_tables_init(&spaces->tables, table_memory);
	spaces->pool.tables = &spaces->tables;
	return spaces;
}

void sampdrv_spaces_destroy(struct sampdrv_spaces *spaces)
{
	struct sampdrv_space *space;
	struct hlist_node *next;
	unsigned int bucket;

	if (!spaces)
		return;
	spin_lock(&spaces->tables.lock);
	hash_for_each_safe(spaces->by_process, bucket, next, space, by_process) {
		remove_space(spaces, space);
		cond_resched_lock(&spaces->tables.lock);
	}
	spin_unlock(&spaces->tables.lock);
	sampdrv_tables_deinit(&spaces->tables);
	/* free_map() writes to the pool, so its pending calls must finish before that is freed. */
	rcu_barrier();
	kvfree(spaces);
}
