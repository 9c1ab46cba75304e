/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Limiting the time that a CPU spends on samples. Each interrupt is charged to a window of 10 ms.
 * When a window's budget is exceeded, all periods on that CPU double in length, and when little of
 * it is used they halve again. Samples then weigh more, and none is dropped. Time is measured by
 * the TSC, because a storm of NMIs starves the tick.
 *
 * Each collection has one struct sampdrv_throttle for each CPU. Unless a function says otherwise,
 * it runs on that CPU in the sampler's interrupt, which may be an NMI. That interrupt does not
 * nest, so there is no lock.
 */
#ifndef SAMPDRV_THROTTLE_H
#define SAMPDRV_THROTTLE_H

#include <asm/tsc.h>
#include <linux/irq_work.h>
#include <linux/math64.h>

/* TSC ticks in a millisecond. A kernel that could not calibrate the TSC gets a guess. */
#define SAMPDRV_TSC_KHZ (tsc_khz ?: 2000000)

/* Times are in TSC ticks. */
struct sampdrv_throttle {
	u64 random; /* the state of sampdrv_throttle_random() */
	u64 window_end;
	u64 spent; /* in this window */
	u64 budget; /* for a window */
	u64 window; /* its length */
	u64 microsecond; /* also the least charge, since most of an interrupt is not ours */
	u64 last_forced; /* when sampdrv_throttle_force() last took effect */
	unsigned int doublings; /* of every period */
	struct irq_work *notify;
};

/* @notify is queued whenever the periods get longer. Process context. */
void sampdrv_throttle_init(struct sampdrv_throttle *throttle, struct irq_work *notify);

/*
 * Makes the next interrupt open a new window, for when the TSC may have been reset. The CPU must
 * not be sampling. A pause does not call this, or pausing often would escape the throttle.
 */
void sampdrv_throttle_reset_window(struct sampdrv_throttle *throttle);

/*
 * Count the collections that sample on @cpu, since they share its time. The caller holds
 * sampdrv_lock. An interrupt reads the count without it, and a stale one misjudges one window.
 */
void sampdrv_throttle_add_sampler(unsigned int cpu);
void sampdrv_throttle_remove_sampler(unsigned int cpu);

/*
 * For a sampler that sees an overload which the charges do not show. Doubles the periods, at most
 * once in a window, and keeps them from shrinking for five seconds.
 */
void sampdrv_throttle_force(struct sampdrv_throttle *throttle, u64 now);

/* One collection may use an eighth of a CPU's time, and all of them together half of it. */
#define SAMPDRV_TIME_SHARE 8

/* The slow path of sampdrv_throttle_charge(). */
void sampdrv_throttle_close_window(struct sampdrv_throttle *throttle, u64 now);

/*
 * The most that one interrupt is charged, so that a stalled virtual CPU does not look overloaded.
 */
static __always_inline u64 sampdrv_throttle_max_charge(const struct sampdrv_throttle *throttle)
{
	return throttle->window / SAMPDRV_TIME_SHARE / 4;
}

/* Charges for an interrupt that began at the TSC value @began. Returns the TSC value now. */
static __always_inline u64 sampdrv_throttle_charge(struct sampdrv_throttle *throttle, u64 began)
{
	u64 now = rdtsc();

	throttle->spent += clamp(now - began, throttle->microsecond,
				 sampdrv_throttle_max_charge(throttle));
	if (unlikely(throttle->spent > throttle->budget || now > throttle->window_end))
		sampdrv_throttle_close_window(throttle, now);
	return now;
}

/* Returns a number below @bound. Knuth's linear congruential generator is good in its high bits. */
static __always_inline u64 sampdrv_throttle_random(struct sampdrv_throttle *throttle, u64 bound)
{
	throttle->random = throttle->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return mul_u64_u64_shr(throttle->random >> 1, bound, 63);
}

#endif
