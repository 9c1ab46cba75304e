// SPDX-License-Identifier: GPL-2.0-only
/* Opening the perf events of counters.h, for threads, cgroups and whole CPUs. */
#include <errno.h>
#include <sys/ioctl.h>

#include "procfs/proc.h"
#include "sampler/perf/counters.h"
#include "sampler/perf/switches.h"

/* Each pass finds only threads born during the last. A busy target always has some. */
#define MAX_PASSES 4

/* Whose events are being opened. */
struct subject {
	pid_t tid; /* or -1 */
	int cgroup; /* a directory, or -1 */
	uint32_t attachment;
};

static int open_event(const struct perf_counters *counters, struct subject subject, uint32_t cpu,
		      uint32_t event)
{
	const struct perf_plan *plan = counters->plan;
	struct perf_event_attr attributes = perf_sideband_attributes(plan);

	if (event == PERF_SWITCHES) {
		attributes = perf_switch_attributes(plan);
	} else if (event != PERF_SIDEBAND) {
		attributes = perf_sampling_attributes(plan, event, counters->cpus[cpu].core_type);
	} else if (perf_has_global_sideband(plan) && subject.attachment != PERF_GLOBAL_SIDEBAND) {
		attributes = perf_plain_attributes(plan);
		attributes.disabled = 0;
		attributes.inherit = 1;
	}
	return subject.cgroup < 0 ? perf_open(attributes, subject.tid, (int)cpu) :
				    perf_open_cgroup(attributes, subject.cgroup, (int)cpu);
}

static enum sampdrv_ring_kind ring_kind_of(uint32_t event)
{
	if (event == PERF_SWITCHES)
		return SAMPDRV_RING_SWITCHES;
	return event == PERF_SIDEBAND ? SAMPDRV_RING_SIDEBAND : SAMPDRV_RING_SAMPLES;
}

/* Returns 0 or a negative errno. */
static int open_counter(struct perf_counters *counters, struct subject subject, uint32_t cpu,
			uint32_t event)
{
	const struct perf_ring *ring = perf_rings_at(counters->rings, cpu, ring_kind_of(event));
	AUTO_CLOSE int fd = open_event(counters, subject, cpu, event);
	struct perf_counter *counter;
	uint64_t id = 0;

	if (fd < 0)
		return fd;
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id) || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		return -errno;
	counter = xcalloc(1, sizeof(*counter));
	*counter = (struct perf_counter){ .fd = steal_fd(&fd),
					  .event = event,
					  .attachment = subject.attachment,
					  .is_inherited = subject.tid >= 0 };
	counter->next = counters->cpus[cpu].counters;
	counters->cpus[cpu].counters = counter;
	map_put(&counters->by_id, id, counter);
	return 0;
}

/* A hybrid processor's CPU has no known type while it is offline. */
static bool can_sample(const struct perf_counters *counters, uint32_t cpu)
{
	return perf_rings_at(counters->rings, cpu, SAMPDRV_RING_SAMPLES)->fd >= 0 &&
	       counters->cpus[cpu].core_type >= 0;
}

static void find_core_type(struct perf_counters *counters, uint32_t cpu)
{
	counters->cpus[cpu].core_type = counters->plan->events->items[0].clock ?
						0 :
						processor_core_type(processor_get(), cpu);
}

static struct error *attach_switches(struct perf_counters *counters, struct subject subject,
				     uint32_t cpu)
{
	bool is_wanted = counters->plan->switches && subject.attachment != PERF_COMMON_CGROUP;
	int status = is_wanted ? open_counter(counters, subject, cpu, PERF_SWITCHES) : 0;

	return status ? perf_explain(-status, subject.tid, NULL) : NULL;
}

static struct error *attach_cpu(struct perf_counters *counters, struct subject subject,
				uint32_t cpu)
{
	const struct events *events = counters->plan->events;
	int status;

	if (!can_sample(counters, cpu))
		return NULL;
	if (subject.tid >= 0 && counters->plan->has_common_cgroup)
		return attach_switches(counters, subject, cpu);
	status = open_counter(counters, subject, cpu, PERF_SIDEBAND);
	if (status == -ENODEV) /* it is offline */
		return NULL;
	if (status)
		return perf_explain(-status, subject.tid, NULL);
	if (subject.tid < 0 && subject.cgroup < 0 && subject.attachment != PERF_COMMON_CGROUP)
		counters->cpus[cpu].probe = counters->cpus[cpu].counters;
	if (subject.attachment == PERF_GLOBAL_SIDEBAND)
		return NULL;
	for (size_t i = 0; i < events->count && cpu_mask_has(counters->plan->cpus, cpu); i++) {
		status = open_counter(counters, subject, cpu, i);
		if (status)
			return perf_explain(-status, subject.tid, &events->items[i]);
	}
	return attach_switches(counters, subject, cpu);
}

static struct error *attach_all_cpus(struct perf_counters *counters, struct subject subject)
{
	struct error *error = NULL;

	for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit && !error; cpu++)
		error = attach_cpu(counters, subject, cpu);
	return error;
}

static struct error *attach(struct perf_counters *counters, pid_t tid)
{
	return attach_all_cpus(counters, (struct subject){ tid, -1, ++counters->attachment });
}

/* Attaches the threads of @pid that are not in @seen, and adds them to it. */
static struct error *attach_new_threads(struct perf_counters *counters, pid_t pid, struct map *seen)
{
	AUTO_FREE struct proc_ids tids = proc_threads(pid);

	vector_for_each(tid, &tids) {
		struct error *error = map_put(seen, *tid, seen) ? NULL :
								  attach(counters, (pid_t)*tid);

		if (error && error->code != ESRCH)
			return error;
		error_destroy(error);
	}
	/* /proc may hide another user's process, which perf then tells from one that is gone. */
	return tids.count || map_put(seen, pid, seen) ? NULL : attach(counters, pid);
}

static struct error *attach_process(struct perf_counters *counters, pid_t pid, struct map *seen)
{
	for (int pass = 0; pass < MAX_PASSES; pass++) {
		size_t known = seen->count;
		struct error *error = attach_new_threads(counters, pid, seen);

		if (error || seen->count == known)
			return error;
	}
	return NULL;
}

static bool attaches_threads(const struct perf_plan *plan)
{
	return !plan->has_common_cgroup || plan->switches;
}

static struct error *attach_targets(struct perf_counters *counters,
				    const struct sampler_request *request)
{
	CLEANUP(map_deinit) struct map seen = {};
	size_t known = counters->by_id.count;
	struct error *error = NULL;

	if (!attaches_threads(counters->plan))
		return NULL;
	for (size_t i = 0; i < request->pid_count && !error; i++)
		error = attach_process(counters, request->pids[i], &seen);
	if (!error && request->pid_count && counters->by_id.count == known)
		return perf_explain(ESRCH, request->pids[0], NULL);
	return error;
}

struct error *perf_counters_init(struct perf_counters *counters, const struct perf_plan *plan,
				 const struct perf_rings *rings,
				 const struct sampler_request *request)
{
	counters->plan = plan;
	counters->rings = rings;
	counters->cpus = xcalloc(rings->cpu_limit, sizeof(*counters->cpus));
	for (uint32_t cpu = 0; cpu < rings->cpu_limit; cpu++)
		find_core_type(counters, cpu);
	if (!perf_has_global_sideband(plan))
		return plan->whole_system ? attach(counters, -1) :
					    attach_targets(counters, request);
	return attach_all_cpus(counters, (struct subject){ -1, -1, PERF_GLOBAL_SIDEBAND }) ?:
		       attach_targets(counters, request);
}

struct error *perf_counters_attach_cgroup(struct perf_counters *counters, int cgroup,
					  uint32_t attachment)
{
	struct subject subject = { -1, cgroup, attachment };

	perf_counters_detach(counters, attachment);
	return perf_counters_catch_up(counters, attach_all_cpus(counters, subject));
}

struct error *perf_counters_attach_process(struct perf_counters *counters, pid_t pid)
{
	CLEANUP(map_deinit) struct map seen = {};

	if (!attaches_threads(counters->plan))
		return NULL;
	return perf_counters_catch_up(counters, attach_process(counters, pid, &seen));
}

void perf_counters_attach_cpu(struct perf_counters *counters, uint32_t cpu, uint32_t attachment)
{
	find_core_type(counters, cpu);
	error_destroy(attach_cpu(counters, (struct subject){ -1, -1, attachment }, cpu));
}
