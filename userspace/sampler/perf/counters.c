// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/counters.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "procfs/proc.h"
#include "sampler/perf/switches.h"

/* Each look finds only threads born during the last. A busy target always has some. */
#define MAX_LOOKS 4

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
	} else if (perf_has_lookout(plan) && subject.attachment != PERF_LOOKOUT) {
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
	bool is_wanted = counters->plan->switches && subject.attachment != PERF_ENCLOSURE;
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
	if (subject.tid >= 0 && counters->plan->has_enclosure)
		return attach_switches(counters, subject, cpu);
	status = open_counter(counters, subject, cpu, PERF_SIDEBAND);
	if (status == -ENODEV) /* it is offline */
		return NULL;
	if (status)
		return perf_explain(-status, subject.tid, NULL);
	if (subject.tid < 0 && subject.cgroup < 0 && subject.attachment != PERF_ENCLOSURE)
		counters->cpus[cpu].pulse = counters->cpus[cpu].counters;
	if (subject.attachment == PERF_LOOKOUT)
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
	CLEANUP(proc_ids_deinit) struct proc_ids tids = proc_threads(pid);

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
	for (int look = 0; look < MAX_LOOKS; look++) {
		size_t known = seen->count;
		struct error *error = attach_new_threads(counters, pid, seen);

		if (error || seen->count == known)
			return error;
	}
	return NULL;
}

static bool attaches_threads(const struct perf_plan *plan)
{
	return !plan->has_enclosure || plan->switches;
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
	if (!perf_has_lookout(plan))
		return plan->whole_system ? attach(counters, -1) :
					    attach_targets(counters, request);
	return attach_all_cpus(counters, (struct subject){ -1, -1, PERF_LOOKOUT }) ?:
		       attach_targets(counters, request);
}

void perf_counters_deinit(struct perf_counters *counters)
{
	map_for_each(slot, &counters->by_id) {
		cleanup_close(&((struct perf_counter *)slot->value)->fd);
		free(slot->value);
	}
	map_deinit(&counters->by_id);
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

/* Starts the events that were just attached, if the others run. Passes @error on. */
static struct error *catch_up(struct perf_counters *counters, struct error *error)
{
	for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit && counters->running; cpu++)
		switch_sampling(&counters->cpus[cpu], PERF_EVENT_IOC_ENABLE);
	return error;
}

struct error *perf_counters_attach_cgroup(struct perf_counters *counters, int cgroup)
{
	struct subject subject = { -1, cgroup, ++counters->attachment };

	return catch_up(counters, attach_all_cpus(counters, subject));
}

struct error *perf_counters_enclose(struct perf_counters *counters, int cgroup)
{
	struct subject subject = { -1, cgroup, PERF_ENCLOSURE };

	perf_counters_detach(counters, PERF_ENCLOSURE);
	return catch_up(counters, attach_all_cpus(counters, subject));
}

struct error *perf_counters_attach_process(struct perf_counters *counters, pid_t pid)
{
	CLEANUP(map_deinit) struct map seen = {};

	if (!attaches_threads(counters->plan))
		return NULL;
	return catch_up(counters, attach_process(counters, pid, &seen));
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
	for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit; cpu++)
		close_counters(&counters->cpus[cpu]);
}

void perf_counters_read(struct perf_counters *counters, uint32_t cpu)
{
	if (!counters->running)
		return;
	read_counters(&counters->cpus[cpu], true);
	read_counters(&counters->cpus[cpu], false);
}

/* The time of an event that has ended stands still between two readings. */
static bool is_alive(const struct perf_counter *pulse)
{
	struct perf_reading first = {}, second = {};

	if (!pulse)
		return false;
	perf_read(pulse->fd, &first);
	perf_read(pulse->fd, &second);
	return second.running_time != first.running_time;
}

static void revive_whole_system(struct perf_counters *counters, uint32_t cpu)
{
	perf_counters_read(counters, cpu);
	close_counters(&counters->cpus[cpu]);
	error_destroy(attach_cpu(counters, (struct subject){ -1, -1, counters->attachment }, cpu));
	switch_sampling(&counters->cpus[cpu], PERF_EVENT_IOC_ENABLE);
	note_start(&counters->cpus[cpu]);
}

static void revive_lookout(struct perf_counters *counters, uint32_t cpu)
{
	struct perf_counter *former = counters->cpus[cpu].pulse;

	if (former) {
		perf_read(former->fd, &former->reading);
		cleanup_close(&former->fd);
	}
	error_destroy(attach_cpu(counters, (struct subject){ -1, -1, PERF_LOOKOUT }, cpu));
}

/*
 * The kernel ends a CPU's own events for good when it goes offline, as it also does to suspend. The
 * first CPU's live on through sleep, but nothing programs their counters again.
 */
bool perf_counters_revive(struct perf_counters *counters, bool has_slept)
{
	const struct perf_plan *plan = counters->plan;
	size_t known = counters->by_id.count;

	if (!counters->running || !(plan->whole_system || perf_has_lookout(plan)))
		return false;
	for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit; cpu++) {
		if (!has_slept && is_alive(counters->cpus[cpu].pulse))
			continue;
		find_core_type(counters, cpu);
		if (plan->whole_system)
			revive_whole_system(counters, cpu);
		else
			revive_lookout(counters, cpu);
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
		if (counter->attachment != PERF_LOOKOUT)
			total->running_time += counter->reading.running_time - counter->paused_time;
		total->lost += counter->reading.lost;
	}
}
