// SPDX-License-Identifier: GPL-2.0-only
#include "flight/trigger.h"

#include "base/clock.h"
#include "cgroup/layout.h"
#include "procfs/cpu_time.h"

#define LOOK_INTERVAL (500 * MILLISECOND)
#define PERIODS_PER_READING 5

/* The cgroup that the last process was in, since most are in the same. */
struct last_place {
	char *path;
	size_t gauge;
};

static struct gauge *use_gauge(struct trigger *trigger, enum gauge_kind kind, const char *path,
			       struct cpu_quota limit)
{
	struct gauge *found = NULL;

	vector_for_each(gauge, &trigger->gauges)
		if (gauge->kind == kind && !strcmp(gauge->path, path))
			found = gauge;
	if (!found) {
		vector_push(&trigger->gauges, (struct gauge){ kind, xstrdup(path) });
		found = &trigger->gauges.items[trigger->gauges.count - 1];
	}
	found->current = true;
	found->limit = limit;
	found->cpus = limit.quota ? (double)limit.quota / (double)limit.period : 1;
	return found;
}

/* Time that the hypervisor takes counts as idle. */
static void read_machine(struct trigger *trigger)
{
	struct cpu_reading reading = cpu_time_read(trigger->cpus, NULL, 0);
	struct gauge *gauge;

	if (!reading.cpu_count)
		return;
	gauge = use_gauge(trigger, GAUGE_MACHINE, "", (struct cpu_quota){});
	gauge->cpus = reading.cpu_count;
	gauge->usage = reading.time.user + reading.time.kernel;
}

static void read_cgroup(struct trigger *trigger, const char *path)
{
	const struct quotas *quotas = trigger->quotas;
	AUTO_FREE char *limited = xstrdup(path);
	struct cpu_usage usage;

	if (quotas_read_usage(quotas, path, &usage))
		use_gauge(trigger, GAUGE_CGROUP, path, cpu_quota_find(&quotas->trees, limited))
			->usage = usage.user + usage.kernel;
}

/* With the children that it has waited for, so that a sum over a family outlasts its members. */
static void read_process(struct trigger *trigger, uint32_t pid, struct last_place *last)
{
	const struct cpu_trees *trees = &trigger->quotas->trees;
	AUTO_FREE char *path = NULL;
	struct process_usage usage;

	if (!cpu_usage_of_process(pid, &usage))
		return;
	path = cgroup_tree_path_of(&trees->limits, (pid_t)pid) ?: xstrdup("/");
	if (!last->path || strcmp(last->path, path) != 0) {
		const struct gauge *gauge;
		struct cpu_quota limit;

		free(last->path);
		last->path = xstrdup(path);
		limit = cpu_quota_find(trees, path);
		gauge = use_gauge(trigger, GAUGE_PROCESSES, path, limit);
		last->gauge = gauge - trigger->gauges.items;
	}
	trigger->gauges.items[last->gauge].usage += usage.own.user + usage.own.kernel +
						    usage.children.user + usage.children.kernel;
}

static void read_processes(struct trigger *trigger)
{
	struct last_place last = {};

	vector_for_each(pid, &trigger->quotas->targets->pids)
		if (!trigger->tasks || !map_get(&trigger->tasks->processes, *pid))
			read_process(trigger, *pid, &last);
	if (trigger->tasks)
		map_for_each(slot, &trigger->tasks->processes)
			read_process(trigger, slot->key, &last);
	free(last.path);
}

static void read_gauges(struct trigger *trigger)
{
	const struct quotas *quotas = trigger->quotas;

	vector_for_each(gauge, &trigger->gauges) {
		gauge->current = false;
		gauge->usage = 0;
	}
	if (!quotas->cgroups.count && !quotas->targets->pids.count)
		read_machine(trigger);
	vector_for_each(path, &quotas->cgroups)
		read_cgroup(trigger, *path);
	read_processes(trigger);
	vector_for_each(gauge, &trigger->gauges)
		if (!gauge->current)
			free(gauge->path);
	vector_filter(gauge, &trigger->gauges, gauge->current);
}

/* A pod and its container, or a container and its process, have the same spike. */
static bool is_reported_elsewhere(const struct trigger *trigger, const struct gauge *gauge)
{
	vector_for_each(other, &trigger->gauges)
		if (other != gauge && other->spike.reported && *other->path && *gauge->path &&
		    (cgroup_path_below(other->path, gauge->path) ||
		     cgroup_path_below(gauge->path, other->path)))
			return true;
	return false;
}

const struct gauge *trigger_look(struct trigger *trigger, uint64_t time)
{
	const struct gauge *spiking = NULL;

	if (!trigger->rule.share ||
	    (trigger->look_time && time - trigger->look_time < LOOK_INTERVAL))
		return NULL;
	trigger->look_time = time;
	read_gauges(trigger);
	vector_for_each(gauge, &trigger->gauges)
		if (time - gauge->spike.time >= PERIODS_PER_READING * gauge->limit.period &&
		    spike_update(&gauge->spike, &trigger->rule, time, gauge->usage, gauge->cpus) &&
		    !is_reported_elsewhere(trigger, gauge))
			spiking = gauge;
	return spiking;
}

struct error *trigger_init(struct trigger *trigger, const struct feature_context *context)
{
	const struct sampler_request *request = context->request;

	*trigger = (struct trigger){
		.rule = context->plan->trigger,
		.quotas = features_find(context, &quotas_feature),
		.cpus = &request->cpus,
		.tasks = request->pid_count && !request->by_cgroup ? context->tasks : NULL,
	};
	if (trigger->rule.share)
		read_gauges(trigger);
	if (trigger->gauges.count || !trigger->rule.share)
		return NULL;
	return error_remedy(error_new("-trigger cannot read the target's CPU time"),
			    "run on the host; or in a container, add --cgroupns host "
			    "-v /sys/fs/cgroup:/sys/fs/cgroup:ro");
}

void trigger_deinit(struct trigger *trigger)
{
	vector_deinit_each(gauge, &trigger->gauges, free(gauge->path));
}

void trigger_reset(struct trigger *trigger)
{
	vector_for_each(gauge, &trigger->gauges)
		gauge->spike = (struct spike){ .reported = gauge->spike.reported };
}

static char *describe_allowance(const struct gauge *gauge)
{
	const char *plural = gauge->cpus == 1 ? "" : "s";

	if (gauge->kind == GAUGE_MACHINE)
		return xasprintf("%g CPU%s", gauge->cpus, plural);
	if (!gauge->limit.quota)
		return xstrdup("one CPU (it has no quota)");
	return xasprintf("its quota of %.4g CPU%s", gauge->cpus, plural);
}

char *trigger_describe(const struct trigger *trigger, const struct gauge *gauge)
{
	AUTO_FREE char *allowance = describe_allowance(gauge);
	const char *name = gauge->kind == GAUGE_MACHINE ? "the machine" : "the target";

	if (gauge->kind == GAUGE_CGROUP)
		name = containers_name_at(trigger->quotas->containers, gauge->path);
	return xasprintf("%s above %g%% of %s for %g s", *name ? name : gauge->path,
			 100 * trigger->rule.share, allowance,
			 (double)trigger->rule.duration / SECOND);
}
