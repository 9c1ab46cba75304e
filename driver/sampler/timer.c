// SPDX-License-Identifier: GPL-2.0-only
#include "driver/sampler/timer.h"

#include <asm/irq_regs.h>

#include "driver/base/compat.h"
#include "driver/sampler/sample.h"

#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

/* So many ticks that skip periods are an overload. A stalled virtual CPU skips only once. */
#define STORM_TICKS 8

/* What cpu->state points to. While the timer runs, only tick() uses it. */
struct timer_state {
	struct hrtimer timer;
	struct sampdrv_cpu *cpu;
	unsigned int skipping_ticks; /* since the last that came in time */
	bool catches_up; /* the next tick was overdue when it was set */
};

/*
 * The next sample is already overdue by @delay. Periods that have passed whole are skipped, and
 * count as lost if the task was @wanted. Returns the time skipped.
 */
static u64 catch_up(struct sampdrv_cpu *cpu, u64 delay, bool wanted)
{
	u64 length = cpu->sources[0].period.length, periods = delay / length;

	if (wanted)
		atomic64_add(periods, &cpu->missed);
	return periods * length;
}

/*
 * The throttle caps its charge, so it misses interrupts that each last for several periods. Those
 * show as ticks that keep skipping periods. A tick that comes in time resets the count, unless it
 * only catches up, since that one runs within the same interrupt. An idle CPU resets it in any
 * case, because it may merely be slow to wake.
 */
static void check_for_storm(struct timer_state *state, bool has_skipped)
{
	if (unlikely(has_skipped)) {
		if (++state->skipping_ticks >= STORM_TICKS)
			sampdrv_throttle_force(&state->cpu->throttle, rdtsc());
	} else if (!state->catches_up || (is_idle_task(current) && !need_resched())) {
		state->skipping_ticks = 0;
	}
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct timer_state *state = container_of(timer, struct timer_state, timer);
	struct sampdrv_cpu *cpu = state->cpu;
	struct sampdrv_source *source = &cpu->sources[0];
	struct pt_regs *regs = get_irq_regs();
	u64 began = rdtsc(), due = hrtimer_get_expires(timer), skipped = 0, now;
	bool wanted = regs && sampdrv_sample_take(cpu, source, regs);

	due += sampdrv_period_next(&cpu->throttle, &source->period);
	now = ktime_get_mono_fast_ns();
	if (unlikely(due <= now)) {
		skipped = catch_up(cpu, now - due, wanted);
		/*
		 * Programming the timer can cost far more than this handler, and shows only in
		 * being late. Charge a quarter of a period for it.
		 */
		began -= cpu->throttle.microsecond * source->period.length / NSEC_PER_USEC / 4;
	}
	check_for_storm(state, skipped);
	state->catches_up = due <= now;
	hrtimer_set_expires(timer, due + skipped);
	sampdrv_throttle_charge(&cpu->throttle, began);
	return HRTIMER_RESTART;
}

static int timer_attach(struct sampdrv_cpu *cpu)
{
	struct timer_state *state = cpu->state;

	*state = (struct timer_state){ .cpu = cpu };
	cpu->is_timer = true;
	hrtimer_setup(&state->timer, tick, CLOCK_MONOTONIC, TIMER_MODE);
	return 0;
}

static void start_here(void *argument)
{
	struct timer_state *state = argument;
	struct sampdrv_period *period = &state->cpu->sources[0].period;

	hrtimer_start(&state->timer,
		      ktime_get() + sampdrv_period_first(&state->cpu->throttle, period),
		      TIMER_MODE);
}

static void timer_start(struct sampdrv_cpu *cpu)
{
	smp_call_function_single(cpu->number, start_here, cpu->state, true);
}

static void timer_stop(struct sampdrv_cpu *cpu)
{
	struct timer_state *state = cpu->state;

	hrtimer_cancel(&state->timer);
}

const struct sampdrv_sampler_ops sampdrv_timer_sampler = {
	.state_size = sizeof(struct timer_state),
	.attach = timer_attach,
	.start = timer_start,
	.stop = timer_stop,
};
