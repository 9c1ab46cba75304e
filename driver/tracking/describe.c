// SPDX-License-Identifier: GPL-2.0-only
#include "driver/tracking/describe.h"

#include <linux/kdev_t.h>
#include <linux/magic.h>

#include "driver/base/compat.h"
#include "driver/code/spaces.h"
#include "driver/collection/files.h"

#define MAX_COPY_VMAS 4 /* small pages may come before and after the huge ones */

static_assert(sizeof(struct sampdrv_mapping) + PATH_MAX <= SAMPDRV_MAX_SIDEBAND_SIZE);

void sampdrv_describe_task(const struct sampdrv_scope *scope, struct sampdrv_task *record,
			   enum sampdrv_record_type type, struct task_struct *task,
			   struct sampdrv_ids ids)
{
	struct pid_namespace *own = task_active_pid_ns(task);

	*record = (struct sampdrv_task){
		.header = { .type = type, .size = sizeof(*record) },
		.time = ktime_get_mono_fast_ns(),
		.cgroup = sampdrv_scope_cgroup_id(scope, task),
		.pid = ids.pid,
		.tid = ids.tid,
		.inner_pid = own ? __task_pid_nr_ns(task, PIDTYPE_TGID, own) : 0,
		.inner_tid = own ? __task_pid_nr_ns(task, PIDTYPE_PID, own) : 0,
	};
	strscpy_pad(record->name, task->comm, sizeof(record->name));
}

static u64 nanoseconds(struct timespec64 time)
{
	return (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static bool is_on(const struct vm_area_struct *vma, unsigned long filesystem)
{
	return file_inode(vma->vm_file)->i_sb->s_magic == filesystem;
}

/*
 * Whether the mapping is reported as a file. Two kinds of file without a name count as anonymous
 * memory: shared ones, such as the memfd through which a JIT compiler maps its code twice, and
 * those that MAP_HUGETLB makes.
 */
static bool maps_file(const struct vm_area_struct *vma)
{
	return vma->vm_file && (file_inode(vma->vm_file)->i_nlink ||
				!((vma->vm_flags & VM_MAYSHARE) || is_on(vma, HUGETLBFS_MAGIC)));
}

/* Whether it is memory that a program fills itself, be that anonymous or a file's. */
static bool is_memory(const struct vm_area_struct *vma)
{
	if (!vma->vm_file)
		return vma_is_anonymous((struct vm_area_struct *)vma);
	return !maps_file(vma) || is_on(vma, HUGETLBFS_MAGIC) ||
	       (is_on(vma, TMPFS_MAGIC) && !file_inode(vma->vm_file)->i_nlink);
}

/*
 * Returns the first VMA after @vma that is not executable memory too, or NULL if none is near. Sets
 * *@is_contiguous if there is no hole up to it.
 */
static struct vm_area_struct *skip_copies(struct vm_area_struct *vma, bool *is_contiguous)
{
	unsigned int i;

	*is_contiguous = true;
	for (i = 0; i < MAX_COPY_VMAS; i++) {
		unsigned long end = vma->vm_end;

		vma = find_vma(vma->vm_mm, end);
		if (!vma)
			break;
		*is_contiguous &= vma->vm_start == end;
		if (!(vma->vm_flags & VM_EXEC) || !is_memory(vma))
			return vma;
	}
	return NULL;
}

/*
 * Some programs copy their text to huge pages, and map those in its place. This returns whether
 * @vma is memory where a file's text belongs: within the program's own text, or right before a
 * later segment of some file. Memory that is followed by more of its own file is no copy, but a
 * program that was loaded from a memfd.
 */
static bool may_be_text_copy(struct vm_area_struct *vma)
{
	const struct mm_struct *mm = vma->vm_mm;
	struct vm_area_struct *next;
	bool is_contiguous;

	if (!is_memory(vma))
		return false;
	next = skip_copies(vma, &is_contiguous);
	if (next && next->vm_file && vma->vm_file &&
	    file_inode(next->vm_file) == file_inode(vma->vm_file))
		return false;
	if (vma->vm_start < mm->end_code && vma->vm_end > mm->start_code)
		return true;
	return next && is_contiguous && maps_file(next) && !(next->vm_flags & VM_MAYSHARE) &&
	       next->vm_pgoff;
}

/* Returns the path, which is somewhere in @buffer. */
static const char *describe_file(struct sampdrv_mapping *record, struct vm_area_struct *vma,
				 char *buffer)
{
	struct inode *inode = file_inode(vma->vm_file);
	const char *path = d_path(file_user_path(vma->vm_file), buffer, PATH_MAX);

	record->header.flags = SAMPDRV_MAPPING_FILE | SAMPDRV_MAPPING_STAMPED;
	record->file_offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	record->inode = inode->i_ino;
	record->file_size = i_size_read(inode);
	record->modified = nanoseconds(inode_get_mtime(inode));
	record->changed = nanoseconds(inode_get_ctime(inode));
	record->device = new_encode_dev(inode->i_sb->s_dev);
	record->generation = inode->i_generation;
	return IS_ERR(path) ? "" : path;
}

static const char *describe_anonymous(struct sampdrv_mapping *record, struct vm_area_struct *vma)
{
	const char *name = vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;

	if (name && !strcmp(name, "[vdso]"))
		record->header.flags = SAMPDRV_MAPPING_VDSO;
	return name ?: "";
}

/* Moves @path to @offset in the record, pads it and sets the record's size. */
static void finish_with_path(struct sampdrv_record *record, u32 offset, const char *path)
{
	size_t length = strnlen(path, PATH_MAX - 1), room = ALIGN(length + 1, sizeof(u64));
	char *text = (void *)record + offset;

	memmove(text, path, length);
	memset(text + length, 0, room - length);
	record->size = offset + room;
}

static bool is_targeted(const struct sampdrv_scope *scope, struct task_struct *task)
{
	struct sampdrv_ids ids;
	bool targeted;

	rcu_read_lock_sched();
	targeted = scope->has_filter && sampdrv_scope_samples(scope, task, &ids);
	rcu_read_unlock_sched();
	return targeted;
}

void sampdrv_describe_mapping(const struct sampdrv_scope *scope, struct sampdrv_mapping *record,
			      struct task_struct *task, struct vm_area_struct *vma,
			      struct sampdrv_ids ids)
{
	bool is_file = maps_file(vma);

	*record = (struct sampdrv_mapping){
		.header.type = SAMPDRV_RECORD_MAPPING,
		.time = ktime_get_mono_fast_ns(),
		.address_space = sampdrv_address_space_id(vma->vm_mm),
		.start = vma->vm_start,
		.end = vma->vm_end,
		.pid = ids.pid,
		.tid = ids.tid,
		.path_offset = sizeof(*record),
	};
	if (is_file && scope->files)
		record->handle = sampdrv_files_hold(scope->files, vma->vm_file);
	finish_with_path(&record->header, sizeof(*record),
			 is_file ? describe_file(record, vma, (char *)(record + 1)) :
				   describe_anonymous(record, vma));
	if (may_be_text_copy(vma))
		record->header.flags |= SAMPDRV_MAPPING_MAYBE_COPY;
	if (is_targeted(scope, task))
		record->header.flags |= SAMPDRV_MAPPING_TARGET;
	if (scope->spaces)
		sampdrv_spaces_map(scope->spaces, task, vma->vm_mm, record);
}

static void describe_cgroup(const struct sampdrv_scope *scope, struct sampdrv_cgroup *record,
			    struct cgroup *cgroup, u32 pid)
{
	char *path = (char *)(record + 1);

	*record = (struct sampdrv_cgroup){
		.header.type = SAMPDRV_RECORD_CGROUP,
		.time = ktime_get_mono_fast_ns(),
		.id = cgroup_id(cgroup),
		.pid = pid,
		.path_offset = sizeof(*record),
	};
	finish_with_path(&record->header, sizeof(*record), sampdrv_cgroup_path(cgroup, path));
	if (scope->cgroups)
		sampdrv_cgroups_notice(scope->cgroups, cgroup, path);
}

bool sampdrv_describe_cgroup(const struct sampdrv_scope *scope, struct sampdrv_cgroup *record,
			     struct task_struct *task, u32 pid, u64 *last_id)
{
	struct cgroup *cgroup;
	bool is_new;

	rcu_read_lock_sched();
	cgroup = sampdrv_scope_cgroup(scope, task);
	is_new = cgroup_id(cgroup) != *last_id;
	if (is_new) {
		*last_id = cgroup_id(cgroup);
		describe_cgroup(scope, record, cgroup, pid);
	}
	rcu_read_unlock_sched();
	return is_new;
}
