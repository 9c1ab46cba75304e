// SPDX-License-Identifier: GPL-2.0-only
#include "driver/collection/collection.h"

#include <linux/cpu.h>

DEFINE_MUTEX(sampdrv_lock); /* the list, and every change of a state or a stage */
LIST_HEAD(sampdrv_collections);

void sampdrv_lock_with_cpus(void)
{
	cpus_read_lock();
	mutex_lock(&sampdrv_lock);
}

void sampdrv_unlock_with_cpus(void)
{
	mutex_unlock(&sampdrv_lock);
	cpus_read_unlock();
}

int sampdrv_refuse(struct sampdrv_collection *collection, enum sampdrv_refusal refusal, u32 detail)
{
	static const u8 errors[] = {
		[SAMPDRV_REFUSAL_NO_PMU] = ENODEV,	 [SAMPDRV_REFUSAL_UNKNOWN_PMU] = ENODEV,
		[SAMPDRV_REFUSAL_NO_INTERRUPT] = ENODEV, [SAMPDRV_REFUSAL_RESERVED] = EBUSY,
		[SAMPDRV_REFUSAL_COLLECTION] = EBUSY,	 [SAMPDRV_REFUSAL_EVENT] = EOPNOTSUPP,
		[SAMPDRV_REFUSAL_PERIOD] = ERANGE,	 [SAMPDRV_REFUSAL_LOCKDOWN] = EPERM,
		[SAMPDRV_REFUSAL_MEMORY] = ENOMEM,	 [SAMPDRV_REFUSAL_TOO_MANY] = EBUSY,
		[SAMPDRV_REFUSAL_HOOKS] = EOPNOTSUPP,
	};

	collection->config.refusal = refusal;
	collection->config.refusal_detail = detail;
	return -errors[refusal];
}

void sampdrv_collection_note_overwritten(struct sampdrv_collection *collection)
{
	WRITE_ONCE(collection->overwritten, true);
	schedule_work(&collection->stop_work);
}
