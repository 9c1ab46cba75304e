// SPDX-License-Identifier: GPL-2.0-only
/*
 * The counters' NMI. Nothing tells an NMI's source, so it is ours if one of our counters has
 * overflowed, or if we dealt with an overflow whose own NMI has yet to come. Claiming any other
 * would hide a hardware error or an operator's button; missing one of ours can panic the host.
 */
#include <asm/nmi.h>
#include <linux/delay.h>
#include <linux/string.h>

#include "driver/pmu/pmu.h"
#include "driver/sampler/sample.h"

/* The CPU latches one NMI, and one more may be on its way. */
#define MAX_OWED 2
#define TRAILING_MICROSECONDS 20
#define PATIENCE_NS (100 * NSEC_PER_MSEC)
/* Fewer may be an SMI's doing. */
#define STARVED_LOOKS 3

struct debt {
	unsigned int count;
	u64 deadline;
};

static DEFINE_PER_CPU(struct sampdrv_pmu *, directed_to);
static DEFINE_PER_CPU(struct debt, debt);

static bool is_owed(const struct debt *owed)
{
	return READ_ONCE(owed->count) && ktime_get_mono_fast_ns() < READ_ONCE(owed->deadline);
}

bool sampdrv_nmi_is_expected(void)
{
	return this_cpu_read(debt.count);
}

void sampdrv_nmi_expect(void)
{
	if (!is_owed(this_cpu_ptr(&debt)))
		this_cpu_write(debt.count, 0);
	this_cpu_write(debt.deadline, ktime_get_mono_fast_ns() + PATIENCE_NS);
	if (this_cpu_read(debt.count) < MAX_OWED)
		this_cpu_inc(debt.count);
}

static noinline int claim_if_owed(void)
{
	if (!is_owed(this_cpu_ptr(&debt)))
		return NMI_DONE;
	this_cpu_dec(debt.count);
	return NMI_HANDLED;
}

/*
 * Where LVTPC does not mask itself, the NMI in which we last dealt with an overflow may have been
 * somebody else's, with ours just behind it.
 */
static noinline int claim_if_trailing(struct sampdrv_pmu *pmu, u64 now)
{
	if (claim_if_owed())
		return NMI_HANDLED;
	if (pmu->layout.unmask_last ||
	    now - pmu->last_overflow > TRAILING_MICROSECONDS * pmu->cpu->pace.microsecond)
		return NMI_DONE;
	pmu->last_overflow = 0;
	return NMI_HANDLED;
}

static bool has_run_far(const struct sampdrv_pmu *pmu, u64 overflows)
{
	const struct sampdrv_slot *slot;

	for (slot = pmu->slots; slot < pmu->slots + pmu->slot_count; slot++) {
		if ((overflows & slot->bit) &&
		    sampdrv_msr_read(slot->value_msr) >
			    slot->source->run.length / SAMPDRV_TIME_SHARE)
			return true;
	}
	return false;
}

/*
 * The pace sees only this handler's time. Where the rest of an NMI outlasts the period, as under a
 * tracer, the next overflow comes within it and nothing else runs. So once in a window, two NMIs in
 * a row are compared. If they find the same registers, the CPU is either starved or spinning, and
 * only then is a counter read: a starved CPU's has gone far past zero.
 */
static noinline void look_for_storm(struct sampdrv_pmu *pmu, u64 overflows,
				    const struct pt_regs *regs, u64 now)
{
	struct sampdrv_storm_watch *watch = &pmu->watch;

	watch->has_regs = !watch->has_regs;
	if (watch->has_regs) {
		watch->regs = *regs;
		return;
	}
	watch->last_look = now;
	if (memcmp(&watch->regs, regs, sizeof(*regs)) || !has_run_far(pmu, overflows))
		watch->starved_looks = 0;
	else if (watch->starved_looks < STARVED_LOOKS)
		watch->starved_looks++;
	if (watch->starved_looks == STARVED_LOOKS)
		sampdrv_pace_hold_back(&pmu->cpu->pace, now);
}

/* Each reload comes after its sample, so that a counter does not count the work of taking it. */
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
		sampdrv_slot_set_gap(slot, sampdrv_pace_next(&cpu->pace, &slot->source->run));
		if (count++ && !pmu->layout.unmask_last)
			sampdrv_nmi_expect();
	}
	return count;
}

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct sampdrv_pmu *pmu = this_cpu_read(directed_to);
	u64 began = rdtsc(), overflows;
	int count = 0;

	if (unlikely(!pmu || !pmu->active))
		return claim_if_owed();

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
		if (unlikely(began - pmu->watch.last_look > pmu->cpu->pace.window))
			look_for_storm(pmu, overflows, regs, began);
		sampdrv_pmu_acknowledge(pmu, overflows);
		count = take_samples(pmu, overflows, regs);
		pmu->last_overflow = sampdrv_pace_charge(&pmu->cpu->pace, began);
	}
	if (pmu->layout.unmask_last)
		sampdrv_pmu_unmask();
	if (pmu->freezes)
		sampdrv_msr_write(pmu->layout.control_msr, pmu->control_running);
	return count ?: claim_if_trailing(pmu, began);
}

void sampdrv_nmi_direct(struct sampdrv_pmu *pmu)
{
	this_cpu_write(directed_to, pmu);
}

/* First, so that no other handler's time is counted and no status bit is cleared before we look. */
int sampdrv_nmi_register(void)
{
	return register_nmi_handler(NMI_LOCAL, handle_nmi, NMI_FLAG_FIRST, SAMPDRV_NAME);
}

void sampdrv_nmi_unregister(void)
{
	unsigned int number;

	for_each_online_cpu(number) {
		while (is_owed(per_cpu_ptr(&debt, number)))
			msleep(20);
	}
	unregister_nmi_handler(NMI_LOCAL, SAMPDRV_NAME);
}
