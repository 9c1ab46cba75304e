// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/driverless.h"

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
	driverless_add_member(self, pid);
}

static struct error *driverless_add_cgroup(struct sampler *sampler, const char *path)
{
	struct driverless *self = driverless_of(sampler);

	sampler->gap_time = proc_records_now();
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
		perf_live_start(&self->live, walker);
}

static struct error *driverless_start(struct sampler *sampler)
{
	struct driverless *self = driverless_of(sampler);

	sampler->time = proc_records_now();
	self->next_refresh = sampler->time + SECOND;
	if (self->plan.has_common_cgroup && !self->common_cgroup.is_whole_system)
		sampler->fast_drain_until = sampler->time + FAST_DRAIN_TIME;
	return perf_counters_start(&self->counters);
}

static void driverless_pause(struct sampler *sampler)
{
	struct driverless *self = driverless_of(sampler);

	/* It is too late to sample a CPU that has just returned, but the result should say so. */
	driverless_look_for_cpus(self);
	perf_counters_disable(&self->counters);
	sampler->time = self->pause_time = proc_records_now();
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
				  struct sampdrv_books *counts)
{
	struct driverless *self = driverless_of(sampler);

	if (cpu >= sampler->cpu_limit || !self->counters.cpus[cpu].counters)
		return false;
	perf_stats_total(&self->cpu_stats[cpu], &self->counters, cpu, sampler->reach, counts);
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
	free(self->common_cgroup.path);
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

static struct error *sample_common_cgroup(struct driverless *self,
					  const struct sampler_request *request)
{
	self->common_cgroup.tree = &self->cgroups.tree;
	self->sampler.reach = self->plan.whole_system ? REACH_CPUS :
			      self->plan.by_cgroup    ? REACH_CGROUPS :
							REACH_THREADS;
	if (!self->plan.has_common_cgroup)
		return NULL;
	for (size_t i = 0; i < request->pid_count; i++)
		perf_common_cgroup_include(&self->common_cgroup, request->pids[i]);
	return driverless_attach_common(self);
}

static struct error *open_events(struct driverless *self, const struct sampler_request *request)
{
	struct error *error = perf_plan_init(&self->plan, request);

	cgroup_tree_init(&self->cgroups.tree, "");
	/* perf's paths start at the hierarchy's root, and would not go with those from /proc. */
	self->plan.cgroup_paths = !self->cgroups.tree.is_relative;
	if (!error && !request->events->items[0].clock)
		error = perf_trial(&self->plan);
	error = error ?: perf_rings_init(&self->rings, &self->plan, request->ring_size);
	if (!error && request->stacks)
		perf_plan_stacks(&self->plan, self->rings.sample_size);
	error = error ?: perf_counters_init(&self->counters, &self->plan, &self->rings, request);
	return error ?: sample_common_cgroup(self, request);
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
	self->cpu_stats = xcalloc(self->rings.cpu_limit, sizeof(*self->cpu_stats));
	if (request->switches)
		perf_switches_init(&self->switches, &self->plan, &self->tasks,
				   self->rings.cpu_limit);
	self->keeps_idle = !request->events->items[0].clock && !namespace_is_nested(NAMESPACE_PID);
	self->moves.rings = &self->rings;
	self->time_asleep = driverless_time_asleep();
	self->operations = operations;
	if (may_walk_live(&self->plan))
		self->operations.walk_live = driverless_walk_live;
	self->sampler = (struct sampler){
		.operations = &self->operations,
		.fd = self->rings.epoll,
		.cpu_limit = self->rings.cpu_limit,
		.time = proc_records_now(),
		.reach = self->sampler.reach,
		.skips_guests = !request->events->items[0].clock,
		.is_user_only = self->plan.user_only,
		.note = describe_limits(&self->plan, request),
	};
	*sampler = &self->sampler;
	return NULL;
}
