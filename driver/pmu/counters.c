// SPDX-License-Identifier: GPL-2.0-only
/*
 * A general counter has an event select, and a fixed one has four bits in a shared register. Either
 * is called the counter's control here. The global control stays on from claim to restore, and the
 * controls alone start and stop the counting.
 */
#include "driver/pmu/counters.h"

#include <linux/delay.h>
#include <linux/perf_event.h>

#include "driver/pmu/nmi.h"
#include "driver/sampler/sampler.h"

#define FIXED_BITS 4
#define FIXED_MASK 0xfULL
#define FIXED_KERNEL 1
#define FIXED_USER 2
#define FIXED_INTERRUPT 8

#define RUNNING (ARCH_PERFMON_EVENTSEL_ENABLE | ARCH_PERFMON_EVENTSEL_INT)
#define TEST_PATTERN 0x5a5a

/* How long stopping waits for the NMI of an overflow that has just happened. */
#define SKID_MICROSECONDS 20

static bool is_fixed(u8 counter)
{
	return counter >= SAMPDRV_FIRST_FIXED;
}

static unsigned int fixed_shift(u8 counter)
{
	return (counter - SAMPDRV_FIRST_FIXED) * FIXED_BITS;
}

static u32 select_msr(const struct sampdrv_pmu *pmu, u8 counter)
{
	return pmu->layout.select_msr + counter * pmu->layout.stride;
}

static u32 value_msr(const struct sampdrv_pmu *pmu, u8 counter)
{
	if (is_fixed(counter))
		return MSR_CORE_PERF_FIXED_CTR0 + counter - SAMPDRV_FIRST_FIXED;
	return pmu->layout.value_msr + counter * pmu->layout.stride;
}

static u64 read_control(const struct sampdrv_pmu *pmu, u8 counter)
{
	if (is_fixed(counter))
		return sampdrv_msr_read(MSR_CORE_PERF_FIXED_CTR_CTRL) >> fixed_shift(counter) &
		       FIXED_MASK;
	return sampdrv_msr_read(select_msr(pmu, counter));
}

static void write_control(const struct sampdrv_pmu *pmu, u8 counter, u64 control)
{
	u64 others;

	if (!is_fixed(counter)) {
		sampdrv_msr_write(select_msr(pmu, counter), control);
		return;
	}
	others = sampdrv_msr_read(MSR_CORE_PERF_FIXED_CTR_CTRL) &
		 ~(FIXED_MASK << fixed_shift(counter));
	sampdrv_msr_write(MSR_CORE_PERF_FIXED_CTR_CTRL, others | control << fixed_shift(counter));
}

static bool is_enabled(u8 counter, u64 control)
{
	return control &
	       (is_fixed(counter) ? FIXED_KERNEL | FIXED_USER : ARCH_PERFMON_EVENTSEL_ENABLE);
}

static bool interrupts(u8 counter, u64 control)
{
	return control & (is_fixed(counter) ? FIXED_INTERRUPT : ARCH_PERFMON_EVENTSEL_INT);
}

static u64 make_control(u8 counter, u64 select, u32 modes)
{
	bool user = modes & SAMPDRV_EVENT_USER, kernel = modes & SAMPDRV_EVENT_KERNEL;

	if (is_fixed(counter))
		return FIXED_INTERRUPT | (user ? FIXED_USER : 0) | (kernel ? FIXED_KERNEL : 0);
	return select | RUNNING | (user ? ARCH_PERFMON_EVENTSEL_USR : 0) |
	       (kernel ? ARCH_PERFMON_EVENTSEL_OS : 0);
}

/* Hypervisors without a PMU let its registers be written, and read them as zero. */
static bool holds_a_value(u32 msr)
{
	u64 saved = sampdrv_msr_read(msr);
	bool holds;

	sampdrv_msr_write(msr, TEST_PATTERN);
	holds = sampdrv_msr_read(msr) == TEST_PATTERN;
	sampdrv_msr_write(msr, saved);
	return holds;
}

u64 sampdrv_pmu_find_free(struct sampdrv_pmu *pmu)
{
	unsigned long present = pmu->layout.counters;
	u64 free = 0;
	u8 counter;

	for_each_set_bit(counter, &present, SAMPDRV_COUNTER_LIMIT) {
		if (!is_enabled(counter, read_control(pmu, counter)) &&
		    holds_a_value(value_msr(pmu, counter)))
			free |= BIT_ULL(counter);
	}
	return free;
}

void sampdrv_pmu_claim(struct sampdrv_pmu *pmu, u64 counters)
{
	unsigned long claimed = counters;
	u8 counter;

	pmu->claimed = counters;
	for_each_set_bit(counter, &claimed, SAMPDRV_COUNTER_LIMIT) {
		pmu->saved[counter].control = read_control(pmu, counter);
		pmu->saved[counter].value = sampdrv_msr_read(value_msr(pmu, counter));
	}
	pmu->saved_lvtpc = apic->read(APIC_LVTPC);
	if (pmu->layout.control_msr) {
		pmu->saved_control = sampdrv_msr_read(pmu->layout.control_msr);
		pmu->control_running = pmu->saved_control | counters;
		pmu->control_frozen = pmu->saved_control & ~counters;
		sampdrv_msr_write(pmu->layout.control_msr, pmu->control_running);
	}
	sampdrv_nmi_set_pmu(pmu);
}

void sampdrv_pmu_restore(struct sampdrv_pmu *pmu)
{
	unsigned long claimed = pmu->claimed;
	u8 counter;

	sampdrv_nmi_set_pmu(NULL);
	for_each_set_bit(counter, &claimed, SAMPDRV_COUNTER_LIMIT)
		sampdrv_msr_write(value_msr(pmu, counter), pmu->saved[counter].value);
	if (pmu->layout.control_msr) {
		u64 others = sampdrv_msr_read(pmu->layout.control_msr) & ~pmu->claimed;

		sampdrv_msr_write(pmu->layout.control_msr,
				  others | (pmu->saved_control & pmu->claimed));
	}
	apic->write(APIC_LVTPC, pmu->saved_lvtpc);
}

/*
 * Stops a counter, and returns whether its control was still as @expected. A counter that an MSR
 * tool has taken is left to that tool, unless it would go on raising NMIs that nobody handles.
 */
static bool switch_off(struct sampdrv_pmu *pmu, u8 counter, u64 expected)
{
	u64 control = read_control(pmu, counter);

	if (control == expected || interrupts(counter, control))
		write_control(pmu, counter, pmu->saved[counter].control);
	else
		pmu->claimed &= ~BIT_ULL(counter);
	return control == expected;
}

/* Whether the controls of the stopped counters, and the global one, are as we left them. */
static bool are_untouched(struct sampdrv_pmu *pmu)
{
	unsigned long used = pmu->plan.used;
	bool untouched = true;
	u8 counter;

	for_each_set_bit(counter, &used, SAMPDRV_COUNTER_LIMIT) {
		if (read_control(pmu, counter) != pmu->saved[counter].control) {
			switch_off(pmu, counter, pmu->saved[counter].control);
			untouched = false;
		}
	}
	if (pmu->layout.control_msr && ~sampdrv_msr_read(pmu->layout.control_msr) & pmu->claimed)
		return false;
	return untouched;
}

static struct sampdrv_slot make_slot(const struct sampdrv_pmu *pmu, u8 counter)
{
	return (struct sampdrv_slot){
		.bit = BIT_ULL(counter),
		.value_mask = is_fixed(counter) ? pmu->layout.fixed_mask : pmu->layout.general_mask,
		.value_msr = value_msr(pmu, counter),
		.counter = counter,
	};
}

static u64 fill_slots(struct sampdrv_pmu *pmu)
{
	unsigned int event;
	u64 counters = 0;

	for (event = 0; event < pmu->cpu->collection->config.event_count; event++) {
		u8 counter = pmu->plan.counters[pmu->round][event];
		struct sampdrv_slot *slot = &pmu->slots[pmu->slot_count];

		if (counter == SAMPDRV_NO_COUNTER)
			continue;
		*slot = make_slot(pmu, counter);
		slot->source = &pmu->cpu->sources[event];
		sampdrv_slot_set_gap(slot, pmu->gaps[event]);
		counters |= slot->bit;
		pmu->slot_count++;
	}
	return counters;
}

/*
 * Tells the NMI handler which counters are its to handle. An NMI from any source can arrive while
 * the slots are being rewritten, and would reload a counter or take a sample from a half-written
 * one. So slots change only while `active` is 0, which handle_nmi() tests first. The handler runs
 * on this CPU, so compiler barriers suffice: the first keeps the filling of slots before the store
 * that activates them, and the second keeps their reuse after the store that deactivates them.
 */
static void set_active(struct sampdrv_pmu *pmu, u64 counters)
{
	barrier();
	WRITE_ONCE(pmu->active, counters);
	barrier();
}

bool sampdrv_pmu_load(struct sampdrv_pmu *pmu)
{
	struct sampdrv_slot *slot;
	u64 counters;

	if (!are_untouched(pmu))
		return false;
	counters = fill_slots(pmu);
	sampdrv_pmu_acknowledge(pmu, counters);
	set_active(pmu, counters);
	sampdrv_pmu_unmask();
	for (slot = pmu->slots; slot < pmu->slots + pmu->slot_count; slot++) {
		write_control(pmu, slot->counter,
			      make_control(slot->counter, pmu->selects[slot->source->index],
					   slot->source->modes));
		slot->control = read_control(pmu, slot->counter);
	}
	return true;
}

/*
 * Takes the counters, which have been stopped, from the NMI handler. An NMI comes some time after
 * its overflow:
 *
 *  1. A counter overflows.
 *  2. We stop it, and clear `active`.
 *  3. Its NMI arrives, and the handler has no counter to look at.
 *  4. Nobody claims the NMI, which panics a host that has unknown_nmi_panic set.
 *
 * So first wait a little for the handler to take the sample and reload the counter. If the NMI
 * still has not come, tell the handler to expect it.
 */
static void deactivate(struct sampdrv_pmu *pmu)
{
	unsigned int timeout = SKID_MICROSECONDS;
	u64 counters = pmu->active, overflows;

	while ((overflows = sampdrv_pmu_wrapped(pmu)) && timeout--)
		udelay(1);
	/* Before `active` is cleared, so that there is no moment at which it would go unclaimed. */
	if (overflows)
		sampdrv_nmi_expect();
	set_active(pmu, 0);
	sampdrv_pmu_acknowledge(pmu, counters & pmu->claimed);
}

/*
 * Returns the gap with which a stopped event is to resume. A counter whose NMI never came has run
 * on past zero, perhaps through further periods, whose samples count as lost.
 */
static u64 remaining_gap(struct sampdrv_cpu *cpu, const struct sampdrv_slot *slot)
{
	struct sampdrv_period *period = &slot->source->period;
	u64 value = sampdrv_msr_read(slot->value_msr);

	if (value > slot->value_mask / 2)
		return clamp(-value & slot->value_mask, SAMPDRV_MIN_GAP, 2 * period->longest);
	atomic64_add(1 + value / period->length, &cpu->missed);
	return sampdrv_period_next(&cpu->throttle, period);
}

bool sampdrv_pmu_unload(struct sampdrv_pmu *pmu)
{
	struct sampdrv_slot *slot, *end = pmu->slots + pmu->slot_count;
	bool untouched = true;

	for (slot = pmu->slots; slot < end; slot++)
		untouched &= switch_off(pmu, slot->counter, slot->control);
	deactivate(pmu);
	for (slot = pmu->slots; untouched && slot < end; slot++)
		pmu->gaps[slot->source->index] = remaining_gap(pmu->cpu, slot);
	pmu->slot_count = 0;
	return untouched;
}

bool sampdrv_pmu_try_interrupt(struct sampdrv_pmu *pmu, u8 counter)
{
	struct sampdrv_slot slot = make_slot(pmu, counter);
	unsigned int spins = SAMPDRV_SELF_TEST_SPINS;

	/* No counter is active, so the handler claims the NMI only as an expected one. */
	sampdrv_slot_set_gap(&slot, SAMPDRV_SELF_TEST_CYCLES);
	sampdrv_pmu_acknowledge(pmu, slot.bit);
	sampdrv_nmi_expect();
	sampdrv_pmu_unmask();
	write_control(pmu, counter,
		      make_control(counter, pmu->layout.cycles_select, SAMPDRV_EVENT_KERNEL));
	while (sampdrv_nmi_is_expected() && spins--)
		barrier();
	write_control(pmu, counter, pmu->saved[counter].control);
	sampdrv_pmu_acknowledge(pmu, slot.bit);
	return !sampdrv_nmi_is_expected();
}
