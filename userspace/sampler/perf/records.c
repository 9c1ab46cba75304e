// SPDX-License-Identifier: GPL-2.0-only
/* Decides whether each of perf's records is about a target, counts it, and has it translated. */
#include "sampler/perf/parts.h"

/* A guest's modes are neither. */
static uint32_t mode_of(const struct perf_sample *sample)
{
	unsigned int mode = sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (mode == PERF_RECORD_MISC_USER)
		return SAMPDRV_EVENT_USER;
	return mode == PERF_RECORD_MISC_KERNEL ? SAMPDRV_EVENT_KERNEL : 0;
}

/* Threads inherit their events whether or not children are wanted. */
static bool is_unwanted_child(const struct driverless *self, const struct perf_counter *counter,
			      uint32_t pid)
{
	const struct family *family = &self->tasks.family;

	return counter->is_inherited && !family->follows_children && !family_has(family, pid);
}

/* A named process's samples are taken from the common cgroup's events, and only from those. */
static bool is_responsible(const struct driverless *self, const struct perf_counter *counter,
			   uint32_t pid)
{
	if (self->plan.has_common_cgroup)
		return family_has(&self->tasks.family, pid) ==
		       (counter->attachment == PERF_COMMON_CGROUP);
	return !is_unwanted_child(self, counter, pid);
}

/* Fills in what depends on the task. False if the sample is to be filtered out. */
static bool attribute(struct driverless *self, struct sampdrv_sample *sample,
		      const struct perf_counter *counter)
{
	bool is_common_cgroup = counter->attachment == PERF_COMMON_CGROUP;
	struct perf_task *task;

	if (!perf_task_has_ids(sample->pid, sample->tid))
		return !sample->pid && self->keeps_idle && !is_common_cgroup;
	if (!is_responsible(self, counter, sample->pid))
		return false;
	task = perf_tasks_get(&self->tasks, sample->pid, sample->tid);
	sample->address_space = task->address_space;
	sample->cgroup = sample->cgroup ?: task->cgroup;
	if (unlikely(sample->cgroup != task->cgroup)) {
		perf_tasks_move(&self->tasks, task, sample->cgroup);
		/* The attachment that was used for it may have been its former cgroup's. */
		if (self->plan.by_cgroup)
			task->attachment = 0;
	}
	return is_common_cgroup || perf_task_accepts(task, counter->attachment);
}

static void read_sample(struct driverless *self, uint32_t cpu, const struct perf_sample *record)
{
	const struct perf_counter *counter = map_get(&self->counters.by_id, record->id);
	struct perf_stats *stats = &self->cpu_stats[cpu];
	uint32_t mode = mode_of(record);
	struct sampdrv_sample sample = perf_sample_translate(record);

	sample.time = self->tasks.time;
	sample.weight = self->plan.periods[counter->event];
	sample.cgroup = self->plan.cgroups ? perf_cgroup_of(record) : 0;
	sample.event = counter->event;
	stats->arrived++;
	stats->events[sample.event].busy_samples +=
		(sample.pid || !self->keeps_idle) &&
		self->plan.has_common_cgroup == (counter->attachment == PERF_COMMON_CGROUP);
	/* One whose interrupt came late, in a mode that was not counted, is kept. */
	if (!mode || !attribute(self, &sample, counter)) {
		stats->filtered++;
		return;
	}
	stats->stored++;
	if (mode == SAMPDRV_EVENT_USER)
		perf_switches_notice(&self->switches, cpu, &sample);
	if (sample.address_space && self->tasks.sink->tasks)
		perf_moves_check(&self->moves, &sample, self->tasks.sink);
	self->latest.sample = sample;
	if (perf_has_stacks(&self->plan, sample.event))
		perf_stack_read(&self->latest, &self->plan, record);
	if (self->latest.sample.stack_end == SAMPDRV_STACK_COPIED)
		perf_live_complete(&self->live, &self->latest, record->time);
	self->tasks.sink->sample(self->tasks.sink, &self->latest.sample, cpu);
}

void driverless_read_record(void *context, const struct perf_ring *ring,
			    const struct perf_event_header *record)
{
	struct driverless *self = context;
	const struct perf_sample *sample = (const void *)record;
	const struct perf_counter *counter;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;

	/* An interrupt can come between a record's time and its place in the ring. */
	self->tasks.time = MAX(self->tasks.time, ring->time);
	if (likely(is_sample && ring->kind == SAMPDRV_RING_SAMPLES)) {
		read_sample(self, ring->cpu, sample);
		return;
	}
	counter = map_get(&self->counters.by_id,
			  is_sample ? sample->id : perf_trailer_of(record)->id);
	perf_stats_read(&self->cpu_stats[ring->cpu], ring, counter, record);
	if (ring->kind == SAMPDRV_RING_SWITCHES) {
		if (record->type == PERF_RECORD_LOST ||
		    !is_unwanted_child(self, counter,
				       is_sample ? sample->pid : perf_trailer_of(record)->pid))
			perf_switches_read(&self->switches, ring->cpu, record, counter->attachment);
	} else if (ring->kind == SAMPDRV_RING_SIDEBAND && record->type != PERF_RECORD_LOST) {
		perf_tasks_read(&self->tasks, record, counter->attachment);
		perf_switches_check_exit(&self->switches, ring->cpu);
	}
}
