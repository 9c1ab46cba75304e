/* SPDX-License-Identifier: GPL-2.0-only */
/* /dev/sampdrv: checks who is asking and what for. uapi/sampdrv.h has the contract. */
#ifndef SAMPDRV_DEVICE_H
#define SAMPDRV_DEVICE_H

int sampdrv_device_register(void);
void sampdrv_device_unregister(void);

#endif
