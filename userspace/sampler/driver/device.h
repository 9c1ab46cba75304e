/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding and opening the driver's device. No udev daemon is needed. */
#ifndef SAMPLER_DRIVER_DEVICE_H
#define SAMPLER_DRIVER_DEVICE_H

#include "base/error.h"
#include "uapi/sampdrv.h"

/* The error's code is ENODEV if the module is not loaded, and EPERM if this user may not use it. */
MUST_CHECK struct error *device_open(int *fd, struct sampdrv_info *info);

#endif
