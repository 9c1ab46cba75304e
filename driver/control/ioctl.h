/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_IOCTL_H
#define SAMPDRV_IOCTL_H

#include "driver/collection/collection.h"

long sampdrv_collection_ioctl(struct sampdrv_collection *collection, unsigned int request,
			      unsigned long argument);

#endif
