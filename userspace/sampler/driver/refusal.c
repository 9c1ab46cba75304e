// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/driver/refusal.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"

#define USE_SHARED "use -sampler shared, which goes through the kernel's perf"
#define USE_TIMER "use -collect hotspots, which falls back on a timer"

static const struct {
	const char *cause;
	const char *remedy;
} plain_refusals[] = {
	[SAMPDRV_REFUSAL_NO_PMU] = { "this machine has no usable performance counters",
				     USE_TIMER ", or turn on the virtual machine's PMU" },
	[SAMPDRV_REFUSAL_UNKNOWN_PMU] = { "only the kernel's perf can drive this processor's counters",
					  USE_SHARED },
	[SAMPDRV_REFUSAL_NO_INTERRUPT] = { "this machine's counters raise no interrupt",
					   USE_TIMER },
	[SAMPDRV_REFUSAL_RESERVED] = { "perf or another profiler holds the counters",
				       "stop it, or use -sampler shared to run beside perf" },
	[SAMPDRV_REFUSAL_LOCKDOWN] = { "the kernel is locked down for confidentiality",
				       "boot with lockdown=integrity, which allows profiling" },
	[SAMPDRV_REFUSAL_MEMORY] = { "there is not enough memory for the rings",
				     "ask for smaller ones with -buffer-size" },
	[SAMPDRV_REFUSAL_TOO_MANY] = { "the driver has as many collections as it allows",
				       "list them with 'runsa -status', and stop one" },
};

static struct error *explain_holder(uint32_t pid)
{
	AUTO_FREE char *name = pid ? file_read_text("/proc/%u/comm", pid) : NULL;
	struct error *error =
		pid ? error_new("another collection holds the counters (%s, pid %u)",
				name ?: "gone", pid) :
		      error_new("a collection in another pid namespace holds the counters");

	return error_remedy(error, "stop it, or run both with -sampler shared; "
				   "'runsa -status' lists the collections");
}

static struct error *explain_event(uint32_t sampler, const struct event *event)
{
	if (sampler == SAMPDRV_SAMPLER_PMU)
		return error_remedy(error_new("no free counter can count '%s' directly",
					      event->name),
				    USE_SHARED);
	return error_remedy(error_new("the kernel's perf cannot count '%s' here", event->name),
			    event->config.precise ?
				    "leave out :p, since this machine may lack precise events" :
				    "see what can be counted with 'runsa -list-events'");
}

struct error *refusal_explain(const struct sampdrv_config *config, int code,
			      const struct events *events)
{
	uint32_t refusal = config->refusal, detail = config->refusal_detail;

	if (refusal < ARRAY_SIZE(plain_refusals) && plain_refusals[refusal].cause)
		return error_remedy(error_new("%s", plain_refusals[refusal].cause), "%s",
				    plain_refusals[refusal].remedy);
	if (refusal == SAMPDRV_REFUSAL_COLLECTION)
		return explain_holder(detail);
	if (refusal == SAMPDRV_REFUSAL_EVENT && detail < events->count)
		return explain_event(config->sampler, &events->items[detail]);
	if (refusal == SAMPDRV_REFUSAL_PERIOD && detail < events->count)
		return error_remedy(error_new("the period of '%s' is too long for these counters",
					      events->items[detail].name),
				    "keep :sa= below a billion, or " USE_SHARED);
	if (refusal == SAMPDRV_REFUSAL_HOOKS)
		return error_remedy(error_errno((int)detail,
						"the kernel refused the driver's probes"),
				    "allow kprobes and tracepoints, or use -sampler driverless");
	if (code == EAGAIN)
		return error_remedy(error_new("the machine is going to sleep"),
				    "try again when it wakes");
	return error_remedy(error_errno(code, "the driver refused the collection"),
			    "build and load the module that came with this runsa");
}

static bool needs_perf(const struct sampdrv_event *event)
{
	for (size_t i = 0; i < event->encoding_count; i++) {
		const struct sampdrv_encoding *encoding = &event->encodings[i];

		if (encoding->extra || !(encoding->general_counters || encoding->fixed_counters))
			return true;
	}
	return event->precise;
}

/* KVM then hands the counters to its guests behind the back of all but perf. */
static bool kvm_mediates_counters(void)
{
	AUTO_FREE char *intel =
		file_read_text("/sys/module/kvm_intel/parameters/enable_mediated_pmu");
	AUTO_FREE char *amd = file_read_text("/sys/module/kvm_amd/parameters/enable_mediated_pmu");

	return (intel && *intel == 'Y') || (amd && *amd == 'Y');
}

struct error *refusal_check_pmu(const struct events *events)
{
	if (kvm_mediates_counters())
		return error_remedy(error_new("KVM lends the counters to its guests"), USE_SHARED);
	for (size_t i = 0; i < events->count; i++) {
		if (needs_perf(&events->items[i].config))
			return error_remedy(error_new("only the kernel's perf can count '%s'",
						      events->items[i].name),
					    USE_SHARED);
	}
	return NULL;
}
