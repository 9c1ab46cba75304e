// SPDX-License-Identifier: GPL-2.0-only
#include "driver/base/throttle.h"

#include <linux/percpu.h>
#include <linux/random.h>

#include "uapi/sampdrv.h"

#define WINDOW_MS 10
#define FORCED_WINDOWS 500

/* Enough to make the shortest period a billion, and too few to overflow the longest. */
#define MAX_DOUBLINGS 20
static_assert(!(SAMPDRV_MAX_PERIOD >> (64 - MAX_DOUBLINGS)));

static DEFINE_PER_CPU(unsigned int, sampler_count);

void sampdrv_throttle_init(struct sampdrv_throttle *throttle, struct irq_work *notify)
{
	u64 millisecond = SAMPDRV_TSC_KHZ;

	throttle->random = get_random_u64();
	throttle->window = WINDOW_MS * millisecond;
	throttle->microsecond = millisecond / USEC_PER_MSEC;
	throttle->notify = notify;
}

void sampdrv_throttle_reset_window(struct sampdrv_throttle *throttle)
{
	throttle->window_end = 0;
}

void sampdrv_throttle_add_sampler(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(sampler_count, cpu), per_cpu(sampler_count, cpu) + 1);
}

void sampdrv_throttle_remove_sampler(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(sampler_count, cpu), per_cpu(sampler_count, cpu) - 1);
}

static void slow_down(struct sampdrv_throttle *throttle)
{
	if (throttle->doublings == MAX_DOUBLINGS)
		return;
	throttle->doublings++;
	irq_work_queue(throttle->notify);
}

void sampdrv_throttle_force(struct sampdrv_throttle *throttle, u64 now)
{
	if (now - throttle->last_forced < throttle->window)
		return;
	throttle->last_forced = now;
	slow_down(throttle);
}

void sampdrv_throttle_close_window(struct sampdrv_throttle *throttle, u64 now)
{
	/*
	 * Only an interrupt closes a window, so with long periods it lasts well beyond its end. The
	 * budget grows with it, or a single slow sample would exceed it.
	 */
	u64 overtime = now > throttle->window_end ? now - throttle->window_end : 0;
	unsigned int share = max_t(unsigned int, SAMPDRV_TIME_SHARE,
				   2 * this_cpu_read(sampler_count));
	u64 budget = (throttle->window + overtime) / share;

	if (throttle->spent > budget)
		slow_down(throttle);
	else if (throttle->spent < budget / 3 && throttle->doublings &&
		 now - throttle->last_forced > FORCED_WINDOWS * throttle->window)
		throttle->doublings--;
	throttle->spent = 0;
	throttle->budget = throttle->window / share;
	throttle->window_end = now + throttle->window;
}
