// SPDX-License-Identifier: GPL-2.0-only
#include "driver/pmu/amd.h"

#include "driver/base/compat.h"

#define LEAF_EXTENDED_MAX 0x80000000
#define LEAF_PERFMON 0x80000022
#define HAS_PERFMON_V2 BIT(0)

#define GLOBAL_STATUS 0xc0000300
#define GLOBAL_CONTROL 0xc0000301
#define GLOBAL_STATUS_CLEAR 0xc0000302

#define OLD_COUNT 4
#define CORE_COUNT 6U
#define VALUE_MASK GENMASK_ULL(47, 0)

enum sampdrv_refusal sampdrv_amd_describe(struct sampdrv_pmu_layout *layout)
{
	*layout = (struct sampdrv_pmu_layout){
		.general_mask = VALUE_MASK,
		.longest_gap = VALUE_MASK / 2,
		.select_msr = MSR_K7_EVNTSEL0,
		.value_msr = MSR_K7_PERFCTR0,
		.stride = 1,
		.general_limit = OLD_COUNT,
		.max_select = 0xfff,
		.cycles_select = 0x76,
		/* The hardware never masks LVTPC, but some hypervisors do as if it were Intel's. */
		.unmask_first = boot_cpu_has(X86_FEATURE_HYPERVISOR),
	};
	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE)) {
		layout->select_msr = MSR_F15H_PERF_CTL;
		layout->value_msr = MSR_F15H_PERF_CTR;
		layout->stride = 2;
		layout->general_limit = CORE_COUNT;
		if (cpuid_eax(LEAF_EXTENDED_MAX) >= LEAF_PERFMON &&
		    (cpuid_eax(LEAF_PERFMON) & HAS_PERFMON_V2)) {
			layout->general_limit = min(cpuid_ebx(LEAF_PERFMON) & 0xf, CORE_COUNT);
			layout->control_msr = GLOBAL_CONTROL;
			layout->status_msr = GLOBAL_STATUS;
			layout->acknowledge_msr = GLOBAL_STATUS_CLEAR;
		}
	}
	layout->reserved_msr = layout->value_msr;
	layout->counters = BIT_ULL(layout->general_limit) - 1;
	return SAMPDRV_REFUSAL_NONE;
}
