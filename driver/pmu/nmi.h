/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The counters' NMI handler. Nothing tells where an NMI came from, so each handler must decide
 * whether to claim it. Claiming another's would hide a hardware error or an operator's NMI button,
 * and leaving one of ours unclaimed can panic the host.
 *
 * An NMI is ours if one of our counters has overflowed. It is also ours if it is expected: we have
 * dealt with an overflow whose own NMI has yet to come. An expectation lapses after 100 ms, since
 * the CPU may have merged that NMI with another.
 */
#ifndef SAMPDRV_PMU_NMI_H
#define SAMPDRV_PMU_NMI_H

#include "driver/pmu/pmu_state.h"

/* Process context. The caller holds the reservation of the counters, so there is one user. */
int sampdrv_nmi_register(void);

/*
 * All counters must have been stopped. Sleeps until no online CPU expects an NMI any more, since
 * one that came after the handler was gone would be unclaimed.
 */
void sampdrv_nmi_unregister(void);

/*
 * Sets whose counters this CPU's handler looks at, or NULL. Interrupts are off. The handler runs on
 * this same CPU, so it is not using the old value when this returns.
 */
void sampdrv_nmi_set_pmu(struct sampdrv_pmu *pmu);

/*
 * Makes this CPU claim one NMI for which it finds no overflow. In an NMI, or with interrupts off.
 */
void sampdrv_nmi_expect(void);

/* Whether that NMI has yet to come on this CPU. */
bool sampdrv_nmi_is_expected(void);

#endif
