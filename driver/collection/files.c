// SPDX-License-Identifier: GPL-2.0-only
/*
 * An inode has one hold, however many mounts it is mapped through. A hold keeps its mount busy, so
 * it must not rest on one whose own users are gone: it moves to each mount that is seen in use.
 */
#include "driver/collection/files.h"

#include <linux/file.h>
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "uapi/sampdrv.h"

#define SCAN_INTERVAL (HZ / 8)
#define LINGER (HZ * 65 / 100)
#define RELEASE_TIMEOUT (HZ / 2)
#define BUCKET_BITS 10
#define MAX_VMAS_CHECKED 256

struct hold {
	struct hlist_node link;
	struct inode *inode; /* behind an overlay, not the path's */
	struct path path;
	struct path old_path; /* awaits a context that may sleep */
	unsigned long last_used; /* when the path's mount was last known to be, in jiffies */
	u32 handle;
	bool taken;
	struct work_struct release;
};

/* The array's lock covers everything. Only review() removes a hold. */
struct sampdrv_files {
	struct xarray by_handle;
	DECLARE_HASHTABLE(by_inode, BUCKET_BITS);
	unsigned int count;
	u32 next_handle;
	bool sees_every_task;
	struct delayed_work scan;
};

static struct workqueue_struct *releases;
static atomic_t release_count;
static DECLARE_WAIT_QUEUE_HEAD(all_released);

/* A hold that has moved since the last review stays, and lapses that much sooner. */
static void note_use(struct hold *hold, const struct path *path)
{
	if (hold->path.mnt != path->mnt) {
		if (hold->old_path.mnt)
			return;
		hold->old_path = hold->path;
		hold->path = *path;
		path_get(path);
	}
	hold->last_used = jiffies;
}

static struct hold *add_hold(struct sampdrv_files *files, struct file *file)
{
	struct hold *hold;

	if (files->count == SAMPDRV_MAX_HELD_FILES)
		return NULL;
	hold = kzalloc(sizeof(*hold), GFP_NOWAIT | __GFP_NOWARN);
	if (!hold)
		return NULL;
	/* The review finds it without the lock, and at once uses the inode, which @file keeps. */
	hold->inode = file_inode(file);
	hold->path = file->f_path;
	if (__xa_alloc_cyclic(&files->by_handle, &hold->handle, hold, XA_LIMIT(1, U32_MAX),
			      &files->next_handle, GFP_NOWAIT | __GFP_NOWARN) < 0) {
		kfree(hold);
		return NULL;
	}
	ihold(hold->inode);
	path_get(&hold->path);
	hash_add(files->by_inode, &hold->link, (unsigned long)hold->inode);
	if (!files->count++)
		queue_delayed_work(system_freezable_wq, &files->scan, SCAN_INTERVAL);
	return hold;
}

static struct hold *find_hold(struct sampdrv_files *files, const struct inode *inode)
{
	struct hold *hold;

	hash_for_each_possible(files->by_inode, hold, link, (unsigned long)inode) {
		if (hold->inode == inode)
			return hold;
	}
	return NULL;
}

u32 sampdrv_files_hold(struct sampdrv_files *files, struct file *file)
{
	struct inode *inode = file_inode(file);
	struct hold *hold;
	u32 handle = 0;

	/* Whether it is still mapped can be told only from an inode's own address space. */
	if (!S_ISREG(inode->i_mode) || file->f_mapping != &inode->i_data)
		return 0;
	xa_lock(&files->by_handle);
	hold = find_hold(files, inode) ?: add_hold(files, file);
	if (hold) {
		note_use(hold, &file->f_path);
		hold->taken = false;
		handle = hold->handle;
	}
	xa_unlock(&files->by_handle);
	return handle;
}

/* A path on somebody else's mount may allow what the reader's own does not, such as writing. */
static const struct path *find_path_in_use(const struct sampdrv_files *files,
					   const struct hold *hold)
{
	struct rb_node *node = rb_first_cached(&hold->inode->i_data.i_mmap);
	unsigned int budget = MAX_VMAS_CHECKED;

	for (; node && budget--; node = rb_next(node)) {
		const struct file *file = rb_entry(node, struct vm_area_struct, shared.rb)->vm_file;

		if (files->sees_every_task || file->f_path.mnt == hold->path.mnt)
			return &file->f_path;
	}
	return NULL;
}

/* Nothing reports an unmapping, so ask the inode for a mapping that it still has. */
static void check_if_mapped(struct sampdrv_files *files, struct hold *hold)
{
	const struct path *path;

	i_mmap_lock_read(&hold->inode->i_data);
	xa_lock(&files->by_handle);
	path = find_path_in_use(files, hold);
	if (path)
		note_use(hold, path);
	xa_unlock(&files->by_handle);
	i_mmap_unlock_read(&hold->inode->i_data);
}

/* The inode goes first, while a path still keeps its filesystem mounted. */
static void release(struct work_struct *work)
{
	struct hold *hold = container_of(work, struct hold, release);

	iput(hold->inode);
	path_put(&hold->old_path);
	path_put(&hold->path);
	kfree(hold);
	if (atomic_dec_and_test(&release_count))
		wake_up_all(&all_released);
}

/* The last reference to a deleted file waits for its filesystem, which may be frozen or dead. */
static void free_hold(struct hold *hold)
{
	atomic_inc(&release_count);
	INIT_WORK(&hold->release, release);
	queue_work(releases, &hold->release);
}

static void scan_hold(struct sampdrv_files *files, struct hold *hold)
{
	struct path old_path;
	bool expired;

	check_if_mapped(files, hold);

	xa_lock(&files->by_handle);
	old_path = hold->old_path;
	hold->old_path = (struct path){};
	expired = hold->taken || time_after(jiffies, hold->last_used + LINGER);
	if (expired) {
		__xa_erase(&files->by_handle, hold->handle);
		hash_del(&hold->link);
		files->count--;
	}
	xa_unlock(&files->by_handle);

	path_put(&old_path);
	if (expired)
		free_hold(hold);
}

static void scan(struct work_struct *work)
{
	struct sampdrv_files *files = container_of(work, struct sampdrv_files, scan.work);
	unsigned long handle;
	struct hold *hold;

	xa_for_each(&files->by_handle, handle, hold) {
		scan_hold(files, hold);
		cond_resched();
	}
	if (!xa_empty(&files->by_handle))
		queue_delayed_work(system_freezable_wq, &files->scan, SCAN_INTERVAL);
}

struct sampdrv_files *sampdrv_files_create(bool sees_every_task)
{
	struct sampdrv_files *files = kvzalloc(sizeof(*files), GFP_KERNEL_ACCOUNT);

	if (!files)
		return NULL;
	files->sees_every_task = sees_every_task;
	xa_init_flags(&files->by_handle, XA_FLAGS_ALLOC);
	INIT_DELAYED_WORK(&files->scan, scan);
	return files;
}

void sampdrv_files_destroy(struct sampdrv_files *files)
{
	unsigned long handle;
	struct hold *hold;

	if (!files)
		return;
	cancel_delayed_work_sync(&files->scan);
	xa_for_each(&files->by_handle, handle, hold) {
		free_hold(hold);
		cond_resched();
	}
	xa_destroy(&files->by_handle);
	kvfree(files);
	/* Whoever waits for the reader's end can then unmount. */
	wait_event_timeout(all_released, !atomic_read(&release_count), RELEASE_TIMEOUT);
}

int sampdrv_files_init(void)
{
	releases = alloc_workqueue(SAMPDRV_NAME, WQ_UNBOUND, 0);
	return releases ? 0 : -ENOMEM;
}

void sampdrv_files_exit(void)
{
	destroy_workqueue(releases);
}

static bool take_path(struct sampdrv_files *files, u32 handle, bool keep, struct path *path)
{
	struct hold *hold;

	xa_lock(&files->by_handle);
	hold = xa_load(&files->by_handle, handle);
	if (hold) {
		*path = hold->path;
		path_get(path);
		hold->taken |= !keep;
	}
	xa_unlock(&files->by_handle);
	return hold;
}

static struct file *open_held(struct sampdrv_files *files, u32 handle, bool keep)
{
	struct file *file;
	struct path path;

	if (!take_path(files, handle, keep, &path))
		return ERR_PTR(-ESTALE);
	/* A real open would skip the permission check, and could wait for ever on FUSE or NFS. */
	file = dentry_open(&path, O_PATH, current_cred());
	path_put(&path);
	return file;
}

int sampdrv_files_take(struct sampdrv_files *files, u32 handle, bool keep)
{
	int descriptor = get_unused_fd_flags(O_CLOEXEC);
	struct file *file;

	if (descriptor < 0)
		return descriptor;
	file = open_held(files, handle, keep);
	if (IS_ERR(file)) {
		put_unused_fd(descriptor);
		return PTR_ERR(file);
	}
	fd_install(descriptor, file);
	return descriptor;
}
