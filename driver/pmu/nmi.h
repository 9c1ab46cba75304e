/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_PMU_NMI_H
#define SAMPDRV_PMU_NMI_H

#include "driver/pmu/pmu_state.h"

int sampdrv_nmi_register(void);

/* First waits for the NMIs that are still owed. */
void sampdrv_nmi_unregister(void);

/* Sets whose counters this CPU's NMIs look at, or NULL. */
void sampdrv_nmi_set_pmu(struct sampdrv_pmu *pmu);

/* Makes this CPU claim, for a while, one NMI for which it finds no overflow. */
void sampdrv_nmi_expect(void);
bool sampdrv_nmi_is_expected(void);

#endif
