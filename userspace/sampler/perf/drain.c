// SPDX-License-Identifier: GPL-2.0-only
/*
 * Draining perf's rings, and the upkeep that follows each drain. The driver does such things in the
 * kernel; here the events must be reopened by hand whenever a CPU comes back, a cgroup is made anew
 * or a target moves.
 */
#include "sampler/perf/parts.h"

#define RETURN_NOTE                                                                  \
	"a CPU came online or woke from sleep; without the driver, about its first " \
	"second may be missing"

#define SHORTEST_SLEEP (2 * MILLISECOND)

/* Reading every counter comes at most once a second, and takes at most this part of a CPU. */
#define REFRESH_PART 200

/* Being preempted between the readings would look like sleep. */
uint64_t driverless_time_asleep(void)
{
	uint64_t before, all, after;

	do {
		before = clock_now();
		all = clock_read(CLOCK_BOOTTIME);
		after = clock_now();
	} while (after - before > SHORTEST_SLEEP / 2);
	return all - after;
}

static bool has_slept(struct driverless *self)
{
	uint64_t before = self->time_asleep;

	self->time_asleep = driverless_time_asleep();
	return (int64_t)(self->time_asleep - before) > (int64_t)SHORTEST_SLEEP;
}

static void look_for_cpus(struct driverless *self, bool after_sleep)
{
	self->cpu_returned |= perf_counters_revive(&self->counters, after_sleep);
	self->next_look = self->sampler.time + SECOND;
}

void driverless_look_for_cpus(struct driverless *self)
{
	look_for_cpus(self, self->counters.running && has_slept(self));
}

static void refresh_all(struct driverless *self)
{
	uint64_t before = clock_read(CLOCK_THREAD_CPUTIME_ID), cost;

	for (uint32_t cpu = 0; cpu < self->rings.cpu_limit; cpu++)
		perf_counters_read(&self->counters, cpu);
	perf_tasks_forget(&self->tasks);
	perf_moves_forget(&self->moves, self->sampler.time);
	family_sweep(&self->tasks.family);
	map_for_each(slot, &self->tasks.by_tid) {
		const struct perf_task *task = slot->value;

		if (self->plan.has_common_cgroup && task->tid == task->pid && !task->exit_time &&
		    family_has(&self->tasks.family, task->pid))
			perf_common_cgroup_include(&self->common_cgroup, (pid_t)task->pid);
	}
	cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - before;
	self->next_refresh = self->sampler.time + MAX(SECOND, cost * REFRESH_PART);
}

/* Loss must show at once, and a ring tells of it only when its next record comes. */
static void refresh_overflowed(struct driverless *self)
{
	for (uint32_t cpu = 0; cpu < self->rings.cpu_limit; cpu++) {
		struct perf_ring *samples = perf_rings_at(&self->rings, cpu, SAMPDRV_RING_SAMPLES);
		struct perf_ring *sideband = perf_rings_at(&self->rings, cpu,
							   SAMPDRV_RING_SIDEBAND);

		if (samples->was_full || sideband->was_full)
			perf_counters_read(&self->counters, cpu);
		self->lost_sideband |= sideband->was_full;
		samples->was_full = sideband->was_full = false;
	}
}

static void end_switches(struct driverless *self)
{
	perf_switches_end(&self->switches, self->pause_time);
	self->sampler.switches_lost = perf_stats_switches_lost(self->cpu_stats, &self->counters);
}

/* A descendant that this user may not observe is left to show as time that was not sampled. */
void driverless_add_member(void *context, uint32_t pid)
{
	struct driverless *self = context;

	error_destroy(perf_counters_attach_process(&self->counters, (pid_t)pid));
	if (self->plan.has_common_cgroup)
		perf_common_cgroup_include(&self->common_cgroup, (pid_t)pid);
}

struct error *driverless_attach_common(struct driverless *self)
{
	struct error *error = perf_common_cgroup_attach(&self->common_cgroup, &self->counters);

	self->sampler.reach = self->common_cgroup.is_whole_system ? REACH_CPUS : REACH_CGROUPS;
	return error;
}

/* A process that changes its cgroup mostly does so between its fork and its exec. */
static void follow_family(struct driverless *self)
{
	struct perf_tasks *tasks = &self->tasks;

	vector_for_each(pid, &tasks->started)
		perf_common_cgroup_include(&self->common_cgroup, (pid_t)*pid);
	vector_for_each(pid, &tasks->detached)
		driverless_add_member(self, *pid);
	if (tasks->started.count && !self->common_cgroup.is_whole_system)
		self->sampler.fast_drain_until = self->sampler.time + FAST_DRAIN_TIME;
	if (self->common_cgroup.needs_attaching || self->cpu_returned) {
		error_destroy(driverless_attach_common(self));
		self->sampler.gap_time = proc_records_now();
	}
}

/* After sideband records were missed: finds in /proc the threads and descendants that they had. */
static void catch_up(struct driverless *self)
{
	if (self->plan.has_common_cgroup)
		family_find_descendants(&self->tasks.family, driverless_add_member, self);
	perf_tasks_list(&self->tasks);
	self->sampler.gap_time = proc_records_now();
}

void driverless_drain(struct sampler *sampler, struct record_sink *sink)
{
	struct driverless *self = driverless_of(sampler);
	bool after_sleep = self->counters.running && has_slept(self);

	sampler->time = MAX(sampler->time,
			    proc_records_now() - perf_live_runs(&self->live) * PERF_LIVE_LAG);
	self->tasks.sink = sink;
	perf_live_poll(&self->live);
	perf_rings_drain(&self->rings, self->stopped ? UINT64_MAX : sampler->time,
			 driverless_read_record, self);
	if (self->plan.switches && !self->counters.running)
		end_switches(self);
	self->tasks.time = MAX(self->tasks.time, sampler->time);
	refresh_overflowed(self);
	if (after_sleep || sampler->time >= self->next_look)
		look_for_cpus(self, after_sleep);
	if (self->next_refresh && !self->stopped && sampler->time >= self->next_refresh)
		refresh_all(self);
	if (self->cpu_returned)
		sampler->warning = RETURN_NOTE;
	if (self->cpu_returned ||
	    (self->lost_sideband && self->plan.has_common_cgroup && !self->stopped))
		catch_up(self);
	if (!self->stopped && self->plan.has_common_cgroup)
		follow_family(self);
	if (!self->stopped &&
	    perf_cgroups_refresh(&self->cgroups, &self->counters, self->cpu_returned))
		sampler->gap_time = proc_records_now();
	self->cpu_returned = self->lost_sideband = false;
	self->tasks.started.count = self->tasks.detached.count = 0;
}
