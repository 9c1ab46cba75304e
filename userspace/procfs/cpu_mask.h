/* SPDX-License-Identifier: GPL-2.0-only */
/* The set of CPUs that -cpu-mask chooses for sampling, checked against those of the machine. */
#ifndef PROCFS_CPU_MASK_H
#define PROCFS_CPU_MASK_H

#include "base/error.h"
#include "result/format.h"

/* Zeroed, it has every CPU. */
struct cpu_mask {
	bool limited;
	uint8_t bits[RESULT_MAX_CPUS / 8];
};

/* Reads a list such as "2-8,10". Its CPUs must exist on this machine, and one be online. */
MUST_CHECK struct error *cpu_mask_parse(struct cpu_mask *mask, const char *text);

/* Sets @mask to the CPUs that are "present" or "online". Returns their list, to be freed. */
NEVER_NULL char *cpu_mask_read_machine(struct cpu_mask *mask, const char *name);

/* Such as "CPUs 2-8,10", to be freed. */
NEVER_NULL char *cpu_mask_describe(const struct cpu_mask *mask);

static inline bool cpu_mask_has(const struct cpu_mask *mask, uint64_t cpu)
{
	return !mask->limited || (cpu < RESULT_MAX_CPUS && mask->bits[cpu / 8] & 1U << cpu % 8);
}

#endif
