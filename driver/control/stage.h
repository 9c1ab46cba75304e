/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_STAGE_H
#define SAMPDRV_STAGE_H

#include "driver/collection/collection.h"

extern bool sampdrv_suspended;

int sampdrv_stage_prepare(struct sampdrv_collection *collection, unsigned int number);

int sampdrv_stage_update(struct sampdrv_collection *collection, unsigned int number, bool online);

int sampdrv_stage_update_online(struct sampdrv_collection *collection);

#endif
