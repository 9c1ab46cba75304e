/* SPDX-License-Identifier: GPL-2.0-only */
/* Clocks and sleeping. All times and durations in runsa are in nanoseconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

static inline uint64_t clock_nanoseconds(struct timespec time)
{
	return time.tv_sec * SECOND + time.tv_nsec;
}

static inline uint64_t clock_read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return clock_nanoseconds(now);
}

static inline uint64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

/* One moment on the time stamp counter and on a clock. */
struct clock_moment {
	uint64_t ticks;
	uint64_t time;
};

/* Reads the time stamp counter and @clock together, and keeps the closest of a few tries. */
static inline struct clock_moment clock_moment(clockid_t clock)
{
	struct clock_moment best = {};
	uint64_t narrowest = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		uint64_t before = __builtin_ia32_rdtsc();
		uint64_t time = clock_read(clock);
		uint64_t width = __builtin_ia32_rdtsc() - before;

		if (width < narrowest) {
			narrowest = width;
			best = (struct clock_moment){ before + width / 2, time };
		}
	}
	return best;
}

static inline struct timespec clock_timespec(uint64_t time)
{
	return (struct timespec){ (time_t)(time / SECOND), (long)(time % SECOND) };
}

static inline void clock_sleep(uint64_t time)
{
	struct timespec span = clock_timespec(time);

	nanosleep(&span, NULL);
}

#endif
