// SPDX-License-Identifier: GPL-2.0-only
#include "driver/code/spaces.h"

#include <linux/mm.h>
#include <linux/random.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "driver/collection/scope.h"

#define MAX_SPACES 32768
#define MAX_RANGES 1020 /* which fill 32 KiB */
#define ORDINARY_RANGES 64
#define MAX_MAP_BYTES SZ_32M
#define HOOK_GFP (GFP_NOWAIT | __GFP_NOWARN)

static const struct sampdrv_code_map empty_map;

/* The index of the first range that ends after @address. */
static unsigned int first_after(const struct sampdrv_code_map *map, u64 address)
{
	unsigned int low = 0, high = map->count;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (map->ranges[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

const struct sampdrv_range *sampdrv_code_map_find(const struct sampdrv_code_map *map, u64 address)
{
	unsigned int index = first_after(map, address);

	if (index == map->count || map->ranges[index].start > address)
		return NULL;
	return &map->ranges[index];
}

static struct sampdrv_code_map *allocate_map(struct sampdrv_spaces *spaces, unsigned int capacity)
{
	/* A process that keeps changing a large layout must leave room for ordinary ones. */
	long budget = capacity > ORDINARY_RANGES ? MAX_MAP_BYTES / 2 : MAX_MAP_BYTES;
	struct sampdrv_code_map *map;

	if (capacity > MAX_RANGES || atomic_long_read(&spaces->map_bytes) > budget)
		return NULL;
	map = kmalloc(struct_size(map, ranges, capacity), HOOK_GFP);
	if (!map)
		return NULL;
	*map = (struct sampdrv_code_map){ .salt = get_random_u64(),
					  .size = struct_size(map, ranges, capacity),
					  .spaces = spaces };
	atomic_long_add(map->size, &spaces->map_bytes);
	return map;
}

static void free_map(struct rcu_head *rcu)
{
	struct sampdrv_code_map *map = container_of(rcu, struct sampdrv_code_map, rcu);

	atomic_long_sub(map->size, &map->spaces->map_bytes);
	kfree(map);
}

static struct sampdrv_code_map *map_of(struct sampdrv_spaces *spaces,
				       const struct sampdrv_space *space)
{
	return rcu_dereference_protected(space->map, lockdep_is_held(&spaces->tables.lock));
}

static void set_map(struct sampdrv_spaces *spaces, struct sampdrv_space *space,
		    struct sampdrv_code_map *map)
{
	struct sampdrv_code_map *old = map_of(spaces, space);
	unsigned int i;

	if (map)
		map->users++;
	rcu_assign_pointer(space->map, map);
	if (!old || --old->users)
		return;
	for (i = 0; i < old->count; i++) {
		if (old->ranges[i].file)
			sampdrv_tables_put_file(&spaces->tables, old->ranges[i].file);
	}
	call_rcu(&old->rcu, free_map);
}

static bool is_same_code(const struct sampdrv_range *a, const struct sampdrv_range *b)
{
	return a->file == b->file && a->bias == b->bias;
}

/* Appends the part of @range between @start and @end, if there is any. */
static void append(struct sampdrv_code_map *map, const struct sampdrv_range *range, u64 start,
		   u64 end)
{
	struct sampdrv_range *next = &map->ranges[map->count];

	start = max(start, range->start);
	end = min(end, range->end);
	if (start >= end)
		return;
	if (map->count && next[-1].end == start && is_same_code(next - 1, range)) {
		next[-1].end = end;
		return;
	}
	*next = (struct sampdrv_range){ start, end, range->bias, range->file };
	map->count++;
	if (range->file)
		range->file->users++;
}

static bool contradicts(const struct sampdrv_code_map *map, const struct sampdrv_range *range)
{
	unsigned int i;

	for (i = first_after(map, range->start);
	     i < map->count && map->ranges[i].start < range->end; i++) {
		if (!is_same_code(&map->ranges[i], range))
			return true;
	}
	return false;
}

/* Unless @is_known, the range is only to be cleared. */
static void replace_range(struct sampdrv_spaces *spaces, struct sampdrv_space *space,
			  const struct sampdrv_range *range, bool is_known)
{
	const struct sampdrv_code_map *old = map_of(spaces, space) ?: &empty_map;
	const struct sampdrv_range *existing = sampdrv_code_map_find(old, range->start);
	struct sampdrv_code_map *map;
	unsigned int i;

	/* A JIT compiler makes the same pages executable again and again. */
	if (is_known && existing && existing->end >= range->end && is_same_code(existing, range))
		return;
	map = allocate_map(spaces, old->count + 2);
	if (!map) {
		if (!is_known || contradicts(old, range))
			set_map(spaces, space, NULL);
		return;
	}
	for (i = 0; i < old->count && old->ranges[i].start < range->start; i++)
		append(map, &old->ranges[i], 0, range->start);
	if (is_known)
		append(map, range, 0, U64_MAX);
	for (i = first_after(old, range->end); i < old->count; i++)
		append(map, &old->ranges[i], range->end, U64_MAX);
	set_map(spaces, space, map);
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

/* A list of mappings can race with an exit or an exec, after which nothing would remove it. */
static struct sampdrv_space *add_space(struct sampdrv_spaces *spaces, struct task_struct *task,
				       const struct mm_struct *mm)
{
	struct sampdrv_space *space;

	if (READ_ONCE(task->mm) != mm || !atomic_read(&task->signal->live))
		return NULL;
	remove_space_of(spaces, task->tgid);
	space = spaces->count < MAX_SPACES ? kzalloc(sizeof(*space), HOOK_GFP) : NULL;
	if (!space)
		return NULL;
	space->id = sampdrv_address_space_id(mm);
	space->process = task->tgid;
	hash_add(spaces->by_process, &space->by_process, space->process);
	hash_add_rcu(spaces->by_id, &space->by_id, space->id);
	spaces->count++;
	return space;
}

/* Without a @file, it is generated code. */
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

/* A 32-bit program has another vDSO, but its stacks are not walked. */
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
	unsigned int next;

	if (!space)
		return -ESRCH;
	if (space->last_copy_time > code->time)
		return -ESTALE;
	map = map_of(spaces, space) ?: &empty_map;
	next = first_after(map, code->start);
	if (next < map->count && map->ranges[next].start < code->end)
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

	if (spaces)
		sampdrv_tables_init(&spaces->tables, table_memory);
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
	rcu_barrier();
	kvfree(spaces);
}
