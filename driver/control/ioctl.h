/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ioctls of a configured collection. Each reads and checks its argument, and passes it to the
 * module that does the work. uapi/sampdrv.h says what they do.
 */
#ifndef SAMPDRV_IOCTL_H
#define SAMPDRV_IOCTL_H

#include "driver/collection/collection.h"

/* Process context, with no lock held. Any number of threads may call it at once. */
long sampdrv_collection_ioctl(struct sampdrv_collection *collection, unsigned int request,
			      unsigned long argument);

#endif
