/* SPDX-License-Identifier: GPL-2.0-only */
/* What CPUID and sysfs say about the processor that runsa runs on, and about its PMUs. */
#ifndef EVENTS_PROCESSOR_H
#define EVENTS_PROCESSOR_H

#include <stdbool.h>
#include <stdint.h>

#include "uapi/sampdrv.h"

#define PROCESSOR_MAX_CPUS 8192

#define CORE_TYPE_EFFICIENT 0x20
#define CORE_TYPE_PERFORMANCE 0x40

enum vendor {
	VENDOR_OTHER = 0,
	VENDOR_INTEL,
	VENDOR_AMD, /* and Hygon */
};

/* The cores that share one PMU design. */
struct core_type {
	uint8_t id; /* CORE_TYPE_*, or 0 where all cores are alike */
	uint32_t perf_type;
	const char *pmu; /* hybrid: the kernel's name for it, such as "cpu_atom" */
	const char *table; /* libpfm4's name for it, or NULL for whichever libpfm4 detects */
	uint32_t missing_events; /* Intel: a bit for each architectural event that it lacks */
	uint16_t fixed_counters; /* Intel: a bit for each that it has */
};

struct processor {
	char name[49];
	char hypervisor[16]; /* or "" */
	bool emulated; /* it is software, and so is any PMU that it has */
	bool has_counters;
	uint64_t nominal_frequency; /* Hz; never 0 */
	enum vendor vendor;
	unsigned int family;
	unsigned int model;
	bool tsx_takes_counter; /* microcode that may overwrite general counter 3 */
	unsigned int core_type_count; /* never 0 */
	struct core_type core_types[SAMPDRV_MAX_CORE_TYPES];
};

/* Looks once, and returns the same answer from then on. */
const struct processor *processor_get(void);

/* The index of @cpu's core type, or -1 if it has none of them. */
int processor_core_type(const struct processor *processor, unsigned int cpu);

/* Whether @cpu is in a list as the kernel writes them, such as "0-3,8". NULL is empty. */
bool cpu_list_has(const char *list, unsigned int cpu);

#endif
