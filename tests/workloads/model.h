/* SPDX-License-Identifier: GPL-2.0-only */
/* The counts of the test machine's PMU model. See docs/internals/test-machine.md. */
#ifndef WORKLOADS_MODEL_H
#define WORKLOADS_MODEL_H

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>

#define MODEL_LEAF 0x4f000000
#define MODEL_SIGNATURE 0x554d5072

/* As enum pmu_stat in tests/vm/pmu/pmu.h. */
enum model_statistic {
	MODEL_INSTRUCTIONS,
	MODEL_NMIS,
	MODEL_OVERFLOWS,
	MODEL_NMI_INSTRUCTIONS,
	MODEL_NMI_MSR_ACCESSES,
	MODEL_NMI_APIC_WRITES,
	MODEL_ENABLED_COUNTERS,
	MODEL_RUNNING_COUNTERS,
	MODEL_STATISTIC_COUNT
};

static inline bool model_is_present(void)
{
	unsigned int signature, unused[3];

	__cpuid_count(MODEL_LEAF, 0, unused[0], signature, unused[1], unused[2]);
	return signature == MODEL_SIGNATURE;
}

static inline uint64_t model_statistic(enum model_statistic statistic)
{
	unsigned int low, high, unused[2];

	__cpuid_count(MODEL_LEAF, statistic, low, unused[0], unused[1], high);
	return (uint64_t)high << 32 | low;
}

#endif
