/* SPDX-License-Identifier: GPL-2.0-only */
/* Listing the tasks and mappings that exist, with the address-space ids that /proc lacks. */
#ifndef SAMPDRV_LIST_H
#define SAMPDRV_LIST_H

#include "driver/collection/scope.h"
#include "uapi/sampdrv.h"

/* Appends records to @buffer, in the kernel, and moves the request's cursor and count. */
typedef int sampdrv_lister(const struct sampdrv_scope *scope, struct sampdrv_list *request,
			   void *buffer, u32 capacity);

sampdrv_lister sampdrv_list_tasks;
sampdrv_lister sampdrv_list_mappings;

/* Runs @lister, and copies its records to the user's buffer. */
int sampdrv_list(const struct sampdrv_scope *scope, struct sampdrv_list *request,
		 sampdrv_lister *lister);

#endif
