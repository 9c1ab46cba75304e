// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/driverless_rig.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static VECTOR(struct seen_mapping) mappings;
static uint64_t latest;
static struct events events;

struct rig rig = {
	{ .events = &events, .pids = &rig.target, .pid_count = 1, .ring_size = 1 << 20 }
};

static void keep_order(uint64_t time)
{
	if (time < latest)
		ck_abort_msg("a record went back in time");
	latest = time;
}

static void keep_sample(struct record_sink *sink, const struct sampdrv_sample *sample, uint32_t cpu)
{
	(void)sink, (void)cpu;
	keep_order(sample->time);
	vector_push(&rig.samples, *sample);
}

static void keep_sideband(struct record_sink *sink, const struct sampdrv_record *record)
{
	struct seen_mapping mapping;

	(void)sink;
	keep_order(*(const uint64_t *)(record + 1));
	ck_assert_uint_eq(record->size % 8, 0);
	if (record->type == SAMPDRV_RECORD_CGROUP)
		return;
	if (record->type != SAMPDRV_RECORD_MAPPING) {
		vector_push(&rig.tasks, *(const struct sampdrv_task *)record);
		return;
	}
	mapping.record = *(const struct sampdrv_mapping *)record;
	snprintf(mapping.path, sizeof(mapping.path), "%s",
		 (const char *)record + mapping.record.path_offset);
	vector_push(&mappings, mapping);
}

static struct record_sink sink = { keep_sample, keep_sideband };

void burn(uint64_t time)
{
	uint64_t end = clock_read(CLOCK_THREAD_CPUTIME_ID) + time;

	while (clock_read(CLOCK_THREAD_CPUTIME_ID) < end)
		for (int i = 0; i < 50000; i++)
			__asm__ volatile("");
}

void wait_for(const int *pipe_ends)
{
	char byte;

	if (read(pipe_ends[0], &byte, 1) < 0)
		_exit(1);
}

void announce(const int *pipe_ends)
{
	if (write(pipe_ends[1], "", 1) != 1)
		_exit(1);
}

void await_start(void)
{
	announce(rig.ready);
	wait_for(rig.gate);
}

void launch(void (*work)(void))
{
	ck_assert(!pipe(rig.gate) && !pipe(rig.ready));
	rig.target = fork();
	if (!rig.target) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		close(rig.gate[1]);
		work();
		_exit(0);
	}
	wait_for(rig.ready);
}

struct error *try_open(const char *text)
{
	events_deinit(&events);
	return events_parse(&events, text, MILLISECOND) ?:
							  driverless_open(&rig.request, &rig.sampler);
}

void begin(void)
{
	assert_ok(rig.sampler->operations->list(rig.sampler, &sink));
	assert_ok(rig.sampler->operations->start(rig.sampler));
	close(rig.gate[1]);
}

static struct sampdrv_books total_counts(void)
{
	struct sampdrv_books total = {}, counts;

	for (uint32_t cpu = 0; cpu < rig.sampler->cpu_limit; cpu++) {
		if (!rig.sampler->operations->read_stats(rig.sampler, cpu, &counts))
			continue;
		ck_assert_uint_eq(counts.taken, counts.stored + counts.lost + counts.filtered);
		total.stored += counts.stored;
		total.lost += counts.lost;
		total.filtered += counts.filtered;
		total.sideband_lost += counts.sideband_lost;
		total.events[0].enabled_time += counts.events[0].enabled_time;
		total.events[0].counting_time += counts.events[0].counting_time;
	}
	ck_assert_uint_eq(total.stored, rig.samples.count);
	return total;
}

struct sampdrv_books finish(void)
{
	int status;

	while (!waitpid(rig.target, &status, WNOHANG)) {
		poll(&(struct pollfd){ rig.sampler->fd, POLLIN, 0 }, 1, 20);
		rig.sampler->operations->drain(rig.sampler, &sink);
	}
	ck_assert_int_eq(status, 0);
	rig.sampler->operations->stop(rig.sampler);
	rig.sampler->operations->stop(rig.sampler);
	rig.sampler->operations->drain(rig.sampler, &sink);
	return total_counts();
}

void begin_first_step(void)
{
	assert_ok(rig.sampler->operations->list(rig.sampler, &sink));
	assert_ok(rig.sampler->operations->start(rig.sampler));
	announce(rig.gate);
	wait_for(rig.ready);
}

struct sampdrv_books finish_after_drain(void)
{
	rig.sampler->operations->drain(rig.sampler, &sink);
	close(rig.gate[1]);
	return finish();
}

struct sampdrv_books profile(void (*work)(void), const char *text)
{
	launch(work);
	assert_ok(try_open(text));
	begin();
	return finish();
}

const struct sampdrv_task *task_record(uint16_t type, const char *name)
{
	for (size_t i = rig.tasks.count; i--;)
		if (rig.tasks.items[i].header.type == type &&
		    (name ? !strcmp(rig.tasks.items[i].name, name) :
			    rig.tasks.items[i].tid == (__u32)rig.target))
			return &rig.tasks.items[i];
	ck_abort_msg("no record of type %u for %s", type, name ?: "the target");
	abort();
}

const struct seen_mapping *mapping_at(uint64_t address_space, uint64_t address)
{
	vector_for_each(mapping, &mappings)
		if (mapping->record.address_space == address_space &&
		    mapping->record.start <= address && address < mapping->record.end)
			return mapping;
	return NULL;
}

const struct seen_mapping *mapping_named(const char *path)
{
	vector_for_each(mapping, &mappings)
		if (!strcmp(mapping->path, path))
			return mapping;
	ck_abort_msg("no mapping of %s", path);
	abort();
}

/* The margin is for a busy hypervisor, and is far from missing or doubling the thread. */
void assert_burned(uint32_t tid, uint64_t time)
{
	uint64_t weight = 0;

	vector_for_each(sample, &rig.samples)
		weight += sample->tid == tid ? sample->weight : 0;
	ck_assert_msg(weight > time * 6 / 10 && weight < time * 16 / 10,
		      "thread %u has a weight of %lu, not %lu", tid, weight, time);
}

void burn_a_while(void)
{
	await_start();
	burn(5 * SHORT);
}
