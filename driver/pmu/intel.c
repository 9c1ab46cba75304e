// SPDX-License-Identifier: GPL-2.0-only
#include "driver/pmu/intel.h"

#include <linux/perf_event.h>

#include "driver/base/compat.h"
#include "driver/base/msr.h"

#define LEAF_PERFMON 0x0a
#define LEAF_PERFMON_EXTENDED 0x23
#define HAS_EXTENDED_LEAF BIT(8) /* in EAX of leaf 7, subleaf 1 */
#define HAS_COUNTER_BITMAPS BIT(1) /* in EAX of the extended leaf */
#define FULL_WIDTH_WRITES BIT_ULL(13)

#define GENERAL_LIMIT 8
#define FIXED_LIMIT 4
#define MIN_WIDTH 32
#define MAX_WIDTH 63

struct leaf {
	u32 eax, ebx, ecx, edx;
};

static struct leaf read_leaf(u32 number, u32 subleaf)
{
	struct leaf leaf = {};

	if (number <= cpuid_eax(0))
		cpuid_count(number, subleaf, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

static u64 find_counters(struct leaf perfmon, unsigned int version)
{
	u64 general = BIT_ULL(min(perfmon.eax >> 8 & 0xff, 32U)) - 1;
	u64 fixed = BIT_ULL(perfmon.edx & 0x1f) - 1;

	if (version >= 5)
		fixed |= perfmon.ecx;
	/* On a hybrid part, the older leaf tells only what both types of core have. */
	if ((read_leaf(7, 1).eax & HAS_EXTENDED_LEAF) &&
	    (read_leaf(LEAF_PERFMON_EXTENDED, 0).eax & HAS_COUNTER_BITMAPS)) {
		general = read_leaf(LEAF_PERFMON_EXTENDED, 1).eax;
		fixed = read_leaf(LEAF_PERFMON_EXTENDED, 1).ebx;
	}
	/* This microcode uses counter 3 for transactions. */
	if (boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT))
		general &= ~BIT_ULL(3);
	return (general & (BIT_ULL(GENERAL_LIMIT) - 1)) | (fixed & (BIT_ULL(FIXED_LIMIT) - 1))
								  << SAMPDRV_FIRST_FIXED;
}

static u64 mask_of(unsigned int width)
{
	return width >= MIN_WIDTH && width <= MAX_WIDTH ? BIT_ULL(width) - 1 : 0;
}

enum sampdrv_refusal sampdrv_intel_describe(struct sampdrv_pmu_layout *layout)
{
	struct leaf perfmon = read_leaf(LEAF_PERFMON, 0);
	unsigned int version = perfmon.eax & 0xff;

	if (!version)
		return SAMPDRV_REFUSAL_NO_PMU;
	/* From version 6, perf uses other addresses, and the reservation does not keep it out. */
	if (version < 2 || version > 5 || !boot_cpu_has(X86_FEATURE_ARCH_PERFMON))
		return SAMPDRV_REFUSAL_UNKNOWN_PMU;

	*layout = (struct sampdrv_pmu_layout){
		.counters = find_counters(perfmon, version),
		.general_mask = mask_of(perfmon.eax >> 16 & 0xff),
		.fixed_mask = mask_of(perfmon.edx >> 5 & 0xff),
		/* A write to the old addresses extends the sign of its low 32 bits. */
		.longest_gap = S32_MAX,
		.select_msr = MSR_ARCH_PERFMON_EVENTSEL0,
		.value_msr = MSR_ARCH_PERFMON_PERFCTR0,
		.reserved_msr = MSR_ARCH_PERFMON_PERFCTR0,
		.stride = 1,
		.general_limit = GENERAL_LIMIT,
		.control_msr = MSR_CORE_PERF_GLOBAL_CTRL,
		.status_msr = MSR_CORE_PERF_GLOBAL_STATUS,
		.acknowledge_msr = MSR_CORE_PERF_GLOBAL_OVF_CTRL,
		.max_select = 0xff,
		.cycles_select = 0x3c,
		/* Unmasking before the reload gives Haswell and its successors spurious NMIs. */
		.unmask_last = true,
	};
	if (!layout->general_mask)
		return SAMPDRV_REFUSAL_UNKNOWN_PMU;
	if (!layout->fixed_mask)
		layout->counters &= BIT_ULL(SAMPDRV_FIRST_FIXED) - 1;
	if (boot_cpu_has(X86_FEATURE_PDCM) &&
	    (sampdrv_msr_read(MSR_IA32_PERF_CAPABILITIES) & FULL_WIDTH_WRITES)) {
		layout->value_msr = MSR_IA32_PMC0;
		layout->longest_gap = layout->general_mask / 2;
	}
	if (layout->fixed_mask)
		layout->longest_gap = min(layout->longest_gap, layout->fixed_mask / 2);
	return SAMPDRV_REFUSAL_NONE;
}
