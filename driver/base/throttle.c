// SPDX-License-Identifier: GPL-2.0-only
#include "driver/base/throttle.h"

#include <linux/percpu.h>
#include <linux/random.h>

#include "uapi/sampdrv.h"

#define WINDOW_MS 10
#define HELD_BACK_WINDOWS 500

/* Enough to make the shortest period a billion, and too few to overflow the longest. */
#define MAX_DOUBLINGS 20
static_assert(!(SAMPDRV_MAX_PERIOD >> (64 - MAX_DOUBLINGS)));

static DEFINE_PER_CPU(unsigned int, sampler_count);

void sampdrv_pace_init(struct sampdrv_pace *pace, struct irq_work *throttled)
{
	u64 millisecond = tsc_khz ?: SAMPDRV_UNKNOWN_TSC_KHZ;

	pace->random = get_random_u64();
	pace->window = WINDOW_MS * millisecond;
	pace->microsecond = millisecond / USEC_PER_MSEC;
	pace->throttled = throttled;
}

void sampdrv_pace_forget_time(struct sampdrv_pace *pace)
{
	pace->window_end = 0;
}

void sampdrv_pace_start(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(sampler_count, cpu), per_cpu(sampler_count, cpu) + 1);
}

void sampdrv_pace_stop(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(sampler_count, cpu), per_cpu(sampler_count, cpu) - 1);
}

static void slow_down(struct sampdrv_pace *pace)
{
	if (pace->doublings == MAX_DOUBLINGS)
		return;
	pace->doublings++;
	irq_work_queue(pace->throttled);
}

void sampdrv_pace_hold_back(struct sampdrv_pace *pace, u64 now)
{
	if (now - pace->held_back < pace->window)
		return;
	pace->held_back = now;
	slow_down(pace);
}

void sampdrv_pace_close_window(struct sampdrv_pace *pace, u64 now)
{
	/* A window lasts until an interrupt closes it, or one slow sample would be too many. */
	u64 overtime = now > pace->window_end ? now - pace->window_end : 0;
	unsigned int share = max_t(unsigned int, SAMPDRV_TIME_SHARE,
				   2 * this_cpu_read(sampler_count));
	u64 budget = (pace->window + overtime) / share;

	if (pace->spent > budget)
		slow_down(pace);
	else if (pace->spent < budget / 3 && pace->doublings &&
		 now - pace->held_back > HELD_BACK_WINDOWS * pace->window)
		pace->doublings--;
	pace->spent = 0;
	pace->budget = pace->window / share;
	pace->window_end = now + pace->window;
}
