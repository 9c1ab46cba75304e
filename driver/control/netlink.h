/* SPDX-License-Identifier: GPL-2.0-only */
/* The administrator's view. uapi/sampdrv_netlink.h has the contract. */
#ifndef SAMPDRV_NETLINK_H
#define SAMPDRV_NETLINK_H

#include <linux/types.h>

#include "uapi/sampdrv_netlink.h"

struct sampdrv_collection;

typedef int sampdrv_stop_handler(u32 id);

int sampdrv_netlink_register(sampdrv_stop_handler *handler);
void sampdrv_netlink_unregister(void);

/* Tells whoever listens. The caller holds sampdrv_lock. */
void sampdrv_netlink_announce(const struct sampdrv_collection *collection,
			      enum sampdrv_command command);

#endif
