// SPDX-License-Identifier: GPL-2.0-only
#include "driver/sampler/shared.h"

#include <linux/perf_event.h>

#include "driver/sampler/sample.h"

/* What perf leaves in hw.interrupts when it stops an event for the rest of the tick. */
#define PERF_THROTTLED (~0ULL)
#define TICKS_BETWEEN_THROTTLINGS 32

/*
 * If an event counts in kernel mode, perf subtracts what it counted during the NMI from the next
 * gap. If next to nothing is left, the counter overflows before perf has unmasked LVTPC, and never
 * interrupts again.
 */
#define SHORTEST_KERNEL_PERIOD 32768

/* One event on one CPU. */
struct shared_event {
	struct perf_event *event;
	struct sampdrv_cpu *cpu;
	struct sampdrv_source *source;
	u64 later_length; /* of the period after the one whose sample comes next */
	u64 last_throttled; /* by perf, as a TSC value */
	u64 enabled_time; /* as last accounted for */
	u64 waiting_time;
};

/* What cpu->state points to. */
struct shared_state {
	bool sampling; /* overflow() is running */
	struct shared_event events[SAMPDRV_MAX_EVENTS];
};

/*
 * Perf reloads the counter before it calls us, so the gap that we choose is the one after next. The
 * lengths are swapped so that each sample still gets the weight of its own period.
 */
static void set_later_gap(struct shared_event *shared)
{
	struct sampdrv_period *period = &shared->source->period;

	shared->event->hw.sample_period = sampdrv_period_next(&shared->cpu->throttle, period);
	swap(period->length, shared->later_length);
}

/*
 * Perf's throttling drops the events of the rest of a tick, while ours only gives samples more
 * weight, so ours should act first. On a CPU whose tick is stopped, perf throttles now and then
 * however low the rate is. So only frequent throttling counts.
 */
static void keep_below_perf_limit(struct shared_event *shared, u64 now)
{
	struct sampdrv_throttle *throttle = &shared->cpu->throttle;

	if (likely(shared->event->hw.interrupts != PERF_THROTTLED))
		return;
	if (now - shared->last_throttled <
	    throttle->microsecond * TICK_USEC * TICKS_BETWEEN_THROTTLINGS)
		sampdrv_throttle_force(throttle, now);
	shared->last_throttled = now;
}

static void overflow(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct shared_event *shared = event->overflow_handler_context;
	struct sampdrv_cpu *cpu = shared->cpu;
	struct shared_state *state = cpu->state;
	u64 began = rdtsc();

	/*
	 * Perf may report precise samples outside an NMI, when it drains the hardware's buffer:
	 *
	 *  1. Such a call reserves room in the ring.
	 *  2. Another event's NMI arrives, reserves the same room, and commits it.
	 *  3. The first call overwrites that record, and commits a second time.
	 *
	 * The flag makes the inner call count its sample as lost instead. An NMI between the test
	 * and the store has finished before the outer call goes on. Both run on one CPU, so the two
	 * compiler barriers suffice to keep the work between the stores.
	 */
	if (unlikely(READ_ONCE(state->sampling))) {
		atomic64_inc(&cpu->missed);
		return;
	}
	WRITE_ONCE(state->sampling, true);
	barrier();
	sampdrv_sample_take(cpu, shared->source, regs);
	keep_below_perf_limit(shared, began);
	set_later_gap(shared);
	sampdrv_throttle_charge(&cpu->throttle, began);
	barrier();
	WRITE_ONCE(state->sampling, false);
}

static struct perf_event *create_cycles(struct sampdrv_cpu *cpu, perf_overflow_handler_t handler,
					void *context)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = SAMPDRV_SELF_TEST_CYCLES,
		.pinned = true,
		.disabled = true,
	};

	return perf_event_create_kernel_counter(&attributes, cpu->number, NULL, handler, context);
}

/*
 * Returns the perf type of the CPU's core PMU, or a negative errno. Events must have that type, so
 * that the driver cannot be used to open tracepoints or other PMUs.
 */
static int find_perf_type(struct sampdrv_cpu *cpu)
{
	struct perf_event *event = create_cycles(cpu, NULL, NULL);
	int type;

	if (event == ERR_PTR(-ENOMEM))
		return -ENOMEM;
	if (event == ERR_PTR(-EBUSY))
		return sampdrv_refuse(cpu->collection, SAMPDRV_REFUSAL_RESERVED, 0);
	if (IS_ERR(event))
		return sampdrv_refuse(cpu->collection, SAMPDRV_REFUSAL_NO_PMU, 0);
	type = event->pmu->type;
	perf_event_release_kernel(event);
	return type;
}

static struct perf_event *create_event(struct shared_event *shared,
				       const struct sampdrv_encoding *encoding)
{
	const struct sampdrv_event *event = &shared->cpu->collection->events[shared->source->index];
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = encoding->perf_type,
		.config = sampdrv_encoding_bits(encoding),
		.config1 = encoding->extra,
		.sample_period = event->period,
		.exclude_user = !(event->flags & SAMPDRV_EVENT_USER),
		.exclude_kernel = !(event->flags & SAMPDRV_EVENT_KERNEL),
		.precise_ip = event->precise,
		/* Keeps precise samples from being batched, or reloaded by the hardware. */
		.wakeup_events = 1,
		.disabled = true,
	};

	return perf_event_create_kernel_counter(&attributes, shared->cpu->number, NULL, overflow,
						shared);
}

static int open_event(struct sampdrv_cpu *cpu, unsigned int index, u32 perf_type)
{
	const struct sampdrv_encoding *encoding = sampdrv_cpu_encoding(cpu, index);
	struct shared_event *shared = &((struct shared_state *)cpu->state)->events[index];
	struct perf_event *event = ERR_PTR(-ENOENT);
	struct sampdrv_period *period = &cpu->sources[index].period;

	*shared = (struct shared_event){ .cpu = cpu, .source = &cpu->sources[index] };
	if (encoding && encoding->perf_type == perf_type)
		event = create_event(shared, encoding);
	if (event == ERR_PTR(-ENOMEM))
		return -ENOMEM;
	if (IS_ERR(event))
		return sampdrv_refuse(cpu->collection, SAMPDRV_REFUSAL_EVENT, index);

	shared->event = event;
	period->shortest = shared->source->modes & SAMPDRV_EVENT_KERNEL ? SHORTEST_KERNEL_PERIOD :
									  0;
	local64_set(&event->hw.period_left, sampdrv_period_first(&cpu->throttle, period));
	shared->later_length = period->length;
	set_later_gap(shared);
	return 0;
}

static void visit_events(struct sampdrv_cpu *cpu, void (*action)(struct shared_event *))
{
	struct shared_state *state = cpu->state;
	unsigned int i;

	for (i = 0; i < cpu->collection->config.event_count && state->events[i].event; i++)
		action(&state->events[i]);
}

static void account(struct shared_event *shared)
{
	u64 enabled, counting;

	perf_event_read_value(shared->event, &enabled, &counting);
	shared->source->enabled_time += enabled - shared->enabled_time;
	shared->source->waiting_time += enabled - counting - shared->waiting_time;
	shared->enabled_time = enabled;
	shared->waiting_time = enabled - counting;
}

static void close_event(struct shared_event *shared)
{
	account(shared);
	perf_event_release_kernel(shared->event);
	shared->event = NULL;
}

static void enable(struct shared_event *shared)
{
	perf_event_enable(shared->event);
}

static void disable(struct shared_event *shared)
{
	perf_event_disable(shared->event);
}

static void shared_detach(struct sampdrv_cpu *cpu)
{
	visit_events(cpu, close_event);
}

static int shared_attach(struct sampdrv_cpu *cpu)
{
	int perf_type = find_perf_type(cpu);
	unsigned int i;

	if (perf_type < 0)
		return perf_type;
	for (i = 0; i < cpu->collection->config.event_count; i++) {
		int error = open_event(cpu, i, perf_type);

		if (error) {
			shared_detach(cpu);
			return error;
		}
	}
	return 0;
}

/* The self-test's handler. One overflow is enough, so it puts off the next. */
static void note_overflow(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs)
{
	bool *arrived = event->overflow_handler_context;

	WRITE_ONCE(*arrived, true);
	event->hw.sample_period = SAMPDRV_MAX_PERIOD;
}

static void await_overflow(void *argument)
{
	const bool *arrived = argument;
	unsigned int spins = SAMPDRV_SELF_TEST_SPINS;

	while (!READ_ONCE(*arrived) && spins--)
		barrier();
}

static int shared_self_test(struct sampdrv_cpu *cpu)
{
	bool arrived = false;
	struct perf_event *event = create_cycles(cpu, note_overflow, &arrived);
	u64 enabled, counting;

	if (IS_ERR(event))
		return PTR_ERR(event);
	perf_event_enable(event);
	smp_call_function_single(cpu->number, await_overflow, &arrived, true);
	perf_event_read_value(event, &enabled, &counting);
	perf_event_release_kernel(event);
	if (arrived)
		return 0;
	return sampdrv_refuse(cpu->collection,
			      counting ? SAMPDRV_REFUSAL_NO_INTERRUPT : SAMPDRV_REFUSAL_RESERVED,
			      0);
}

static void shared_start(struct sampdrv_cpu *cpu)
{
	visit_events(cpu, enable);
}

static void shared_stop(struct sampdrv_cpu *cpu)
{
	visit_events(cpu, disable);
}

static void shared_account(struct sampdrv_cpu *cpu)
{
	visit_events(cpu, account);
}

const struct sampdrv_sampler_ops sampdrv_shared_sampler = {
	.state_size = sizeof(struct shared_state),
	.attach = shared_attach,
	.detach = shared_detach,
	.self_test = shared_self_test,
	.start = shared_start,
	.stop = shared_stop,
	.account = shared_account,
};
