/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_PMU_COUNTERS_H
#define SAMPDRV_PMU_COUNTERS_H

#include "driver/pmu/pmu_state.h"

/* The counters that work and that firmware has not enabled. */
u64 sampdrv_pmu_find_free(struct sampdrv_pmu *pmu);

/* Saves the registers of @counters and lets them run; and puts everything back. */
void sampdrv_pmu_claim(struct sampdrv_pmu *pmu, u64 counters);
void sampdrv_pmu_restore(struct sampdrv_pmu *pmu);

/* Put the current round on the counters, and take it off. False if another tool is using them. */
bool sampdrv_pmu_load(struct sampdrv_pmu *pmu);
bool sampdrv_pmu_unload(struct sampdrv_pmu *pmu);

/* Lets a claimed general counter overflow once, and returns whether an NMI came. */
bool sampdrv_pmu_try_interrupt(struct sampdrv_pmu *pmu, u8 counter);

#endif
