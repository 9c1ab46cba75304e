/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The generic netlink family through which an administrator lists and stops the collections of all
 * users, and hears when they start, stop or are throttled. uapi/sampdrv_netlink.h has the contract.
 * Everything here runs in process context, and may sleep.
 */
#ifndef SAMPDRV_NETLINK_H
#define SAMPDRV_NETLINK_H

#include <linux/types.h>

#include "uapi/sampdrv_netlink.h"

struct sampdrv_collection;

/* Carries out SAMPDRV_CMD_STOP, with no lock held. Returns 0 or a negative errno. */
typedef int sampdrv_stop_handler(u32 id);

/* For loading and unloading the module. */
int sampdrv_netlink_register(sampdrv_stop_handler *handler);
void sampdrv_netlink_unregister(void);

/* Sends @command to the multicast group, if anybody listens. The caller holds sampdrv_lock. */
void sampdrv_netlink_announce(const struct sampdrv_collection *collection,
			      enum sampdrv_command command);

#endif
