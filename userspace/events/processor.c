// SPDX-License-Identifier: GPL-2.0-only
#include "events/processor.h"

#include <cpuid.h>
#include <ctype.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#define PMU_DIRECTORY "/sys/bus/event_source/devices"
#define BASE_FREQUENCY_KHZ "/sys/devices/system/cpu/cpu0/cpufreq/base_frequency"
#define MEGAHERTZ UINT64_C(1000000)

#define LEAF_FEATURES 0x1
#define LEAF_MORE_FEATURES 0x7
#define LEAF_PERFMON 0xa
#define LEAF_TSC 0x15
#define LEAF_FREQUENCY 0x16
#define LEAF_CORE_TYPE 0x1a
#define LEAF_HYPERVISOR 0x40000000
#define LEAF_AMD_FEATURES 0x80000001
#define LEAF_BRAND 0x80000002

#define FEATURE_HYPERVISOR (1U << 31)
#define FEATURE_RTM_ALWAYS_ABORT (1U << 11)
#define FEATURE_TSX_FORCE_ABORT (1U << 13)
#define FEATURE_CORE_COUNTERS (1U << 23)

struct leaf {
	uint32_t eax, ebx, ecx, edx;
};

/* All zero for a leaf that the processor does not have. */
static struct leaf leaf_read(uint32_t number)
{
	struct leaf leaf = {};

	__get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

static void find_name(struct processor *processor)
{
	struct leaf brand[4] = { leaf_read(LEAF_BRAND), leaf_read(LEAF_BRAND + 1),
				 leaf_read(LEAF_BRAND + 2) };
	AUTO_FREE char *name = text_trimmed((const char *)brand, strlen((const char *)brand));

	snprintf(processor->name, sizeof(processor->name), "%s", *name ? name : "x86-64 processor");
}

static void find_model(struct processor *processor)
{
	uint32_t maker = leaf_read(0).ebx, signature = leaf_read(LEAF_FEATURES).eax;
	uint32_t erratum = FEATURE_TSX_FORCE_ABORT | FEATURE_RTM_ALWAYS_ABORT;

	if (!memcmp(&maker, "Auth", 4) || !memcmp(&maker, "Hygo", 4))
		processor->vendor = VENDOR_AMD;
	else if (!memcmp(&maker, "Genu", 4))
		processor->vendor = VENDOR_INTEL;
	processor->family = signature >> 8 & 0xf;
	if (processor->family == 0xf)
		processor->family += signature >> 20 & 0xff;
	processor->model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
	processor->tsx_takes_counter = (leaf_read(LEAF_MORE_FEATURES).edx & erratum) ==
				       FEATURE_TSX_FORCE_ABORT;
}

static const char *hypervisor_name(const char *signature)
{
	static const char *const names[][2] = {
		{ "KVMKVMKVM", "KVM" },		  { "Linux KVM Hv", "KVM" },
		{ "TCGTCGTCGTCG", "QEMU" },	  { "Microsoft Hv", "Hyper-V" },
		{ "VMwareVMware", "VMware" },	  { "XenVMMXenVMM", "Xen" },
		{ "VBoxVBoxVBox", "VirtualBox" }, { "bhyve bhyve ", "bhyve" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(signature, names[i][0]))
			return names[i][1];
	return isgraph((unsigned char)signature[0]) ? signature : "unknown";
}

static void find_hypervisor(struct processor *processor)
{
	struct leaf leaf[2] = {};
	const char *signature = (const char *)leaf + sizeof(leaf[0].eax);

	if (!(leaf_read(LEAF_FEATURES).ecx & FEATURE_HYPERVISOR))
		return;
	__cpuid(LEAF_HYPERVISOR, leaf[0].eax, leaf[0].ebx, leaf[0].ecx, leaf[0].edx);
	snprintf(processor->hypervisor, sizeof(processor->hypervisor), "%.12s",
		 hypervisor_name(signature));
	processor->emulated = !strcmp(processor->hypervisor, "QEMU");
}

static bool has_counters(const struct processor *processor)
{
	struct leaf perfmon = leaf_read(LEAF_PERFMON);

	if (processor->vendor == VENDOR_INTEL)
		return (perfmon.eax & 0xff) && (perfmon.eax >> 8 & 0xff);
	if (processor->vendor != VENDOR_AMD)
		return false;
	/* AMD's four oldest counters have no feature bit; in a guest, the kernel has tried them. */
	return (leaf_read(LEAF_AMD_FEATURES).ecx & FEATURE_CORE_COUNTERS) ||
	       !processor->hypervisor[0] || !access(PMU_DIRECTORY "/cpu", F_OK);
}

/* Describes the core that this thread runs on. */
static void describe_core(struct core_type *type)
{
	struct leaf perfmon = leaf_read(LEAF_PERFMON);
	unsigned int version = perfmon.eax & 0xff, listed = perfmon.eax >> 24;

	type->missing_events = perfmon.ebx | (listed < 32 ? ~0U << listed : 0);
	type->fixed_counters = version >= 2 ? (1U << (perfmon.edx & 0x1f)) - 1 : 0;
	if (version >= 5)
		type->fixed_counters |= perfmon.ecx;
}

bool cpu_list_has(const char *list, unsigned int cpu)
{
	while (list && isdigit((unsigned char)*list)) {
		char *end;
		unsigned long first = strtoul(list, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

		if (first <= cpu && cpu <= last)
			return true;
		list = end + (*end == ',');
	}
	return false;
}

/* Moves to a core of @type to ask CPUID. If that is not allowed, the present core stands in. */
static void visit_core(struct core_type *type)
{
	AUTO_FREE char *list = file_read_text(PMU_DIRECTORY "/%s/cpus", type->pmu);
	cpu_set_t home[PROCESSOR_MAX_CPUS / CPU_SETSIZE], there[ARRAY_SIZE(home)] = {};
	bool moved;

	for (unsigned int cpu = 0; cpu < PROCESSOR_MAX_CPUS; cpu++)
		if (cpu_list_has(list, cpu))
			CPU_SET_S(cpu, sizeof(there), there);
	moved = !sched_getaffinity(0, sizeof(home), home) &&
		!sched_setaffinity(0, sizeof(there), there);
	describe_core(type);
	if (!moved)
		return;
	type->id = leaf_read(LEAF_CORE_TYPE).eax >> 24 ?: type->id;
	sched_setaffinity(0, sizeof(home), home);
}

static void find_core_types(struct processor *processor)
{
	static const struct core_type hybrid[SAMPDRV_MAX_CORE_TYPES] = {
		{ .id = CORE_TYPE_PERFORMANCE, .pmu = "cpu_core", .table = "adl_glc" },
		{ .id = CORE_TYPE_EFFICIENT, .pmu = "cpu_atom", .table = "adl_grt" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(hybrid); i++) {
		AUTO_FREE char *path = xasprintf(PMU_DIRECTORY "/%s/type", hybrid[i].pmu);
		struct core_type type = hybrid[i];

		type.perf_type = file_read_number(path, 0);
		if (!type.perf_type)
			continue;
		visit_core(&type);
		processor->core_types[processor->core_type_count++] = type;
	}
	if (processor->core_type_count)
		return;
	processor->core_types[processor->core_type_count++].perf_type = PERF_TYPE_RAW;
	describe_core(&processor->core_types[0]);
}

int processor_core_type(const struct processor *processor, unsigned int cpu)
{
	for (unsigned int i = 0; i < processor->core_type_count; i++) {
		const char *pmu = processor->core_types[i].pmu;
		AUTO_FREE char *list = pmu ? file_read_text(PMU_DIRECTORY "/%s/cpus", pmu) : NULL;

		if (!pmu || cpu_list_has(list, cpu))
			return (int)i;
	}
	return -1;
}

static uint64_t measure_frequency(void)
{
	struct clock_moment start = clock_moment(CLOCK_MONOTONIC_RAW), end;
	struct timespec step = {};
	double megahertz;

	clock_getres(CLOCK_MONOTONIC_RAW, &step);
	do {
		clock_sleep(2 * MILLISECOND);
		end = clock_moment(CLOCK_MONOTONIC_RAW);
	} while (end.time - start.time < MAX(MILLISECOND, 50 * (uint64_t)step.tv_nsec));
	megahertz = 1e3 * (double)(end.ticks - start.ticks) / (double)(end.time - start.time);
	return MAX(__builtin_llround(megahertz), 1) * MEGAHERTZ;
}

static uint64_t stated_frequency(void)
{
	struct leaf tsc = leaf_read(LEAF_TSC);
	uint32_t megahertz = leaf_read(LEAF_FREQUENCY).eax & 0xffff;

	if (tsc.eax && tsc.ebx && tsc.ecx)
		return (uint64_t)tsc.ecx * tsc.ebx / tsc.eax;
	if (megahertz)
		return megahertz * MEGAHERTZ;
	return file_read_number(BASE_FREQUENCY_KHZ, 0) * 1000;
}

const struct processor *processor_get(void)
{
	static struct processor processor;

	if (processor.nominal_frequency)
		return &processor;
	find_name(&processor);
	find_model(&processor);
	find_hypervisor(&processor);
	find_core_types(&processor);
	processor.has_counters = has_counters(&processor);
	processor.nominal_frequency = stated_frequency() ?: measure_frequency();
	return &processor;
}
