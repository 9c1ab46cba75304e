/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Pausing the NMI watchdog, which holds the counters. It can come back only once they are free:
 * any earlier and its setting reads 1 with no counter behind it. So a guard process, which
 * outlives runsa however that dies, turns it back on. Should the guard be killed too, a marker
 * under /run lets the next runsa finish the job.
 */
#ifndef SAMPLER_DRIVER_WATCHDOG_H
#define SAMPLER_DRIVER_WATCHDOG_H

#include "base/error.h"

bool watchdog_is_on(void);

/* Whether the operator relies on it to panic, and so to restart, a machine that has locked up. */
bool watchdog_is_armed(void);

/* Why this process is not to pause it, or NULL. Only root on the host does. */
MUST_CHECK struct error *watchdog_check_pause(bool even_if_armed);

/* Sets *@guard to a descriptor. Closing it, in any way, brings the watchdog back. */
MUST_CHECK struct error *watchdog_pause(int *guard, bool even_if_armed);

/* Closes *@guard unless it is -1, and waits a moment for the watchdog to be back. */
void watchdog_resume(int *guard);

/* Brings back a watchdog that an earlier runsa left paused. */
void watchdog_repair(void);

#endif
