/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holding executable files, so that the reader can copy them after their process, their container
 * and their image are gone. A hold is a reference to a path, and nothing here waits for a
 * filesystem. Holds lapse by themselves, so a reader that is stopped keeps no mount busy.
 */
#ifndef SAMPDRV_FILES_H
#define SAMPDRV_FILES_H

#include <linux/fs.h>

struct sampdrv_files;

/* For the module. Its exit does wait for filesystems, to take back the last deleted files. */
int sampdrv_files_init(void);
void sampdrv_files_exit(void);

/* Unless the reader sees every task, it gets only paths that were given to be held. */
struct sampdrv_files *sampdrv_files_create(bool sees_every_task);

/* Accepts NULL. Nothing may be calling sampdrv_files_hold() any more. */
void sampdrv_files_destroy(struct sampdrv_files *files);

/* Returns the handle of a file that is mapped, or 0 if it cannot be held. Does not sleep. */
u32 sampdrv_files_hold(struct sampdrv_files *files, struct file *file);

/* Returns a new O_PATH descriptor, and lets the hold lapse unless @keep. */
int sampdrv_files_take(struct sampdrv_files *files, u32 handle, bool keep);

#endif
