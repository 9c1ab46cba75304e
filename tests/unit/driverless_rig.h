/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The driverless sampler on a real process, which is a fork of the test, through a recording sink.
 * Each test is a process of its own, with one target and one sampler.
 */
#ifndef TESTS_DRIVERLESS_RIG_H
#define TESTS_DRIVERLESS_RIG_H

#include "base/clock.h"
#include "base/vector.h"
#include "sampler/perf/driverless.h"
#include "tests/unit/unit.h"

#define SHORT (100 * MILLISECOND)

struct seen_mapping {
	struct sampdrv_mapping record;
	char path[256];
};

extern struct rig {
	struct sampler_request request;
	struct sampler *sampler;
	pid_t target;
	int gate[2], ready[2]; /* pipes to the target, and from it */
	VECTOR(struct sampdrv_sample) samples;
	VECTOR(struct sampdrv_task) tasks;
} rig;

/* In the target. await_start() lets launch() return, and waits until sampling has begun. */
void await_start(void);
void announce(const int *pipe_ends);
void wait_for(const int *pipe_ends);
void burn(uint64_t time);
void burn_a_while(void);

/* The steps of a collection of the events in @text. profile() takes all four. */
void launch(void (*work)(void));
struct error *try_open(const char *text);
void begin(void);
struct sampdrv_books finish(void);
struct sampdrv_books profile(void (*work)(void), const char *text);

/* In place of the last two: the target runs until it is ready again, with nothing drained. */
void begin_first_step(void);
struct sampdrv_books finish_after_drain(void);

/* The last such record, of any thread if @name is given and otherwise of the target. */
const struct sampdrv_task *task_record(uint16_t type, const char *name);
const struct seen_mapping *mapping_at(uint64_t address_space, uint64_t address);
const struct seen_mapping *mapping_named(const char *path);
void assert_burned(uint32_t tid, uint64_t time);

#endif
