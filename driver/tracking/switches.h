/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recording what the scheduler does: see uapi/sampdrv_switch.h. The hooks run under its locks, so
 * they keep to the rules of an NMI. Only a collection that asks for them pays for them.
 */
#ifndef SAMPDRV_SWITCHES_H
#define SAMPDRV_SWITCHES_H

#include "driver/collection/cpu.h"

/* These do nothing for a collection without SAMPDRV_CONFIG_SWITCHES. */
int sampdrv_switches_attach(struct sampdrv_collection *collection);
void sampdrv_switches_detach(struct sampdrv_collection *collection);

/* As the CPU starts and stops taking samples. */
void sampdrv_switches_start(struct sampdrv_cpu *cpu);
void sampdrv_switches_stop(struct sampdrv_cpu *cpu);

#endif
