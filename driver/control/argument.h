/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copying and checking the arguments of ioctls. Each starts with its own size, so that it can grow:
 * see uapi/sampdrv.h. These run in process context and can fault, so the caller holds no lock.
 */
#ifndef SAMPDRV_ARGUMENT_H
#define SAMPDRV_ARGUMENT_H

#include "uapi/sampdrv.h"

/*
 * Copies the user's argument into @argument, which has @size bytes. A shorter one is padded with
 * zeros, and a longer one gives -E2BIG unless its tail is zero.
 */
int sampdrv_argument_read(void *argument, size_t size, const void __user *user);

/* Copies back as much of @argument as the user's has room for, by the size that was read. */
int sampdrv_argument_write(void __user *user, const void *argument, size_t size);

/*
 * Checks all of a configuration that does not depend on the hardware, and reads its events. Returns
 * those, for the caller to kfree(), or an ERR_PTR.
 */
struct sampdrv_event *sampdrv_argument_check_config(const struct sampdrv_config *config);

#endif
