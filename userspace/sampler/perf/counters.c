// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/counters.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

void perf_counters_deinit(struct perf_counters *counters)
{
	perf_counters_close(counters);
	map_free_values(&counters->by_id);
	free(counters->cpus);
}

/* Returns 0 or a negative errno. */
static int switch_sampling(const struct perf_cpu *cpu, unsigned long request)
{
	int status = 0;

	for (struct perf_counter *counter = cpu->counters; counter; counter = counter->next)
		if (counter->fd >= 0 && counter->event != PERF_SIDEBAND &&
		    ioctl(counter->fd, request, 0))
			status = -errno;
	return status;
}

/*
 * Sideband events are read after the start and before the others, so the time that they measure
 * lies within that of any event that never left its counter.
 */
static void read_counters(const struct perf_cpu *cpu, bool sideband)
{
	for (struct perf_counter *counter = cpu->counters; counter; counter = counter->next)
		if ((counter->event == PERF_SIDEBAND) == sideband)
			perf_read(counter->fd, &counter->reading);
}

/* Nothing is read during a pause, so the last reading is from its beginning. */
static void note_start(const struct perf_cpu *cpu)
{
	for (struct perf_counter *counter = cpu->counters; counter; counter = counter->next) {
		uint64_t before = counter->reading.running_time;

		if (counter->event != PERF_SIDEBAND)
			continue;
		perf_read(counter->fd, &counter->reading);
		counter->paused_time += counter->reading.running_time - before;
	}
}

struct error *perf_counters_start(struct perf_counters *counters)
{
	/* A thread that is born during the first pass can copy the old state and miss the new. */
	for (int pass = 0; pass < 2; pass++)
		for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit; cpu++) {
			int status = switch_sampling(&counters->cpus[cpu], PERF_EVENT_IOC_ENABLE);

			if (status)
				return error_errno(-status, "cannot start perf's events");
		}
	for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit; cpu++)
		note_start(&counters->cpus[cpu]);
	counters->running = true;
	return NULL;
}

struct error *perf_counters_catch_up(struct perf_counters *counters, struct error *error)
{
	for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit && counters->running; cpu++)
		switch_sampling(&counters->cpus[cpu], PERF_EVENT_IOC_ENABLE);
	return error;
}

void perf_counters_detach(struct perf_counters *counters, uint32_t attachment)
{
	map_for_each(slot, &counters->by_id) {
		struct perf_counter *counter = slot->value;

		if (counter->attachment != attachment)
			continue;
		if (counters->running)
			perf_read(counter->fd, &counter->reading);
		cleanup_close(&counter->fd);
	}
}

static void close_counters(const struct perf_cpu *cpu)
{
	for (struct perf_counter *counter = cpu->counters; counter; counter = counter->next)
		cleanup_close(&counter->fd);
}

void perf_counters_disable(struct perf_counters *counters)
{
	if (!counters->running)
		return;
	for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit; cpu++) {
		read_counters(&counters->cpus[cpu], true);
		switch_sampling(&counters->cpus[cpu], PERF_EVENT_IOC_DISABLE);
	}
	/* As at the start, a new thread can miss the first pass. */
	for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit; cpu++) {
		switch_sampling(&counters->cpus[cpu], PERF_EVENT_IOC_DISABLE);
		read_counters(&counters->cpus[cpu], false);
	}
	counters->running = false;
}

void perf_counters_close(struct perf_counters *counters)
{
	map_for_each(slot, &counters->by_id)
		cleanup_close(&((struct perf_counter *)slot->value)->fd);
}

void perf_counters_read(struct perf_counters *counters, uint32_t cpu)
{
	if (!counters->running)
		return;
	read_counters(&counters->cpus[cpu], true);
	read_counters(&counters->cpus[cpu], false);
}

/* The time of an event that has ended stands still between two readings. */
static bool is_alive(const struct perf_counter *probe)
{
	struct perf_reading first = {}, second = {};

	if (!probe)
		return false;
	perf_read(probe->fd, &first);
	perf_read(probe->fd, &second);
	return second.running_time != first.running_time;
}

static void revive_whole_system(struct perf_counters *counters, uint32_t cpu)
{
	perf_counters_read(counters, cpu);
	close_counters(&counters->cpus[cpu]);
	perf_counters_attach_cpu(counters, cpu, counters->attachment);
	switch_sampling(&counters->cpus[cpu], PERF_EVENT_IOC_ENABLE);
	note_start(&counters->cpus[cpu]);
}

static void revive_global_sideband(struct perf_counters *counters, uint32_t cpu)
{
	struct perf_counter *former = counters->cpus[cpu].probe;

	if (former) {
		perf_read(former->fd, &former->reading);
		cleanup_close(&former->fd);
	}
	perf_counters_attach_cpu(counters, cpu, PERF_GLOBAL_SIDEBAND);
}

/*
 * The kernel ends a CPU's own events for good when it goes offline, as it also does to suspend. The
 * first CPU's live on through sleep, but nothing programs their counters again.
 */
bool perf_counters_revive(struct perf_counters *counters, bool has_slept)
{
	const struct perf_plan *plan = counters->plan;
	size_t known = counters->by_id.count;

	if (!counters->running || !(plan->whole_system || perf_has_global_sideband(plan)))
		return false;
	for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit; cpu++) {
		if (!has_slept && is_alive(counters->cpus[cpu].probe))
			continue;
		if (plan->whole_system)
			revive_whole_system(counters, cpu);
		else
			revive_global_sideband(counters, cpu);
	}
	return counters->by_id.count != known;
}

void perf_counters_total(const struct perf_counters *counters, uint32_t cpu,
			 struct perf_reading totals[PERF_SIDEBAND + 1])
{
	memset(totals, 0, (PERF_SIDEBAND + 1) * sizeof(*totals));
	for (const struct perf_counter *counter = counters->cpus[cpu].counters; counter;
	     counter = counter->next) {
		struct perf_reading *total = &totals[counter->event];

		total->count += counter->reading.count;
		if (counter->attachment != PERF_GLOBAL_SIDEBAND)
			total->running_time += counter->reading.running_time - counter->paused_time;
		total->lost += counter->reading.lost;
	}
}
