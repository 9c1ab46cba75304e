// SPDX-License-Identifier: GPL-2.0-only
/*
 * An inode has one hold, however many mounts it is mapped through. A hold keeps its mount busy, so
 * it must not stay on a mount whose own users are gone: it moves to each mount that is seen in use.
 * Nothing reports an unmapping, so a work item scans the holds eight times a second.
 *
 * The xarray's spinlock protects struct sampdrv_files and every hold in it. It nests inside an
 * inode's i_mmap_rwsem. Only scan() removes a hold, and a work item does not run twice at once, so
 * scan() alone may use a hold without the lock.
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
	struct inode *inode; /* on overlayfs this is the layer's inode, and not the path's */
	struct path path;
	struct path old_path; /* left behind by a move; scan() puts it, since that may sleep */
	unsigned long last_used; /* when a mapping through that mount was last seen, in jiffies */
	u32 handle;
	bool taken; /* user space has it, so the next scan lets it go */
	struct work_struct release;
};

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

/*
 * Renews a hold, and moves it if @path is on another mount. There is room for one old path, so a
 * hold that has already moved since the last scan is left as it is, and expires that much sooner.
 */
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
	/*
	 * scan() walks the xarray without the lock, so it can find the hold before ihold() below,
	 * and go on to lock the inode's mappings. So the inode is set before the hold is published.
	 * It stays alive meanwhile, because the caller's @file keeps it until we unlock, and scan()
	 * takes our lock before it is done with the hold.
	 */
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

	/*
	 * The scan finds mappings in the inode's own address space, so no other kind of file will
	 * do.
	 */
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

/*
 * Returns the path of some mapping of the file, or NULL. A path on another user's mount may allow
 * what the reader's own does not, such as writing, so only a reader that sees every task gets one.
 */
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

/*
 * Renews the hold if the file is still mapped. An munmap() unlinks its VMA under i_mmap_rwsem
 * before it puts the file, so while we hold that lock the path that we found cannot go away.
 */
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

/* The inode is put first, while a path still keeps its filesystem mounted. */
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

/*
 * Putting the last reference to a deleted file waits for its filesystem, which may be frozen or
 * dead. Each hold is therefore released by a work item of its own.
 */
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
	/* A hold that is added after this test finds the count at 0, and queues the work itself. */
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
	/* So that a script can unmount as soon as the reader has exited. */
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

/* The reference is taken under the lock, before the scan can move the hold or free it. */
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
