/* SPDX-License-Identifier: GPL-2.0-only */
/* The test machine: its PMU model's own counts, its CPUs and its module. */
#ifndef STRESS_MACHINE_H
#define STRESS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#define MACHINE_MAX_CPUS 16

/* Exits anywhere but in the test machine, before any harm is done. */
void machine_require(void);

bool machine_is_intel(void);
unsigned int machine_cpu_count(void);
uint64_t machine_overflows(void);

void machine_set_online(unsigned int cpu, bool online);
void machine_set_watchdog(bool on);

/* These return 0 or an errno. */
int machine_load_module(void);
int machine_unload_module(void);

/* Waits until nothing uses the module and no counter is enabled. Fails if that does not come. */
void machine_await_quiet(void);

#endif
