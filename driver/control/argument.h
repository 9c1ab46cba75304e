/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading and checking what user space passes. Arguments lead with their size, and may grow. */
#ifndef SAMPDRV_ARGUMENT_H
#define SAMPDRV_ARGUMENT_H

#include "uapi/sampdrv.h"

/* Fills @argument, of @size bytes, with zeros where the caller's is shorter. */
int sampdrv_argument_read(void *argument, size_t size, const void __user *user);

/* Writes back as much of an argument as the caller's has room for, by its size field. */
int sampdrv_argument_write(void __user *user, const void *argument, size_t size);

/* Checks all that does not depend on the hardware. Returns the events to kfree, or an ERR_PTR. */
struct sampdrv_event *sampdrv_argument_check_config(const struct sampdrv_config *config);

#endif
