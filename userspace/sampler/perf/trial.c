// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/trial.h"

#include <errno.h>

#include "base/clock.h"
#include "sampler/perf/rings.h"

#define TRIAL_EVENT "cycles:u:sa=50000"

/* CPU time. It allows for waiting a turn among other events, which perf rotates at each tick. */
#define TIMEOUT (250 * MILLISECOND)
#define PERIODS_TO_WAIT 200

struct trial {
	struct perf_ring rings[SAMPDRV_MAX_CORE_TYPES]; /* any of them may be the one to count */
	size_t count;
	uint64_t period;
};

static void trial_deinit(struct trial *trial)
{
	for (size_t i = 0; i < trial->count; i++)
		perf_ring_deinit(&trial->rings[i]);
}

static struct error *trial_add(struct trial *trial, const struct perf_plan *plan,
			       unsigned int core_type, const struct event *wanted)
{
	struct perf_event_attr attributes = perf_sampling_attributes(plan, 0, core_type);
	struct perf_ring ring = {};
	int status;

	attributes.disabled = attributes.inherit = 0;
	ring.fd = perf_open(attributes, 0, -1);
	if (ring.fd < 0)
		return perf_explain(-ring.fd, 0, wanted);
	status = perf_ring_map(&ring, getpagesize());
	if (status) {
		perf_ring_deinit(&ring);
		return perf_ring_explain(-status);
	}
	trial->rings[trial->count++] = ring;
	return NULL;
}

static bool interrupted(const struct trial *trial)
{
	for (size_t i = 0; i < trial->count; i++)
		if (perf_ring_head(&trial->rings[i]))
			return true;
	return false;
}

static struct perf_reading trial_read(const struct trial *trial)
{
	struct perf_reading total = {};

	for (size_t i = 0; i < trial->count; i++) {
		struct perf_reading reading = {};

		perf_read(trial->rings[i].fd, &reading);
		total.count += reading.count;
		total.running_time += reading.running_time;
	}
	return total;
}

static void work(void)
{
	for (int i = 0; i < 20000; i++)
		__asm__ volatile("");
}

static struct error *trial_run(const struct trial *trial, const struct event *event)
{
	uint64_t deadline = clock_read(CLOCK_THREAD_CPUTIME_ID) + TIMEOUT;
	struct perf_reading total;

	do {
		work();
		total = trial_read(trial);
		if (interrupted(trial))
			return NULL;
	} while (total.count < PERIODS_TO_WAIT * trial->period &&
		 clock_read(CLOCK_THREAD_CPUTIME_ID) < deadline);
	if (!total.running_time)
		return perf_explain(EBUSY, 0, event);
	return error_remedy(error_new("this machine's counters never interrupt"),
			    "use -collect hotspots or -e " EVENT_CLOCK ", which need no counters");
}

struct error *perf_trial(const struct perf_plan *plan)
{
	CLEANUP(events_deinit) struct events events = {};
	CLEANUP(trial_deinit) struct trial trial = {};
	struct perf_plan own = { .events = &events, .modes = { SAMPDRV_EVENT_USER } };
	struct event wanted = { .name = plan->events->items[0].name };
	struct error *error = events_parse(&events, TRIAL_EVENT, MILLISECOND);

	if (error)
		return error;
	own.periods[0] = trial.period = events.items[0].config.period;
	for (unsigned int i = 0; i < events.items[0].config.encoding_count; i++)
		error = error_first(error, trial_add(&trial, &own, i, &wanted));
	/* A type of core that is all offline takes no events, but then this thread is on the other. */
	if (!trial.count)
		return error;
	error_destroy(error);
	return trial_run(&trial, &wanted);
}
