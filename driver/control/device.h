/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * /dev/sampdrv, whose contract is uapi/sampdrv.h. It checks who opens it, gives each open file at
 * most one collection, and destroys that when the file is released. Each descriptor, mapping and
 * running call holds a reference to the file, so none of them can outlive the collection.
 */
#ifndef SAMPDRV_DEVICE_H
#define SAMPDRV_DEVICE_H

/* For loading and unloading the module. */
int sampdrv_device_register(void);
void sampdrv_device_unregister(void);

#endif
