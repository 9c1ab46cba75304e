// SPDX-License-Identifier: GPL-2.0-only
#include "driver/pmu/pmu.h"

#include <asm/nmi.h>

#include "driver/base/compat.h"
#include "driver/pmu/amd.h"
#include "driver/pmu/counters.h"
#include "driver/pmu/intel.h"
#include "driver/pmu/nmi.h"

/*
 * Events that do not fit together are rotated in rounds. A single round is reloaded too, less
 * often, since that is when another tool's writes or a lost NMI are noticed.
 */
#define ROUND_NS (4 * NSEC_PER_MSEC)
#define SINGLE_ROUND_NS (250 * NSEC_PER_MSEC)
#define TIMER_MODE HRTIMER_MODE_REL_PINNED_HARD

/* With a shorter period, a counter could overflow between its reload and the unmasking of LVTPC. */
#define SAFE_PERIOD 32768

/* The layout by which the counters were reserved. Only the reservation's holder uses it. */
static struct sampdrv_pmu_layout reserved;

static enum sampdrv_refusal describe(struct sampdrv_pmu_layout *layout)
{
	/* Xen's paravirtual counters interrupt through an event channel. */
	if (boot_cpu_has(X86_FEATURE_XENPV) || !boot_cpu_has(X86_FEATURE_APIC))
		return SAMPDRV_REFUSAL_UNKNOWN_PMU;
	switch (boot_cpu_data.x86_vendor) {
	case X86_VENDOR_INTEL:
		return sampdrv_intel_describe(layout);
	case X86_VENDOR_AMD:
	case X86_VENDOR_HYGON:
		return sampdrv_amd_describe(layout);
	default:
		return SAMPDRV_REFUSAL_UNKNOWN_PMU;
	}
}

static void release(const struct sampdrv_pmu_layout *layout, unsigned int count)
{
	while (count--) {
		release_evntsel_nmi(layout->select_msr + count * layout->stride);
		release_perfctr_nmi(layout->reserved_msr + count * layout->stride);
	}
}

/*
 * Reserves the event selects as well as the counters. Perf reserves full-width counters by
 * addresses that the kernel does not track, so the counters alone would not keep it out.
 */
static bool reserve(const struct sampdrv_pmu_layout *layout)
{
	unsigned int i;

	for (i = 0; i < layout->general_limit; i++) {
		if (!reserve_perfctr_nmi(layout->reserved_msr + i * layout->stride))
			break;
		if (!reserve_evntsel_nmi(layout->select_msr + i * layout->stride)) {
			release_perfctr_nmi(layout->reserved_msr + i * layout->stride);
			break;
		}
	}
	if (i < layout->general_limit)
		release(layout, i);
	return i == layout->general_limit;
}

static int pmu_open(struct sampdrv_collection *collection)
{
	struct sampdrv_pmu_layout layout;
	enum sampdrv_refusal refusal = describe(&layout);
	int error;

	if (refusal || !layout.general_limit)
		return sampdrv_refuse(collection, refusal ?: SAMPDRV_REFUSAL_NO_PMU, 0);
	if (!reserve(&layout))
		return sampdrv_refuse(collection, SAMPDRV_REFUSAL_RESERVED, 0);
	reserved = layout;
	error = sampdrv_nmi_register();
	if (error)
		release(&reserved, reserved.general_limit);
	return error;
}

static void pmu_close(struct sampdrv_collection *collection)
{
	sampdrv_nmi_unregister();
	release(&reserved, reserved.general_limit);
}

/* The counters that can count an event. Fixed ones have no edge, invert or counter mask. */
static u64 allowed_counters(const struct sampdrv_pmu *pmu, unsigned int index)
{
	const struct sampdrv_encoding *encoding = sampdrv_cpu_encoding(pmu->cpu, index);

	if (!encoding || encoding->extra || encoding->select > pmu->layout.max_select ||
	    pmu->cpu->collection->events[index].precise)
		return 0;
	if (encoding->flags || encoding->counter_mask)
		return encoding->general_counters;
	return encoding->general_counters | (u64)encoding->fixed_counters << SAMPDRV_FIRST_FIXED;
}

static int plan(struct sampdrv_pmu *pmu, u64 free)
{
	struct sampdrv_cpu *cpu = pmu->cpu;
	unsigned int i, count = cpu->collection->config.event_count;
	u64 allowed[SAMPDRV_MAX_EVENTS];

	for (i = 0; i < count; i++) {
		struct sampdrv_period *period = &cpu->sources[i].period;

		allowed[i] = allowed_counters(pmu, i) & free;
		if (!allowed[i])
			return sampdrv_refuse(cpu->collection, SAMPDRV_REFUSAL_EVENT, i);
		period->longest = min(pmu->layout.longest_gap / 2, SAMPDRV_MAX_PERIOD);
		if (period->requested > period->longest)
			return sampdrv_refuse(cpu->collection, SAMPDRV_REFUSAL_PERIOD, i);
		pmu->selects[i] = sampdrv_encoding_bits(sampdrv_cpu_encoding(cpu, i));
		pmu->gaps[i] = sampdrv_period_first(&cpu->throttle, period);
	}
	sampdrv_plan_make(&pmu->plan, allowed, count);
	pmu->round = 0;
	/*
	 * An overflow while LVTPC is masked raises no interrupt. Where one could happen during the
	 * NMI, the handler freezes the counters.
	 */
	pmu->freezes = pmu->layout.unmask_last &&
		       (count > 1 || cpu->sources[0].period.requested < SAFE_PERIOD);
	return 0;
}

static u8 self_test_counter(const struct sampdrv_pmu *pmu)
{
	return __ffs64(pmu->claimed);
}

/* This and the other functions named *_here run on the CPU in question, through call_on_cpu(). */
static int attach_here(struct sampdrv_pmu *pmu)
{
	enum sampdrv_refusal refusal = describe(&pmu->layout);
	u64 free = refusal ? 0 : sampdrv_pmu_find_free(pmu);
	int error;

	if (!lower_32_bits(free))
		return sampdrv_refuse(pmu->cpu->collection, refusal ?: SAMPDRV_REFUSAL_NO_PMU, 0);
	error = plan(pmu, free);
	if (error)
		return error;
	/* The lowest free counter is a general one, which the self-test needs. */
	sampdrv_pmu_claim(pmu, pmu->plan.used | BIT_ULL(__ffs64(free)));
	return 0;
}

static int detach_here(struct sampdrv_pmu *pmu)
{
	sampdrv_pmu_restore(pmu);
	return 0;
}

static int self_test_here(struct sampdrv_pmu *pmu)
{
	if (!sampdrv_pmu_try_interrupt(pmu, self_test_counter(pmu)))
		return sampdrv_refuse(pmu->cpu->collection, SAMPDRV_REFUSAL_NO_INTERRUPT, 0);
	return 0;
}

static bool begin_round(struct sampdrv_pmu *pmu)
{
	pmu->loaded_time = ktime_get_ns();
	return sampdrv_pmu_load(pmu);
}

/* Takes the round off the counters and accounts for its time. False if they were overwritten. */
static bool end_round(struct sampdrv_pmu *pmu)
{
	bool untouched = sampdrv_pmu_unload(pmu);
	u64 time = ktime_get_ns() - pmu->loaded_time;
	unsigned int i;

	for (i = 0; i < pmu->cpu->collection->config.event_count; i++) {
		struct sampdrv_source *source = &pmu->cpu->sources[i];

		WRITE_ONCE(source->enabled_time, source->enabled_time + time);
		if (pmu->plan.counters[pmu->round][i] == SAMPDRV_NO_COUNTER)
			WRITE_ONCE(source->waiting_time, source->waiting_time + time);
	}
	pmu->round = (pmu->round + 1) % pmu->plan.round_count;
	return untouched;
}

/* Rounds vary in length, so that a periodic workload does not always meet the same one. */
static ktime_t round_length(struct sampdrv_pmu *pmu)
{
	if (pmu->plan.round_count == 1)
		return SINGLE_ROUND_NS;
	return ROUND_NS / 2 + sampdrv_throttle_random(&pmu->cpu->throttle, ROUND_NS);
}

/* The timer's function, in hard interrupt context. */
static enum hrtimer_restart rotate(struct hrtimer *timer)
{
	struct sampdrv_pmu *pmu = container_of(timer, struct sampdrv_pmu, timer);

	if (end_round(pmu)) {
		hrtimer_set_expires(timer, ktime_get() + round_length(pmu));
		if (begin_round(pmu))
			return HRTIMER_RESTART;
	}
	sampdrv_collection_note_overwritten(pmu->cpu->collection);
	return HRTIMER_NORESTART;
}

static int start_here(struct sampdrv_pmu *pmu)
{
	ktime_t length = round_length(pmu);

	if (begin_round(pmu))
		hrtimer_start(&pmu->timer, length, TIMER_MODE);
	else
		sampdrv_collection_note_overwritten(pmu->cpu->collection);
	return 0;
}

static int stop_here(struct sampdrv_pmu *pmu)
{
	if (pmu->active && !end_round(pmu))
		sampdrv_collection_note_overwritten(pmu->cpu->collection);
	return 0;
}

struct call {
	int (*function)(struct sampdrv_pmu *pmu);
	struct sampdrv_pmu *pmu;
	int result;
};

static void make_call(void *argument)
{
	struct call *call = argument;

	call->result = call->function(call->pmu);
}

static int call_on_cpu(struct sampdrv_cpu *cpu, int (*function)(struct sampdrv_pmu *pmu))
{
	struct call call = { .function = function, .pmu = cpu->state };

	return smp_call_function_single(cpu->number, make_call, &call, true) ?: call.result;
}

static int pmu_attach(struct sampdrv_cpu *cpu)
{
	struct sampdrv_pmu *pmu = cpu->state;

	pmu->cpu = cpu;
	hrtimer_setup(&pmu->timer, rotate, CLOCK_MONOTONIC, TIMER_MODE);
	return call_on_cpu(cpu, attach_here);
}

static void pmu_detach(struct sampdrv_cpu *cpu)
{
	call_on_cpu(cpu, detach_here);
}

static int pmu_self_test(struct sampdrv_cpu *cpu)
{
	return call_on_cpu(cpu, self_test_here);
}

static void pmu_start(struct sampdrv_cpu *cpu)
{
	call_on_cpu(cpu, start_here);
}

static void pmu_stop(struct sampdrv_cpu *cpu)
{
	struct sampdrv_pmu *pmu = cpu->state;

	/*
	 * The timer goes first, or it could load another round after the counters were stopped. If
	 * it has stopped them itself, stop_here() finds none active.
	 */
	hrtimer_cancel(&pmu->timer);
	call_on_cpu(cpu, stop_here);
}

const struct sampdrv_sampler_ops sampdrv_pmu_sampler = {
	.state_size = sizeof(struct sampdrv_pmu),
	.open = pmu_open,
	.close = pmu_close,
	.attach = pmu_attach,
	.detach = pmu_detach,
	.self_test = pmu_self_test,
	.start = pmu_start,
	.stop = pmu_stop,
};
