// SPDX-License-Identifier: GPL-2.0-only
#include "driver/pmu/nmi.h"

#include <asm/nmi.h>
#include <linux/delay.h>
#include <linux/string.h>

#include "driver/sampler/sample.h"

/* The CPU latches one NMI, and one more may be on its way. */
#define MAX_EXPECTED 2
#define TRAILING_MICROSECONDS 20
#define EXPECT_TIMEOUT_NS (100 * NSEC_PER_MSEC)
/* So many checks in a row must find the CPU starved. Fewer may be the doing of an SMI. */
#define STARVED_CHECKS 3

/*
 * Kept apart from struct sampdrv_pmu, because an NMI can come after its CPU was detached. Only its
 * own CPU writes it, with this_cpu operations, which an NMI cannot split.
 */
struct expected_nmis {
	unsigned int count;
	u64 deadline;
};

static DEFINE_PER_CPU(struct sampdrv_pmu *, current_pmu);
static DEFINE_PER_CPU(struct expected_nmis, expected_nmis);

static bool is_expected(const struct expected_nmis *expected)
{
	return READ_ONCE(expected->count) &&
	       ktime_get_mono_fast_ns() < READ_ONCE(expected->deadline);
}

bool sampdrv_nmi_is_expected(void)
{
	return this_cpu_read(expected_nmis.count);
}

void sampdrv_nmi_expect(void)
{
	if (!is_expected(this_cpu_ptr(&expected_nmis)))
		this_cpu_write(expected_nmis.count, 0);
	this_cpu_write(expected_nmis.deadline, ktime_get_mono_fast_ns() + EXPECT_TIMEOUT_NS);
	if (this_cpu_read(expected_nmis.count) < MAX_EXPECTED)
		this_cpu_inc(expected_nmis.count);
}

static noinline int claim_if_expected(void)
{
	if (!is_expected(this_cpu_ptr(&expected_nmis)))
		return NMI_DONE;
	this_cpu_dec(expected_nmis.count);
	return NMI_HANDLED;
}

/*
 * Decides on an NMI for which no counter has overflowed. Where LVTPC does not mask itself, this can
 * happen:
 *
 *  1. Another source raises an NMI.
 *  2. Our counter overflows, and the CPU latches a second NMI.
 *  3. In the first NMI, this handler finds the overflow and reloads the counter.
 *  4. The second NMI arrives, which is ours, and there is no overflow to show for it.
 *
 * Step 3 looks like any other sample, so one NMI that comes just after a sample is claimed.
 */
static noinline int claim_if_trailing(struct sampdrv_pmu *pmu, u64 now)
{
	if (claim_if_expected())
		return NMI_HANDLED;
	if (pmu->layout.unmask_last ||
	    now - pmu->last_overflow > TRAILING_MICROSECONDS * pmu->cpu->throttle.microsecond)
		return NMI_DONE;
	pmu->last_overflow = 0;
	return NMI_HANDLED;
}

/* Whether a counter has counted over an eighth of its period since it overflowed. */
static bool has_run_far(const struct sampdrv_pmu *pmu, u64 overflows)
{
	const struct sampdrv_slot *slot;

	for (slot = pmu->slots; slot < pmu->slots + pmu->slot_count; slot++) {
		if ((overflows & slot->bit) &&
		    sampdrv_msr_read(slot->value_msr) >
			    slot->source->period.length / SAMPDRV_TIME_SHARE)
			return true;
	}
	return false;
}

/*
 * The throttle sees only this handler's time. If the rest of an NMI outlasts the period, as it can
 * under a tracer, the next overflow comes within it, and nothing else ever runs. So once in each
 * window, two NMIs in a row are compared. If they find the same registers, the CPU is either
 * starved or spinning. Only then is a counter read to tell which: a starved CPU's has gone far past
 * zero.
 */
static noinline void check_for_storm(struct sampdrv_pmu *pmu, u64 overflows,
				     const struct pt_regs *regs, u64 now)
{
	struct sampdrv_storm_check *storm = &pmu->storm;

	storm->has_regs = !storm->has_regs;
	if (storm->has_regs) {
		storm->regs = *regs;
		return;
	}
	storm->last_check = now;
	if (memcmp(&storm->regs, regs, sizeof(*regs)) || !has_run_far(pmu, overflows))
		storm->starved_checks = 0;
	else if (storm->starved_checks < STARVED_CHECKS)
		storm->starved_checks++;
	if (storm->starved_checks == STARVED_CHECKS)
		sampdrv_throttle_force(&pmu->cpu->throttle, now);
}

/*
 * Each counter is reloaded after its sample, so that it does not count the work of taking it. Where
 * LVTPC does not mask itself, each overflow raises an NMI of its own, so those beyond the first are
 * still to come.
 */
static __always_inline int take_samples(struct sampdrv_pmu *pmu, u64 overflows,
					struct pt_regs *regs)
{
	struct sampdrv_cpu *cpu = pmu->cpu;
	struct sampdrv_slot *slot;
	int count = 0;

	for (slot = pmu->slots; overflows; slot++) {
		if (!(overflows & slot->bit))
			continue;
		overflows &= ~slot->bit;
		sampdrv_sample_take(cpu, slot->source, regs);
		sampdrv_slot_set_gap(slot,
				     sampdrv_period_next(&cpu->throttle, &slot->source->period));
		if (count++ && !pmu->layout.unmask_last)
			sampdrv_nmi_expect();
	}
	return count;
}

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct sampdrv_pmu *pmu = this_cpu_read(current_pmu);
	u64 began = rdtsc(), overflows;
	int count = 0;

	if (unlikely(!pmu || !pmu->active))
		return claim_if_expected();

	if (pmu->layout.unmask_first)
		sampdrv_pmu_unmask();
	if (pmu->freezes)
		sampdrv_msr_write(pmu->layout.control_msr, pmu->control_frozen);
	overflows = pmu->layout.status_msr ?
			    sampdrv_msr_read(pmu->layout.status_msr) & pmu->active :
			    0;
	/* With Intel PT in use, perf's handler runs too, and can clear a status bit of ours. */
	if (!overflows)
		overflows = sampdrv_pmu_wrapped(pmu);
	if (likely(overflows)) {
		if (unlikely(began - pmu->storm.last_check > pmu->cpu->throttle.window))
			check_for_storm(pmu, overflows, regs, began);
		sampdrv_pmu_acknowledge(pmu, overflows);
		count = take_samples(pmu, overflows, regs);
		pmu->last_overflow = sampdrv_throttle_charge(&pmu->cpu->throttle, began);
	}
	if (pmu->layout.unmask_last)
		sampdrv_pmu_unmask();
	if (pmu->freezes)
		sampdrv_msr_write(pmu->layout.control_msr, pmu->control_running);
	return count ?: claim_if_trailing(pmu, began);
}

void sampdrv_nmi_set_pmu(struct sampdrv_pmu *pmu)
{
	this_cpu_write(current_pmu, pmu);
}

/*
 * Ours is the first handler, so that the counters do not count another's time, and perf's cannot
 * clear a status bit before we have read it.
 */
int sampdrv_nmi_register(void)
{
	return register_nmi_handler(NMI_LOCAL, handle_nmi, NMI_FLAG_FIRST, SAMPDRV_NAME);
}

void sampdrv_nmi_unregister(void)
{
	unsigned int number;

	for_each_online_cpu(number) {
		while (is_expected(per_cpu_ptr(&expected_nmis, number)))
			msleep(20);
	}
	unregister_nmi_handler(NMI_LOCAL, SAMPDRV_NAME);
}
