/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When the next sample is due. An event's stream is cut into runs, and each run yields one sample
 * from a random place within it, weighing the run's length. Totals are then exact to one run, and
 * no loop can stay in step. A CPU that spends too long on samples is throttled: its runs double
 * in length until it does not. That goes by the TSC, since a storm starves the tick.
 */
#ifndef SAMPDRV_THROTTLE_H
#define SAMPDRV_THROTTLE_H

#include <asm/tsc.h>
#include <linux/irq_work.h>
#include <linux/math64.h>

#define SAMPDRV_TSC_KHZ (tsc_khz ?: 2000000)

/* One CPU. Times are TSC ticks. */
struct sampdrv_throttle {
	u64 random;
	u64 window_end;
	u64 spent; /* in this window */
	u64 budget; /* for a window */
	u64 window;
	u64 microsecond; /* also the least that an interrupt costs, mostly outside the driver */
	u64 last_forced; /* when that last was */
	unsigned int doublings;
	struct irq_work *notify;
};

/* @notify is queued whenever the runs get longer. */
void sampdrv_throttle_init(struct sampdrv_throttle *throttle, struct irq_work *notify);

/* The next interrupt opens a window. Not for a mere pause, which would then escape the throttle. */
void sampdrv_throttle_reset_window(struct sampdrv_throttle *throttle);

/* Tell of each time that @cpu begins and ceases to take samples. The caller holds sampdrv_lock. */
void sampdrv_throttle_add_sampler(unsigned int cpu);
void sampdrv_throttle_remove_sampler(unsigned int cpu);

/* Doubles the runs, once in any window, and keeps them from shrinking for some seconds. */
void sampdrv_throttle_force(struct sampdrv_throttle *throttle, u64 now);

/* A sampler may use one part in this many of a CPU's time, and all of them together a half. */
#define SAMPDRV_TIME_SHARE 8

void sampdrv_throttle_close_window(struct sampdrv_throttle *throttle, u64 now);

/* A bound keeps a stalled virtual CPU from looking like a storm. */
static __always_inline u64 sampdrv_throttle_max_charge(const struct sampdrv_throttle *throttle)
{
	return throttle->window / SAMPDRV_TIME_SHARE / 4;
}

/* Ends an interrupt that began at the TSC value @began, and returns the value now. */
static __always_inline u64 sampdrv_throttle_charge(struct sampdrv_throttle *throttle, u64 began)
{
	u64 now = rdtsc();

	throttle->spent += clamp(now - began, throttle->microsecond,
				 sampdrv_throttle_max_charge(throttle));
	if (unlikely(throttle->spent > throttle->budget || now > throttle->window_end))
		sampdrv_throttle_close_window(throttle, now);
	return now;
}

/* A number below @bound. Knuth's linear congruential generator is good in its high bits. */
static __always_inline u64 sampdrv_throttle_random(struct sampdrv_throttle *throttle, u64 bound)
{
	throttle->random = throttle->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return mul_u64_u64_shr(throttle->random >> 1, bound, 63);
}

#endif
