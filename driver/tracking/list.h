/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Listing the tasks and mappings that existed before the sideband began. /proc would not do,
 * because it lacks the ids of address spaces and cannot hold files.
 *
 * A list is no snapshot, since tasks run on while it is made. But the sideband's hooks are attached
 * first, so whatever changes is reported there, and the records' times tell which is newer.
 *
 * Context: an ioctl, with no lock held. These may sleep.
 */
#ifndef SAMPDRV_LIST_H
#define SAMPDRV_LIST_H

#include "driver/collection/scope.h"
#include "uapi/sampdrv.h"

/*
 * Appends records to @buffer, which is kernel memory, and advances the cursor and `used` in
 * @request. Returns 0 or a negative errno.
 */
typedef int sampdrv_lister(const struct sampdrv_scope *scope, struct sampdrv_list *request,
			   void *buffer, u32 capacity);

sampdrv_lister sampdrv_list_tasks;
sampdrv_lister sampdrv_list_mappings;

/*
 * Runs @lister, and then copies its records to the user's buffer, when it holds no lock any more.
 */
int sampdrv_list(const struct sampdrv_scope *scope, struct sampdrv_list *request,
		 sampdrv_lister *lister);

#endif
