/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Saving, programming and restoring the counters' registers. Firmware and MSR tools ignore the
 * kernel's reservation. So a counter that is found enabled is left alone, and ours are checked for
 * foreign writes whenever they are loaded or unloaded.
 *
 * Context: on the CPU in question, with interrupts off. Its NMI may come at any point.
 */
#ifndef SAMPDRV_PMU_COUNTERS_H
#define SAMPDRV_PMU_COUNTERS_H

#include "driver/pmu/pmu_state.h"

/* Returns the counters that work, and that firmware has not enabled. */
u64 sampdrv_pmu_find_free(struct sampdrv_pmu *pmu);

/* Saves the registers of @counters, enables them globally, and gives @pmu to the NMI handler. */
void sampdrv_pmu_claim(struct sampdrv_pmu *pmu, u64 counters);

/* Undoes the claim. No round may be loaded. */
void sampdrv_pmu_restore(struct sampdrv_pmu *pmu);

/*
 * Start the current round's events on their counters, and stop them. Both return false if another
 * tool has written to the controls, and then no round is loaded.
 */
bool sampdrv_pmu_load(struct sampdrv_pmu *pmu);
bool sampdrv_pmu_unload(struct sampdrv_pmu *pmu);

/* Lets a claimed general counter overflow once, and returns whether an NMI came. */
bool sampdrv_pmu_try_interrupt(struct sampdrv_pmu *pmu, u8 counter);

#endif
