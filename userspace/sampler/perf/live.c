// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/live.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "procfs/proc.h"

/*
 * Each start is a fork. A few may come at once, as a new program's tables do; then ever fewer help.
 */
#define START_INTERVAL (100 * MILLISECOND)
#define START_BURST SECOND
#define FAILURES_PER_DOUBLING 4
#define MAX_DOUBLINGS 7
#define GREETING_TIMEOUT (2 * MILLISECOND)
#define IDLE_LIFE (2 * SECOND)
#define STACK_LIFE (20 * PERF_LIVE_LAG)
#define CHANNEL_SIZE (8 << 20)

/* A thread takes at most this part of its CPU, and this much of it at once. */
#define CPU_PART 8
#define LONGEST_BURST (5 * MILLISECOND)

/* Without real-time priority, only a thread that comes this soon has stopped the sampled one. */
#define LONGEST_DELAY (200 * MICROSECOND)
#define SHORTEST_SLICE (100 * MICROSECOND)

/* What the worker's threads share. The sampler itself is secret, and so not inherited. */
struct shared {
	struct perf_plan plan;
	struct map counters_by_id;
	const struct live_walker *walker;
	size_t ring_size;
};

struct watcher {
	const struct shared *shared;
	int channel;
	struct perf_ring ring;
	bool is_real_time;
	uint64_t cpu_time; /* so far */
	uint64_t paid_until;
	struct code_reader reader;
	struct live_stack stack;
	uint64_t record[PERF_MAX_RECORD_WORDS];
	struct perf_stack_sample sample;
};

/* The kernel's struct sched_attr, which not every C library declares. */
struct scheduling {
	uint32_t size, policy;
	uint64_t flags;
	uint32_t nice, priority;
	uint64_t slice, deadline, period;
};

/* Returns whether it is certain to. Otherwise a short slice, which anyone may ask for, helps. */
static bool preempt_others(uint32_t cpu)
{
	struct scheduling real_time = { sizeof(real_time), SCHED_FIFO, .priority = 1 };
	struct scheduling brief = { sizeof(brief), SCHED_OTHER, .slice = SHORTEST_SLICE };
	cpu_set_t mask[RESULT_MAX_CPUS / CPU_SETSIZE + 1] = {};
	bool is_pinned;

	CPU_SET_S(cpu, sizeof(mask), mask);
	is_pinned = !sched_setaffinity(0, sizeof(mask), mask);
	syscall(SYS_sched_setattr, 0, &brief, 0);
	return is_pinned && !syscall(SYS_sched_setattr, 0, &real_time, 0);
}

static bool is_within_budget(struct watcher *watcher, uint64_t now)
{
	uint64_t cpu_time = clock_read(CLOCK_THREAD_CPUTIME_ID);

	watcher->paid_until = MAX(watcher->paid_until, now) +
			      (cpu_time - watcher->cpu_time) * CPU_PART;
	watcher->cpu_time = cpu_time;
	return watcher->paid_until - now < LONGEST_BURST * CPU_PART;
}

static void finish_latest(struct watcher *watcher)
{
	const struct shared *shared = watcher->shared;
	const struct perf_sample *record = perf_ring_take_latest(&watcher->ring, watcher->record);
	const struct perf_counter *counter;
	struct live_stack *stack = &watcher->stack;
	uint64_t now = proc_records_now();

	if (!record || !map_get(&shared->walker->spaces, record->pid) ||
	    (!watcher->is_real_time && now - record->time > LONGEST_DELAY))
		return;
	counter = map_get(&shared->counters_by_id, record->id);
	if (!counter || !perf_has_stacks(&shared->plan, counter->event) ||
	    !is_within_budget(watcher, now))
		return;
	watcher->sample.sample = perf_sample_translate(record);
	perf_stack_read(&watcher->sample, &shared->plan, record);
	watcher->reader.time = now;
	if (watcher->sample.sample.stack_end == SAMPDRV_STACK_COPIED &&
	    live_walker_finish(shared->walker, &watcher->reader, &watcher->sample.sample, stack))
		send(watcher->channel, stack, live_stack_size(stack), MSG_DONTWAIT | MSG_NOSIGNAL);
}

static __attribute__((noreturn)) void *watch(void *context)
{
	struct watcher *watcher = context;
	struct perf_greeting greeting = { watcher->ring.cpu, gettid() };
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGIO);
	watcher->is_real_time = preempt_others(greeting.cpu);
	watcher->reader.is_direct = true;
	send(watcher->channel, &greeting, sizeof(greeting), MSG_NOSIGNAL);
	for (;;)
		if (sigwaitinfo(&signals, NULL) > 0)
			finish_latest(watcher);
}

/* The rings come one by one. Their stacks are secret, so nothing here may be in a core dump. */
static void serve(int channel, const void *context)
{
	const struct shared *shared = context;
	struct perf_ring ring = {};

	prctl(PR_SET_DUMPABLE, 0);
	setsockopt(channel, SOL_SOCKET, SO_SNDBUFFORCE, &(int){ CHANNEL_SIZE }, sizeof(int));
	while (channel_receive(channel, &ring.cpu, sizeof(ring.cpu), &ring.fd)) {
		struct watcher *watcher = secret_alloc(sizeof(*watcher));
		pthread_t thread;

		watcher->shared = shared;
		watcher->channel = channel;
		watcher->ring = ring;
		if (!perf_ring_map(&watcher->ring, shared->ring_size))
			pthread_create(&thread, NULL, watch, watcher);
		close(ring.fd);
	}
}

/* Has the samples on @cpu signal the thread @tid, or nobody if that is 0. */
static void direct_signals(const struct perf_live *live, uint32_t cpu, pid_t tid)
{
	for (const struct perf_counter *counter = live->counters->cpus[cpu].counters; counter;
	     counter = counter->next) {
		if (counter->fd < 0 || counter->event >= SAMPDRV_MAX_EVENTS)
			continue;
		fcntl(counter->fd, F_SETOWN_EX, &(struct f_owner_ex){ F_OWNER_TID, tid });
		fcntl(counter->fd, F_SETFL, tid ? O_ASYNC : 0);
	}
}

static void stop(struct perf_live *live)
{
	if (!perf_live_runs(live))
		return;
	for (uint32_t cpu = 0; cpu < live->counters->rings->cpu_limit; cpu++)
		direct_signals(live, cpu, 0);
	worker_stop(&live->worker);
}

static void forget_older(struct perf_live *live)
{
	map_free_values(&live->stacks[1]);
	live->stacks[1] = live->stacks[0];
	live->stacks[0] = (struct map){};
}

void perf_live_deinit(struct perf_live *live)
{
	stop(live);
	worker_deinit(&live->worker, WORKER_GRACE);
	forget_older(live);
	forget_older(live);
}

/* Threads that are slow to answer get their signals at the next drain. */
static void send_rings(struct perf_live *live)
{
	const struct perf_rings *rings = live->counters->rings;

	live->silent_threads = 0;
	for (uint32_t cpu = 0; cpu < rings->cpu_limit; cpu++)
		if (live->counters->cpus[cpu].counters)
			live->silent_threads +=
				worker_send(&live->worker, &cpu, sizeof(cpu),
					    perf_rings_at(rings, cpu, SAMPDRV_RING_SAMPLES)->fd);
	for (size_t tries = live->silent_threads;
	     tries-- && live->silent_threads && worker_wait(&live->worker, GREETING_TIMEOUT);)
		perf_live_poll(live);
}

void perf_live_start(struct perf_live *live, struct live_walker *walker)
{
	const struct perf_counters *counters = live->counters;
	struct shared shared = { *counters->plan, counters->by_id, walker,
				 counters->rings->sample_size };
	uint64_t now = clock_now();

	if ((perf_live_runs(live) && !walker->has_changed &&
	     live->attachment == counters->attachment) ||
	    now + START_BURST < live->paid_until)
		return;
	perf_live_poll(live);
	stop(live);
	if (worker_reap(&live->worker) >= WORKER_MANY_STUCK)
		return;
	live->paid_until = MAX(live->paid_until, now) +
			   (START_INTERVAL
			    << MIN(live->failures++ / FAILURES_PER_DOUBLING, MAX_DOUBLINGS));
	live->answer_time = now;
	live->attachment = counters->attachment;
	walker->has_changed = false;
	if (worker_start(&live->worker, &(struct worker_spec){ "runsa-walker", serve, &shared }))
		send_rings(live);
}

static uint64_t key_of(uint64_t time, uint32_t tid)
{
	return time ^ (uint64_t)tid << 40;
}

static void keep_stack(struct perf_live *live, size_t size)
{
	const struct live_stack *stack = &live->message.stack;

	free(map_put(&live->stacks[0], key_of(stack->time, stack->tid), xmemdup(stack, size)));
	live->answer_time = clock_now();
	live->failures = 0;
}

void perf_live_poll(struct perf_live *live)
{
	const struct perf_greeting *greeting = &live->message.greeting;
	uint64_t now = clock_now();
	ssize_t size;

	if (now > live->turn_time + STACK_LIFE) {
		forget_older(live);
		live->turn_time = now;
	}
	while ((size = worker_receive(&live->worker, &live->message, sizeof(live->message), NULL)) >
	       0) {
		if (size == sizeof(*greeting)) {
			direct_signals(live, greeting->cpu, greeting->tid);
			live->silent_threads--;
		} else {
			keep_stack(live, size);
		}
	}
	if (now > live->answer_time + IDLE_LIFE)
		stop(live);
}

void perf_live_complete(const struct perf_live *live, struct perf_stack_sample *sample,
			uint64_t time)
{
	uint64_t key = key_of(time, sample->sample.tid);
	const struct live_stack *stack = map_get(&live->stacks[0], key) ?:
						 map_get(&live->stacks[1], key);

	if (stack && stack->address_space == sample->sample.address_space)
		perf_stack_complete(sample, stack);
}
