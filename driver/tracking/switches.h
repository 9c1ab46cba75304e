/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recording context switches and wake-ups, as uapi/sampdrv_switch.h describes. Each collection that
 * asks for them attaches its own hooks to the scheduler's tracepoints, so no other pays for them.
 *
 * The hooks run under the scheduler's locks with interrupts off. Like an NMI they take no lock,
 * allocate nothing, and wake the reader only through an irq_work. The sampler's NMI can interrupt
 * them, so they have a ring and a struct sampdrv_stack of their own on each CPU.
 *
 * The functions below run in process context and may sleep. They do nothing for a collection
 * without SAMPDRV_CONFIG_SWITCHES.
 */
#ifndef SAMPDRV_SWITCHES_H
#define SAMPDRV_SWITCHES_H

#include "driver/collection/cpu.h"

/* These take the CPU hotplug lock. No hook is still running when detaching returns. */
int sampdrv_switches_attach(struct sampdrv_collection *collection);
void sampdrv_switches_detach(struct sampdrv_collection *collection);

/*
 * Start and stop recording on one CPU, under sampdrv_lock. The change is made on that CPU by an
 * IPI, which cannot arrive within a hook, so each SWITCH_IN gets its SWITCH_OUT.
 */
void sampdrv_switches_start(struct sampdrv_cpu *cpu);
void sampdrv_switches_stop(struct sampdrv_cpu *cpu);

#endif
