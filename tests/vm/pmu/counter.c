// SPDX-License-Identifier: GPL-2.0-only
/* Counters: which of them run, what they add, and when they overflow. */
#include "qemu/osdep.h"

#include "pmu.h"

/* With one more block on top, every field of a pending charge still fits. */
#define MAX_SLACK 30000

#define SELECT_UNIT_MASK 0xff00
#define STEPS_AT_ONE_SPEED 500000000

struct pmu pmu_cpus[PMU_MAX_CPUS];

static const struct pmu_source *find_source(const struct pmu_event *event, uint64_t code,
					    unsigned int index)
{
	for (; event->source; event++) {
		if (event->code != (event->any_unit_mask ? code & ~SELECT_UNIT_MASK : code))
			continue;
		if (!event->counters || event->counters & BIT(index))
			return event->source;
	}
	return NULL;
}

/* As on hardware, a select that makes no sense is accepted and counts nothing. */
static const struct pmu_source *general_source(const struct pmu *pmu, unsigned int index)
{
	uint64_t select = pmu->regs.select[index];
	uint64_t code = select & pmu_model->vendor->event_bits;

	if (select & SELECT_FILTERS ||
	    (select & (SELECT_GUEST_ONLY | SELECT_HOST_ONLY)) == SELECT_GUEST_ONLY)
		return NULL;
	return find_source(pmu->core->events, code, index) ?:
		       find_source(pmu_model->vendor->events, code, index);
}

static void start(struct pmu *pmu, struct pmu_counter counter)
{
	if (counter.source && pmu->regs.global_control & counter.global_bit)
		pmu->running[pmu->running_count++] = counter;
}

static bool decode_general(struct pmu *pmu, unsigned int index)
{
	uint64_t select = pmu->regs.select[index];

	if (!(select & SELECT_ENABLE))
		return false;
	start(pmu, (struct pmu_counter){
			   .value = &pmu->regs.general[index],
			   .global_bit = BIT_ULL(index),
			   .source = general_source(pmu, index),
			   .modes = { select & SELECT_KERNEL, select & SELECT_USER },
			   .interrupts = select & SELECT_INTERRUPT,
		   });
	return true;
}

static bool decode_fixed(struct pmu *pmu, unsigned int index)
{
	unsigned int control = extract64(pmu->regs.fixed_control, 4 * index, 4);

	if (!(control & (FIXED_KERNEL | FIXED_USER)))
		return false;
	start(pmu, (struct pmu_counter){
			   .value = &pmu->regs.fixed[index],
			   .global_bit = BIT_ULL(PMU_FIXED_SHIFT + index),
			   .source = pmu_model->vendor->fixed_sources[index],
			   .modes = { control & FIXED_KERNEL, control & FIXED_USER },
			   .interrupts = control & FIXED_INTERRUPT,
		   });
	return true;
}

/* Under the varying-speed quirk, even and odd CPUs each alternate between two speeds. */
static unsigned int times_now(const struct pmu *pmu, const struct pmu_source *source)
{
	static const unsigned int cycles_per_step[2][2] = { { 6, 2 }, { 1, 2 } };
	uint64_t steps = pmu->done[MODE_KERNEL][WORK_STEPS] + pmu->done[MODE_USER][WORK_STEPS];

	if (!pmu_quirks.varying_speed || !source->follows_speed)
		return source->times;
	return source->times / PMU_CYCLES_PER_STEP *
	       cycles_per_step[pmu->cpu->cpu_index % 2][steps / STEPS_AT_ONE_SPEED % 2];
}

/* No kind of work outruns steps, so no counter can overflow in fewer steps than this. */
static void set_slack(struct pmu *pmu)
{
	uint64_t slack = pmu->late_nmi_steps ?: MAX_SLACK;

	for (unsigned int i = 0; i < pmu->running_count; i++) {
		const struct pmu_counter *counter = &pmu->running[i];
		uint64_t left = BIT_ULL(pmu_model->width) - *counter->value;

		slack = MIN(slack,
			    (left - 1) / times_now(pmu, counter->source) * counter->source->per +
				    1);
	}
	pmu->slack = slack;
}

void pmu_counters_decode(struct pmu *pmu)
{
	unsigned int enabled = 0;

	pmu->running_count = 0;
	for (unsigned int i = 0; i < pmu->core->general; i++)
		enabled += decode_general(pmu, i);
	for (unsigned int i = 0; i < pmu->core->fixed; i++)
		enabled += decode_fixed(pmu, i);
	qatomic_set(&pmu->stats[STAT_ENABLED], enabled);
	qatomic_set(&pmu->stats[STAT_COUNTING], pmu->running_count);
	set_slack(pmu);
}

/* Returns whether the counter asks for an interrupt. */
static bool count(struct pmu *pmu, const struct pmu_counter *counter, const uint64_t *before,
		  const uint64_t *after)
{
	const struct pmu_source *source = counter->source;
	uint64_t units = after[source->work] / source->per - before[source->work] / source->per;
	uint64_t sum = *counter->value + units * times_now(pmu, source);

	*counter->value = sum & pmu_low_bits(pmu_model->width);
	if (sum == *counter->value)
		return false;
	pmu->regs.global_status |= counter->global_bit;
	pmu_stat_add(pmu, STAT_OVERFLOWS, counter->interrupts);
	return counter->interrupts;
}

static void collect_work(struct pmu *pmu, enum pmu_mode mode)
{
	for (enum pmu_work work = 0; work < WORK_COUNT; work++) {
		uint64_t charged = CHARGED(pmu->pending[mode], work);
		uint64_t refunded = MIN(charged, pmu->refund[mode][work]);

		pmu->refund[mode][work] -= refunded;
		pmu->done[mode][work] += charged - refunded;
	}
	pmu->pending[mode] = 0;
}

static bool settle_mode(struct pmu *pmu, enum pmu_mode mode)
{
	const uint64_t *after = pmu->done[mode];
	uint64_t before[WORK_COUNT], instructions;
	bool interrupt = false;

	memcpy(before, after, sizeof(before));
	collect_work(pmu, mode);
	pmu_interrupt_advance(pmu, after[WORK_STEPS] - before[WORK_STEPS]);

	instructions = after[WORK_INSTRUCTIONS] - before[WORK_INSTRUCTIONS];
	pmu_stat_add(pmu, STAT_INSTRUCTIONS, instructions);
	if (pmu->in_nmi)
		pmu_stat_add(pmu, STAT_NMI_INSTRUCTIONS, instructions);

	for (unsigned int i = 0; i < pmu->running_count; i++)
		if (pmu->running[i].modes[mode])
			interrupt |= count(pmu, &pmu->running[i], before, after);
	return interrupt;
}

void pmu_counters_settle(struct pmu *pmu)
{
	bool interrupt = false;

	for (enum pmu_mode mode = 0; mode < MODE_COUNT; mode++)
		if (pmu->pending[mode])
			interrupt |= settle_mode(pmu, mode);
	if (interrupt)
		pmu_interrupt_raise(pmu);
	set_slack(pmu);
}

void pmu_reset(CPUState *cpu)
{
	struct pmu *pmu = pmu_of(cpu);
	const struct pmu_vendor *vendor;

	g_assert(cpu->cpu_index < PMU_MAX_CPUS);
	if (!pmu_model)
		pmu_model_choose();
	vendor = pmu_model->vendor;
	pmu->cpu = cpu;
	pmu->core = pmu_model->cores[cpu->cpu_index % 2];
	pmu->in_nmi = false;
	pmu->late_nmi_steps = 0;

	/* For the sake of software that predates the global control, it starts out open. */
	pmu->regs = (struct pmu_registers){ .global_control = pmu_low_bits(pmu->core->general) };
	if (pmu_quirks.firmware_counter)
		pmu->regs.select[vendor->firmware_counter] = vendor->firmware_select;
	pmu_counters_decode(pmu);
}
