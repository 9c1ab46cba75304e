/* SPDX-License-Identifier: GPL-2.0-only */
/* How CPUs have spent their time since the boot, as /proc/stat tells it in steps of 10 ms. */
#ifndef PROCFS_CPU_TIME_H
#define PROCFS_CPU_TIME_H

#include "procfs/cpu_mask.h"

/* In nanoseconds. Idle time is measured, while the split between modes is sampled by the tick. */
struct cpu_time {
	uint64_t clock; /* when it was read; 0 if it could not be, or the CPU is offline */
	uint64_t user; /* with guests */
	uint64_t kernel;
	uint64_t away; /* idle, or taken by the hypervisor */
	uint64_t guest;
};

struct cpu_reading {
	struct cpu_time time; /* summed over the CPUs */
	uint32_t cpu_count; /* 0 if it could not be read */
};

/* Also sets @by_cpu, for each CPU of the mask below @limit, which may be 0. */
struct cpu_reading cpu_time_read(const struct cpu_mask *cpus, struct cpu_time *by_cpu,
				 uint32_t limit);

#endif
