// SPDX-License-Identifier: GPL-2.0-only
/* The parts that can be emulated. machine/options.py gives each its family and model. */
#include "qemu/osdep.h"

#include "pmu.h"

#include "qemu/error-report.h"

const struct pmu_source pmu_cycles = { WORK_STEPS, PMU_CYCLES_PER_STEP, 1, true };
const struct pmu_source pmu_reference_cycles = { WORK_STEPS, PMU_CYCLES_PER_STEP, 1 };
const struct pmu_source pmu_slots = { WORK_STEPS, 4 * PMU_CYCLES_PER_STEP, 1, true };
const struct pmu_source pmu_crystal = { WORK_STEPS, 1, 40 };
const struct pmu_source pmu_instructions = { WORK_INSTRUCTIONS, 1, 1 };
const struct pmu_source pmu_branches = { WORK_BRANCHES, 1, 1 };
const struct pmu_source pmu_branch_misses = { WORK_BRANCHES, 1, 20 };
const struct pmu_source pmu_calls = { WORK_CALLS, 1, 1 };
const struct pmu_source pmu_cache_references = { WORK_INSTRUCTIONS, 1, 25 };
const struct pmu_source pmu_cache_misses = { WORK_INSTRUCTIONS, 1, 250 };
const struct pmu_source pmu_constrained = { WORK_INSTRUCTIONS, 1, 50 };

static const struct pmu_event no_events[] = { {} };

static const struct pmu_event penryn_events[] = {
	{ 0x01cb, &pmu_constrained, .counters = 0x1 }, /* MEM_LOAD_RETIRED.L1D_MISS */
	{},
};

static const struct pmu_event skylake_events[] = {
	{ 0x01c0, &pmu_instructions, .counters = 0x2 }, /* INST_RETIRED.PREC_DIST */
	{ 0x08d1, &pmu_constrained }, /* MEM_LOAD_RETIRED.L1_MISS */
	{ 0x02c4, &pmu_calls }, /* BR_INST_RETIRED.NEAR_CALL */
	{},
};

static const struct pmu_event ice_lake_events[] = {
	{ 0x08d1, &pmu_constrained, .counters = 0xf }, /* MEM_LOAD_RETIRED.L1_MISS */
	{ 0x02c4, &pmu_calls }, /* BR_INST_RETIRED.NEAR_CALL */
	{ 0x01a4, &pmu_slots }, /* TOPDOWN.SLOTS_P */
	{},
};

static const struct pmu_event golden_cove_events[] = {
	{ 0x08d1, &pmu_constrained, .counters = 0xf }, /* MEM_LOAD_RETIRED.L1_MISS */
	{ 0x02c4, &pmu_calls }, /* BR_INST_RETIRED.NEAR_CALL */
	{ 0x01a4, &pmu_slots }, /* TOPDOWN.SLOTS_P */
	{ 0x013c, &pmu_reference_cycles }, /* CPU_CLK_UNHALTED.REF_TSC_P */
	{},
};

static const struct pmu_event gracemont_events[] = {
	{ 0xf9c4, &pmu_calls }, /* BR_INST_RETIRED.NEAR_CALL */
	{ 0x013c, &pmu_reference_cycles }, /* CPU_CLK_UNHALTED.REF_TSC_P */
	{},
};

static const struct pmu_event zen4_events[] = {
	{ 0x100000120, &pmu_reference_cycles }, /* cycles not in halt, at the P0 frequency */
	{},
};

static const struct pmu_core bare = { .events = no_events };
static const struct pmu_core penryn = { .general = 2, .fixed = 3, .events = penryn_events };
static const struct pmu_core skylake = { .general = 4, .fixed = 3, .events = skylake_events };
static const struct pmu_core ice_lake = { .general = 8, .fixed = 4, .events = ice_lake_events };
static const struct pmu_core golden_cove = {
	.general = 8, .fixed = 4, .hybrid_type = 0x40, .events = golden_cove_events
};
static const struct pmu_core gracemont = {
	.general = 6, .fixed = 3, .hybrid_type = 0x20, .events = gracemont_events
};
static const struct pmu_core zen2 = { .general = 6, .events = no_events };
static const struct pmu_core zen4 = { .general = 6, .events = zen4_events };

static const struct pmu_model models[] = {
	{ "intel-v2", &pmu_intel, 2, 40, { &penryn, &penryn } },
	{ "intel-v4", &pmu_intel, 4, 48, { &skylake, &skylake } },
	{ "intel-v5", &pmu_intel, 5, 48, { &ice_lake, &ice_lake } },
	{ "intel-hybrid", &pmu_intel, 5, 48, { &golden_cove, &gracemont } },
	{ "amd-core", &pmu_amd, 1, 48, { &zen2, &zen2 } },
	{ "amd-v2", &pmu_amd, 2, 48, { &zen4, &zen4 } },
	{ "none", &pmu_intel, 0, 0, { &bare, &bare } },
};

const struct pmu_model *pmu_model;
struct pmu_quirks pmu_quirks;

void pmu_model_choose(void)
{
	const char *name = getenv("RUNSA_PMU") ?: "none";
	g_auto(GStrv) words = g_strsplit(getenv("RUNSA_PMU_QUIRKS") ?: "", ",", 0);
	const char *const *quirks = (const char *const *)words;

	pmu_quirks.late_nmi = g_strv_contains(quirks, "late-nmi");
	pmu_quirks.firmware_counter = g_strv_contains(quirks, "firmware-counter");
	pmu_quirks.no_interrupt = g_strv_contains(quirks, "no-interrupt");
	pmu_quirks.varying_speed = g_strv_contains(quirks, "varying-speed");
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(models[i].name, name))
			pmu_model = &models[i];
	if (!pmu_model) {
		error_report("there is no PMU model called %s", name);
		exit(EXIT_FAILURE);
	}
}
