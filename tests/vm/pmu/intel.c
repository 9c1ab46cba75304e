// SPDX-License-Identifier: GPL-2.0-only
/* Intel's architectural performance monitoring, versions 2 to 5. */
#include "qemu/osdep.h"

#include "pmu.h"

#define PMC0 0xc1
#define PERFEVTSEL0 0x186
#define FIXED_CTR0 0x309
#define PERF_CAPABILITIES 0x345
#define FIXED_CTR_CTRL 0x38d
#define GLOBAL_STATUS 0x38e
#define GLOBAL_CTRL 0x38f
#define GLOBAL_STATUS_RESET 0x390
#define GLOBAL_STATUS_SET 0x391
#define GLOBAL_INUSE 0x392
#define A_PMC0 0x4c1

/* Each bank is decoded past its last counter, so that an absent one faults. */
#define BANK(first) (first)...(first) + PMU_MAX_GENERAL

#define SELECT_ANY_THREAD BIT_ULL(21)
#define FIXED_ANY_THREAD 0x4444
#define CAPABILITY_FULL_WIDTH BIT_ULL(13)
#define GLOBAL_METRICS BIT_ULL(48)
#define STATUS_CONDITION_CHANGED BIT_ULL(63)
#define STATUS_OTHERS_V2 (BIT_ULL(62) | STATUS_CONDITION_CHANGED)
#define STATUS_OTHERS_V4 (BIT_ULL(55) | MAKE_64BIT_MASK(58, 6))
#define INUSE_INTERRUPT BIT_ULL(63)
#define RDPMC_FIXED BIT(30)

#define LEAF_PERFMON 0xa
#define LEAF_HYBRID 0x1a
#define LEAF_PERFMON_EXTENDED 0x23
#define ARCHITECTURAL_EVENTS 7
#define PERFMON_EDX_NO_ANY_THREAD BIT(15)
#define FEATURES_EDX_HYBRID BIT(15)
#define FEATURES_1_EAX_PERFMON_EXTENDED BIT(8)

static bool has_full_width_writes(void)
{
	return pmu_model->version >= 4;
}

static bool has_any_thread(void)
{
	return pmu_model->version == 3 || pmu_model->version == 4;
}

/* On a hybrid part this leaf gives only the counters that both types of core have. */
static void describe_perfmon(uint32_t *regs)
{
	unsigned int general = MIN(pmu_model->cores[0]->general, pmu_model->cores[1]->general);
	unsigned int fixed = MIN(pmu_model->cores[0]->fixed, pmu_model->cores[1]->fixed);

	regs[R_EAX] = pmu_model->version | general << 8 | pmu_model->width << 16 |
		      ARCHITECTURAL_EVENTS << 24;
	regs[R_EBX] = 0;
	regs[R_ECX] = 0;
	regs[R_EDX] = fixed | pmu_model->width << 5;
	if (pmu_model->version >= 5) {
		regs[R_ECX] = pmu_low_bits(fixed);
		regs[R_EDX] |= PERFMON_EDX_NO_ANY_THREAD;
	}
}

static void describe_hybrid(const struct pmu_core *core, uint32_t leaf, uint32_t subleaf,
			    uint32_t *regs)
{
	if (leaf == 7 && subleaf == 0) {
		regs[R_EAX] = MAX(regs[R_EAX], 1);
		regs[R_EDX] |= FEATURES_EDX_HYBRID;
	} else if (leaf == 7 && subleaf == 1) {
		regs[R_EAX] |= FEATURES_1_EAX_PERFMON_EXTENDED;
	} else if (leaf == LEAF_HYBRID) {
		regs[R_EAX] = core->hybrid_type << 24 | 1;
	} else if (leaf == LEAF_PERFMON_EXTENDED && subleaf == 0) {
		regs[R_EAX] = BIT(0) | BIT(1) | BIT(3);
	} else if (leaf == LEAF_PERFMON_EXTENDED && subleaf == 1) {
		regs[R_EAX] = pmu_low_bits(core->general);
		regs[R_EBX] = pmu_low_bits(core->fixed);
	} else if (leaf == LEAF_PERFMON_EXTENDED && subleaf == 3) {
		regs[R_EAX] = pmu_low_bits(ARCHITECTURAL_EVENTS);
	}
}

static void intel_cpuid(const struct pmu *pmu, uint32_t leaf, uint32_t subleaf, uint32_t *regs)
{
	if (leaf == 1)
		regs[R_ECX] |= CPUID_EXT_PDCM;
	else if (leaf == LEAF_PERFMON)
		describe_perfmon(regs);
	else if (pmu->core->hybrid_type)
		describe_hybrid(pmu->core, leaf, subleaf, regs);
}

static bool intel_owns(uint32_t msr)
{
	switch (msr) {
	case BANK(PMC0):
	case BANK(PERFEVTSEL0):
	case BANK(FIXED_CTR0):
	case BANK(A_PMC0):
	case PERF_CAPABILITIES:
	case FIXED_CTR_CTRL ... GLOBAL_INUSE:
		return true;
	default:
		return false;
	}
}

/* Linux enables the top-down metrics of a hybrid part's big cores without asking. */
static uint64_t global_bits(const struct pmu_core *core)
{
	bool metrics = core->hybrid_type && core->fixed == PMU_MAX_FIXED;

	return pmu_low_bits(core->general) | pmu_low_bits(core->fixed) << PMU_FIXED_SHIFT |
	       (metrics ? GLOBAL_METRICS : 0);
}

static uint64_t status_bits(const struct pmu_core *core)
{
	return global_bits(core) | (pmu_model->version >= 4 ? STATUS_OTHERS_V4 : STATUS_OTHERS_V2);
}

static uint64_t in_use(const struct pmu *pmu)
{
	uint64_t bits = 0;

	for (unsigned int i = 0; i < pmu->core->general; i++) {
		bits |= pmu->regs.select[i] & 0xff ? BIT_ULL(i) : 0;
		bits |= pmu->regs.select[i] & SELECT_INTERRUPT ? INUSE_INTERRUPT : 0;
	}
	for (unsigned int i = 0; i < pmu->core->fixed; i++) {
		unsigned int control = extract64(pmu->regs.fixed_control, 4 * i, 4);

		bits |= control & (FIXED_KERNEL | FIXED_USER) ? BIT_ULL(PMU_FIXED_SHIFT + i) : 0;
		bits |= control & FIXED_INTERRUPT ? INUSE_INTERRUPT : 0;
	}
	return bits;
}

static bool load(const uint64_t *bank, unsigned int index, unsigned int count, uint64_t *value)
{
	if (index >= count)
		return false;
	*value = bank[index];
	return true;
}

static bool intel_read(struct pmu *pmu, uint32_t msr, uint64_t *value)
{
	const struct pmu_registers *regs = &pmu->regs;
	const struct pmu_core *core = pmu->core;

	switch (msr) {
	case BANK(PMC0):
		return load(regs->general, msr - PMC0, core->general, value);
	case BANK(A_PMC0):
		return has_full_width_writes() &&
		       load(regs->general, msr - A_PMC0, core->general, value);
	case BANK(PERFEVTSEL0):
		return load(regs->select, msr - PERFEVTSEL0, core->general, value);
	case BANK(FIXED_CTR0):
		return load(regs->fixed, msr - FIXED_CTR0, core->fixed, value);
	case PERF_CAPABILITIES:
		*value = has_full_width_writes() ? CAPABILITY_FULL_WIDTH : 0;
		return true;
	case FIXED_CTR_CTRL:
		*value = regs->fixed_control;
		return true;
	case GLOBAL_STATUS:
		*value = regs->global_status;
		return true;
	case GLOBAL_CTRL:
		*value = regs->global_control;
		return true;
	case GLOBAL_STATUS_RESET:
		*value = 0;
		return true;
	default:
		*value = msr == GLOBAL_INUSE ? in_use(pmu) : 0;
		return pmu_model->version >= 4;
	}
}

static bool write_global(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	struct pmu_registers *regs = &pmu->regs;

	switch (msr) {
	case FIXED_CTR_CTRL:
		return pmu_store(&regs->fixed_control, value,
				 pmu_low_bits(4 * pmu->core->fixed) &
					 ~(has_any_thread() ? 0 : FIXED_ANY_THREAD));
	case GLOBAL_CTRL:
		return pmu_store(&regs->global_control, value, global_bits(pmu->core));
	case GLOBAL_STATUS_RESET:
		if (value & ~status_bits(pmu->core))
			return false;
		regs->global_status &= ~value;
		return true;
	case GLOBAL_STATUS_SET:
		return pmu_model->version >= 4 &&
		       pmu_store(&regs->global_status, regs->global_status | value,
				 status_bits(pmu->core) & ~STATUS_CONDITION_CHANGED);
	default:
		return false;
	}
}

static bool intel_write(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	struct pmu_registers *regs = &pmu->regs;
	const struct pmu_core *core = pmu->core;
	uint64_t width = pmu_low_bits(pmu_model->width);

	switch (msr) {
	case BANK(PMC0):
		return msr - PMC0 < core->general &&
		       pmu_store(&regs->general[msr - PMC0], (int32_t)value & width, width);
	case BANK(A_PMC0):
		return has_full_width_writes() && msr - A_PMC0 < core->general &&
		       pmu_store(&regs->general[msr - A_PMC0], value, width);
	case BANK(PERFEVTSEL0):
		return msr - PERFEVTSEL0 < core->general &&
		       pmu_store(&regs->select[msr - PERFEVTSEL0], value,
				 UINT32_MAX & ~(has_any_thread() ? 0 : SELECT_ANY_THREAD));
	case BANK(FIXED_CTR0):
		return msr - FIXED_CTR0 < core->fixed &&
		       pmu_store(&regs->fixed[msr - FIXED_CTR0], value, width);
	default:
		return write_global(pmu, msr, value);
	}
}

static bool intel_rdpmc(const struct pmu *pmu, uint32_t index, uint64_t *value)
{
	if (index & RDPMC_FIXED)
		return load(pmu->regs.fixed, index & ~RDPMC_FIXED, pmu->core->fixed, value);
	return load(pmu->regs.general, index, pmu->core->general, value);
}

static const struct pmu_event architectural_events[] = {
	{ 0x003c, &pmu_cycles },	{ 0x00c0, &pmu_instructions },
	{ 0x013c, &pmu_crystal },	{ 0x4f2e, &pmu_cache_references },
	{ 0x412e, &pmu_cache_misses },	{ 0x00c4, &pmu_branches },
	{ 0x00c5, &pmu_branch_misses }, {},
};

const struct pmu_vendor pmu_intel = {
	.events = architectural_events,
	.fixed_sources = { &pmu_instructions, &pmu_cycles, &pmu_reference_cycles, &pmu_slots },
	.event_bits = 0xffff,
	.firmware_select = SELECT_ENABLE | SELECT_KERNEL | SELECT_USER | 0x3c,
	.firmware_counter = 0,
	.masks_on_delivery = true,
	.cpuid = intel_cpuid,
	.owns = intel_owns,
	.read = intel_read,
	.write = intel_write,
	.rdpmc = intel_rdpmc,
};
