/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holding executable files, so that user space can copy them after their process, their container
 * and their image are gone. A hold is a reference to a path, which user space knows by a handle
 * from the file's mapping record.
 *
 * A hold keeps a mount busy, so it expires by itself soon after the file's last mapping is gone,
 * even if user space has been stopped. Filesystems may be frozen or dead, so the last references
 * are dropped on a workqueue.
 */
#ifndef SAMPDRV_FILES_H
#define SAMPDRV_FILES_H

#include <linux/fs.h>

struct sampdrv_files;

/* Create and destroy that workqueue, with the module. Destroying it does wait for filesystems. */
int sampdrv_files_init(void);
void sampdrv_files_exit(void);

/*
 * Returns NULL if there is no memory. Unless the reader @sees_every_task, a hold rests only on
 * paths that were passed to sampdrv_files_hold(), and never on those of other users of the file.
 */
struct sampdrv_files *sampdrv_files_create(bool sees_every_task);

/*
 * Accepts NULL. Nothing may be calling sampdrv_files_hold() any more. Waits up to half a second for
 * the files to be released.
 */
void sampdrv_files_destroy(struct sampdrv_files *files);

/*
 * Holds a file that is mapped, and returns its handle, or 0 if it cannot be held. The caller holds
 * the mmap lock, which keeps @file alive. Task context; does not sleep.
 */
u32 sampdrv_files_hold(struct sampdrv_files *files, struct file *file);

/*
 * Carries out SAMPDRV_TAKE_FILE: returns a new O_PATH descriptor or a negative errno, and lets the
 * hold expire unless @keep. May sleep.
 */
int sampdrv_files_take(struct sampdrv_files *files, u32 handle, bool keep);

#endif
