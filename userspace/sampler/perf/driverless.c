// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/driverless.h"

#include "base/clock.h"
#include "procfs/namespace.h"
#include "procfs/proc.h"
#include "sampler/perf/parts.h"
#include "sampler/perf/trial.h"

#define USER_ONLY_NOTE                                                               \
	"only user mode was sampled: the kernel's share needs root, CAP_PERFMON or " \
	"kernel.perf_event_paranoid=1"
#define CGROUP_NOTE                                                                         \
	"without the driver, up to the first 0.1 s of a container that starts or restarts " \
	"during the collection is not sampled"
#define SWITCH_NOTE                                                                          \
	"without the driver, a new wait has no known cause or waker, and includes the time " \
	"in the run queue after it; waits for a CPU quota count as the run queue's"
#define SWITCH_STACK_NOTE ", as do the stacks of waits"
#define RETURN_NOTE                                                                  \
	"a CPU came online or woke from sleep; without the driver, about its first " \
	"second may be missing"

#define SHORTEST_SLEEP (2 * MILLISECOND)

/* For this long after a target has started, the next may be about to leave the enclosure. */
#define HASTE (200 * MILLISECOND)

/* Reading every counter comes at most once a second, and takes at most this part of a CPU. */
#define REFRESH_PART 200

static struct driverless *driverless_of(struct sampler *sampler)
{
	return container_of(sampler, struct driverless, sampler);
}

static uint64_t now(const struct driverless *self)
{
	return clock_now() - self->clock_offset;
}

/* Being preempted between the readings would look like sleep. */
static uint64_t time_asleep(void)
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

	self->time_asleep = time_asleep();
	return (int64_t)(self->time_asleep - before) > (int64_t)SHORTEST_SLEEP;
}

static void look_for_cpus(struct driverless *self, bool after_sleep)
{
	self->cpu_returned |= perf_counters_revive(&self->counters, after_sleep);
	self->next_look = self->sampler.time + SECOND;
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

		if (self->plan.has_enclosure && task->tid == task->pid && !task->exit_time &&
		    family_has(&self->tasks.family, task->pid))
			perf_enclosure_include(&self->enclosure, (pid_t)task->pid);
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
static void add_member(void *context, uint32_t pid)
{
	struct driverless *self = context;

	error_destroy(perf_counters_attach_process(&self->counters, (pid_t)pid));
	if (self->plan.has_enclosure)
		perf_enclosure_include(&self->enclosure, (pid_t)pid);
}

static struct error *attach_enclosure(struct driverless *self)
{
	struct error *error = perf_enclosure_attach(&self->enclosure, &self->counters);

	self->sampler.reach = self->enclosure.is_whole_system ? REACH_CPUS : REACH_CGROUPS;
	return error;
}

/* A process that changes its cgroup mostly does so between its fork and its exec. */
static void follow_family(struct driverless *self)
{
	struct perf_tasks *tasks = &self->tasks;

	vector_for_each(pid, &tasks->started)
		perf_enclosure_include(&self->enclosure, (pid_t)*pid);
	vector_for_each(pid, &tasks->detached)
		add_member(self, *pid);
	if (tasks->started.count && !self->enclosure.is_whole_system)
		self->sampler.hasty_until = self->sampler.time + HASTE;
	if (self->enclosure.needs_attaching || self->cpu_returned) {
		error_destroy(attach_enclosure(self));
		self->sampler.gap_time = now(self);
	}
}

/* After records went unreported. Of all that it hears of, the lookout tells the family by its forks. */
static void catch_up(struct driverless *self)
{
	if (self->plan.has_enclosure)
		family_find_descendants(&self->tasks.family, add_member, self);
	perf_tasks_list(&self->tasks);
	self->sampler.gap_time = now(self);
}

static void driverless_drain(struct sampler *sampler, struct record_sink *sink)
{
	struct driverless *self = driverless_of(sampler);
	bool after_sleep = self->counters.running && has_slept(self);

	sampler->time = MAX(sampler->time, now(self) - perf_live_runs(&self->live) * PERF_LIVE_LAG);
	self->tasks.sink = sink;
	perf_live_poll(&self->live);
	perf_rings_drain(&self->rings, self->stopped ? UINT64_MAX : sampler->time, &self->reader);
	if (self->plan.switches && !self->counters.running)
		end_switches(self);
	self->tasks.time = MAX(self->tasks.time, sampler->time);
	refresh_overflowed(self);
	if (after_sleep || sampler->time >= self->next_look)
		look_for_cpus(self, after_sleep);
	if (self->next_refresh && !self->stopped && sampler->time >= self->next_refresh)
		refresh_all(self);
	if (self->cpu_returned)
		sampler->mishap = RETURN_NOTE;
	if (self->cpu_returned ||
	    (self->lost_sideband && self->plan.has_enclosure && !self->stopped))
		catch_up(self);
	if (!self->stopped && self->plan.has_enclosure)
		follow_family(self);
	if (!self->stopped &&
	    perf_cgroups_refresh(&self->cgroups, &self->counters, self->cpu_returned))
		sampler->gap_time = now(self);
	self->cpu_returned = self->lost_sideband = false;
	self->tasks.started.count = self->tasks.detached.count = 0;
}

static struct error *driverless_list(struct sampler *sampler, struct record_sink *sink)
{
	struct driverless *self = driverless_of(sampler);

	/* What /proc shows is newer than anything in the rings, and must not be undone by it. */
	driverless_drain(sampler, sink);
	perf_tasks_list(&self->tasks);
	return NULL;
}

static void driverless_add_process(struct sampler *sampler, pid_t pid)
{
	struct driverless *self = driverless_of(sampler);

	if (self->stopped || family_has(&self->tasks.family, pid))
		return;
	family_set(&self->tasks.family, pid, true);
	add_member(self, pid);
}

static struct error *driverless_add_cgroup(struct sampler *sampler, const char *path)
{
	struct driverless *self = driverless_of(sampler);

	sampler->gap_time = now(self);
	return self->stopped ? NULL : perf_cgroups_add(&self->cgroups, &self->counters, path);
}

/*
 * The live walker's threads preempt the targets at each sample, which would count as waits. And events on CPUs
 * count those threads' work towards the next sample, which is too much at a high rate, and
 * which only a target's account of CPU time takes out again.
 */
static bool may_walk_live(const struct perf_plan *plan)
{
	return !plan->switches && !plan->whole_system && plan->sample_rate <= PERF_LIVE_MAX_RATE;
}

static void driverless_walk_live(struct sampler *sampler, struct live_walker *walker)
{
	struct driverless *self = driverless_of(sampler);

	if (!self->stopped)
		perf_live_start(&self->live, walker, self->clock_offset);
}

static struct error *driverless_start(struct sampler *sampler)
{
	struct driverless *self = driverless_of(sampler);

	sampler->time = now(self);
	self->next_refresh = sampler->time + SECOND;
	if (self->plan.has_enclosure && !self->enclosure.is_whole_system)
		sampler->hasty_until = sampler->time + HASTE;
	return perf_counters_start(&self->counters);
}

static void driverless_pause(struct sampler *sampler)
{
	struct driverless *self = driverless_of(sampler);

	/* Too late to sample it, but not to say so. */
	look_for_cpus(self, self->counters.running && has_slept(self));
	perf_counters_disable(&self->counters);
	sampler->time = self->pause_time = now(self);
	self->next_refresh = sampler->time + SECOND;
}

static void driverless_stop(struct sampler *sampler)
{
	struct driverless *self = driverless_of(sampler);

	if (self->stopped)
		return;
	self->stopped = true;
	driverless_pause(sampler);
	perf_counters_close(&self->counters);
}

static bool driverless_read_stats(struct sampler *sampler, uint32_t cpu,
				  struct sampdrv_books *books)
{
	struct driverless *self = driverless_of(sampler);

	if (cpu >= sampler->cpu_limit || !self->counters.cpus[cpu].counters)
		return false;
	perf_stats_total(&self->cpu_stats[cpu], &self->counters, cpu, sampler->reach, books);
	return true;
}

static void driverless_destroy(struct sampler *sampler)
{
	struct driverless *self = driverless_of(sampler);

	perf_live_deinit(&self->live);
	perf_counters_deinit(&self->counters);
	perf_rings_deinit(&self->rings);
	perf_switches_deinit(&self->switches);
	perf_moves_deinit(&self->moves);
	perf_tasks_deinit(&self->tasks);
	perf_enclosure_deinit(&self->enclosure);
	perf_cgroups_deinit(&self->cgroups);
	free(self->cpu_stats);
	secret_free(self, sizeof(*self));
}

static const struct sampler_operations operations = {
	.list = driverless_list,
	.add_process = driverless_add_process,
	.add_cgroup = driverless_add_cgroup,
	.start = driverless_start,
	.pause = driverless_pause,
	.drain = driverless_drain,
	.stop = driverless_stop,
	.read_stats = driverless_read_stats,
	.destroy = driverless_destroy,
};

static struct error *enclose_targets(struct driverless *self, const struct sampler_request *request)
{
	self->enclosure.tree = &self->cgroups.tree;
	self->sampler.reach = self->plan.whole_system ? REACH_CPUS :
			      self->plan.by_cgroup    ? REACH_CGROUPS :
							REACH_THREADS;
	if (!self->plan.has_enclosure)
		return NULL;
	for (size_t i = 0; i < request->pid_count; i++)
		perf_enclosure_include(&self->enclosure, request->pids[i]);
	return attach_enclosure(self);
}

static struct error *open_events(struct driverless *self, const struct sampler_request *request)
{
	struct error *error = perf_plan_init(&self->plan, request);

	perf_cgroups_init(&self->cgroups);
	/* perf's paths start at the hierarchy's root, and would not go with those from /proc. */
	self->plan.cgroup_paths = !self->cgroups.tree.adrift;
	if (!error && !request->events->items[0].clock)
		error = perf_trial(&self->plan);
	error = error ?: perf_rings_init(&self->rings, &self->plan, request->ring_size);
	if (!error && request->stacks)
		perf_plan_stacks(&self->plan, self->rings.sample_size);
	error = error ?: perf_counters_init(&self->counters, &self->plan, &self->rings, request);
	return error ?: enclose_targets(self, request);
}

static const char *describe_limits(const struct perf_plan *plan,
				   const struct sampler_request *request)
{
	if (plan->user_only && request->switches > plan->switches)
		return USER_ONLY_NOTE SWITCH_STACK_NOTE "; " SWITCH_NOTE;
	if (plan->user_only)
		return plan->switches ? USER_ONLY_NOTE "; " SWITCH_NOTE : USER_ONLY_NOTE;
	if (plan->by_cgroup)
		return plan->switches ? CGROUP_NOTE "; " SWITCH_NOTE : CGROUP_NOTE;
	return plan->switches ? SWITCH_NOTE : NULL;
}

struct error *driverless_open(const struct sampler_request *request, struct sampler **sampler)
{
	struct driverless *self = secret_alloc(sizeof(*self)); /* it holds the latest stack */
	struct error *error;

	self->live.counters = &self->counters;
	error = open_events(self, request);
	if (error) {
		driverless_destroy(&self->sampler);
		return error;
	}
	self->tasks.cgroups = &self->cgroups;
	self->tasks.is_narrow = request->pid_count && !request->by_cgroup;
	family_init(&self->tasks.family, request->pids, request->pid_count,
		    !request->without_children);
	self->reader.read = driverless_read_record;
	self->cpu_stats = xcalloc(self->rings.cpu_limit, sizeof(*self->cpu_stats));
	if (request->switches)
		perf_switches_init(&self->switches, &self->plan, &self->tasks,
				   self->rings.cpu_limit);
	self->keeps_idle = !request->events->items[0].clock && !namespace_is_nested(NAMESPACE_PID);
	self->clock_offset = proc_clock_offset(0);
	self->moves = (struct perf_moves){ &self->rings, self->clock_offset };
	self->time_asleep = time_asleep();
	self->operations = operations;
	if (may_walk_live(&self->plan))
		self->operations.walk_live = driverless_walk_live;
	self->sampler = (struct sampler){
		.operations = &self->operations,
		.fd = self->rings.epoll,
		.cpu_limit = self->rings.cpu_limit,
		.time = now(self),
		.reach = self->sampler.reach,
		.skips_guests = !request->events->items[0].clock,
		.is_user_only = self->plan.user_only,
		.note = describe_limits(&self->plan, request),
	};
	*sampler = &self->sampler;
	return NULL;
}
