// SPDX-License-Identifier: GPL-2.0-only
/* What the driverless sampler yields. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tests/unit/driverless_rig.h"

START_TEST(samples_lie_in_listed_mappings_and_weigh_the_cpu_time)
{
	struct sampdrv_books counts = profile(burn_a_while, "cpu-clock:u");
	uint64_t space = task_record(SAMPDRV_RECORD_TASK, NULL)->address_space;

	assert_burned(rig.target, 5 * SHORT);
	vector_for_each(sample, &rig.samples) {
		ck_assert_uint_eq(sample->header.flags, 0);
		ck_assert_uint_eq(sample->address_space, space);
		ck_assert_ptr_nonnull(mapping_at(space, sample->ip));
	}
	ck_assert(mapping_at(space, (uintptr_t)burn)->record.header.flags & SAMPDRV_MAPPING_FILE);
	ck_assert_uint_eq(mapping_named("[vdso]")->record.header.flags, SAMPDRV_MAPPING_VDSO);
	ck_assert_uint_eq(task_record(SAMPDRV_RECORD_EXIT, NULL)->address_space, 0);
	ck_assert_uint_eq(counts.lost, 0);
	ck_assert_uint_gt(counts.events[0].enabled_time, SHORT);
	ck_assert_uint_eq(counts.events[0].enabled_time, counts.events[0].counting_time);
	ck_assert_ptr_null(rig.sampler->note);
	rig.sampler->operations->destroy(rig.sampler);
}

START_TEST(samples_do_not_fall_into_step_with_the_period)
{
	const uint64_t period = 100000;
	size_t early = 0;

	profile(burn_a_while, "cpu-clock:sa=100000");
	ck_assert_uint_gt(rig.samples.count, 1500);
	vector_for_each(sample, &rig.samples)
		early += sample->time % period < period * 3 / 4;
	ck_assert_double_eq_tol((double)early / (double)rig.samples.count, 0.75, 0.05);
	ck_assert_uint_ne(rig.samples.items[0].weight, period);
}

static void *burn_as(void *name)
{
	wait_for(rig.gate);
	prctl(PR_SET_NAME, name);
	burn(SHORT);
	return NULL;
}

static void start_threads(void)
{
	pthread_t early, late;

	pthread_create(&early, NULL, burn_as, "early");
	await_start();
	pthread_create(&late, NULL, burn_as, "late");
	pthread_join(early, NULL);
	pthread_join(late, NULL);
}

START_TEST(threads_old_and_new_share_one_address_space)
{
	uint64_t space;

	profile(start_threads, "cpu-clock");
	space = task_record(SAMPDRV_RECORD_TASK, NULL)->address_space;
	assert_burned(task_record(SAMPDRV_RECORD_RENAME, "early")->tid, SHORT);
	assert_burned(task_record(SAMPDRV_RECORD_RENAME, "late")->tid, SHORT);
	vector_for_each(sample, &rig.samples)
		ck_assert_uint_eq(sample->address_space, space);
}

#define IDLE_THREADS 40
#define CHAINS 12
#define CHAIN_LENGTH 4
#define LINK_TIME (30 * MILLISECOND)
#define BIRTH_INTERVAL (MILLISECOND / 5)

static void *idle(void *unused)
{
	wait_for(rig.gate);
	return unused;
}

static void *extend_chain(void *length)
{
	int left = *(int *)length - 1;
	pthread_t next;

	clock_sleep(BIRTH_INTERVAL);
	if (left)
		pthread_create(&next, NULL, extend_chain, &left);
	wait_for(rig.gate);
	burn(LINK_TIME);
	prctl(PR_SET_NAME, "link");
	if (left)
		pthread_join(next, NULL);
	return NULL;
}

/* Idle threads slow the attaching, while chains grow from attached threads and from others. */
static void grow_chains(void)
{
	pthread_t threads[IDLE_THREADS + CHAINS];
	int length = CHAIN_LENGTH;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_create(&threads[i], NULL, i < IDLE_THREADS ? idle : extend_chain, &length);
		if (i == IDLE_THREADS)
			announce(rig.ready);
		if (i >= IDLE_THREADS)
			clock_sleep(BIRTH_INTERVAL);
	}
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

START_TEST(threads_born_while_attaching_count_once)
{
	size_t links = 0;

	profile(grow_chains, "cpu-clock:sa=500000");
	vector_for_each(task, &rig.tasks)
		if (task->header.type == SAMPDRV_RECORD_RENAME) {
			assert_burned(task->tid, LINK_TIME);
			links++;
		}
	ck_assert_uint_eq(links, (size_t)CHAINS * CHAIN_LENGTH);
}

static void fork_and_exec(void)
{
	prctl(PR_SET_NAME, "parent");
	await_start();
	if (!fork()) {
		burn(SHORT);
		execl("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done",
		      NULL);
		_exit(1);
	}
	wait(NULL);
}

START_TEST(a_fork_and_an_exec_each_begin_an_address_space)
{
	const struct sampdrv_task *forked, *exec;
	size_t before = 0, after = 0;

	profile(fork_and_exec, "cpu-clock:u");
	forked = task_record(SAMPDRV_RECORD_FORK, "parent");
	exec = task_record(SAMPDRV_RECORD_EXEC, "sh");
	ck_assert_uint_eq(forked->parent_pid, rig.target);
	ck_assert_uint_eq(forked->inner_pid, forked->pid);
	ck_assert_uint_eq(forked->parent_address_space,
			  task_record(SAMPDRV_RECORD_TASK, NULL)->address_space);
	ck_assert_uint_gt(forked->address_space, forked->parent_address_space);
	ck_assert_uint_gt(exec->address_space, forked->address_space);
	vector_for_each(sample, &rig.samples) {
		bool execed = sample->address_space == exec->address_space;

		before += sample->address_space == forked->address_space;
		after += execed;
		ck_assert(mapping_at(execed ? exec->address_space : forked->parent_address_space,
				     sample->ip));
	}
	ck_assert(before > 20 && after > 5);
}

static char *odd_path;

static void map_odd_file(void)
{
	int fd = open(odd_path, O_RDWR | O_CREAT, 0700);

	if (ftruncate(fd, 5000) || mmap(NULL, 4096, PROT_EXEC, MAP_PRIVATE, fd, 4096) == MAP_FAILED)
		_exit(1);
	unlink(odd_path);
	await_start();
}

START_TEST(a_deleted_file_keeps_its_odd_name)
{
	AUTO_FREE char *directory = realpath(unit_scratch(), NULL);
	AUTO_FREE char *shown = NULL;
	const struct sampdrv_mapping *record;

	odd_path = xasprintf("%s/two\nlines and spaces", directory);
	profile(map_odd_file, "cpu-clock");
	shown = xasprintf("%s (deleted)", odd_path);
	record = &mapping_named(shown)->record;
	ck_assert_uint_eq(record->file_offset, 4096);
	ck_assert_uint_ne(record->inode, 0);
	ck_assert_uint_eq(record->file_size,
			  record->header.flags & SAMPDRV_MAPPING_STAMPED ? 5000 : 0);
}

static void overflow_then_fork(void)
{
	await_start();
	for (int i = 0; i < 3000; i++)
		prctl(PR_SET_NAME, "flood");
	burn(3 * SHORT);
	if (!fork()) {
		prctl(PR_SET_NAME, "unseen");
		announce(rig.ready);
		wait_for(rig.gate);
		burn(3 * SHORT);
		_exit(0);
	}
	wait(NULL);
}

static void stay_on_this_cpu(void)
{
	cpu_set_t set = {};

	CPU_SET(sched_getcpu(), &set);
	ck_assert_int_eq(sched_setaffinity(0, sizeof(set), &set), 0);
}

START_TEST(tiny_rings_lose_records_and_the_counts_say_so)
{
	const struct sampdrv_task *unseen;
	struct sampdrv_books counts;

	rig.request.ring_size = SAMPDRV_MIN_RING_SIZE;
	stay_on_this_cpu();
	launch(overflow_then_fork);
	assert_ok(try_open("cpu-clock:sa=200000"));
	begin_first_step();
	ck_assert_int_eq(poll(&(struct pollfd){ rig.sampler->fd, POLLIN, 0 }, 1, 0), 1);
	counts = finish_after_drain();
	ck_assert_uint_gt(counts.lost, 500);
	ck_assert_uint_gt(counts.sideband_lost, 500);
	/* The lost samples include those of other processes in the same cgroup. */
	ck_assert_uint_gt((counts.stored + counts.lost) * rig.samples.items[0].weight, 4 * SHORT);
	ck_assert_uint_lt((counts.stored + counts.lost) * rig.samples.items[0].weight,
			  counts.events[0].enabled_time + SHORT);
	unseen = task_record(SAMPDRV_RECORD_TASK, "unseen");
	ck_assert_ptr_nonnull(mapping_at(unseen->address_space, (uintptr_t)burn));
}

static void fork_into_namespace(void)
{
	bool nested = !unshare(CLONE_NEWPID) || !unshare(CLONE_NEWUSER | CLONE_NEWPID);

	prctl(PR_SET_NAME, nested ? "nested" : "flat");
	await_start();
	if (!fork()) {
		announce(rig.ready);
		wait_for(rig.gate);
		_exit(0);
	}
	wait(NULL);
}

START_TEST(a_new_process_has_its_inner_pid)
{
	const struct sampdrv_task *parent, *child;

	launch(fork_into_namespace);
	assert_ok(try_open("cpu-clock"));
	begin_first_step();
	finish_after_drain();
	parent = task_record(SAMPDRV_RECORD_TASK, NULL);
	child = task_record(SAMPDRV_RECORD_FORK, parent->name);
	ck_assert_uint_eq(child->inner_pid, strcmp(parent->name, "nested") ? child->pid : 1);
}

START_TEST(the_whole_system_has_no_idle_samples)
{
	rig.request.pid_count = 0;
	profile(burn_a_while, "cpu-clock");
	assert_burned(rig.target, 5 * SHORT);
	vector_for_each(sample, &rig.samples)
		ck_assert_uint_ne(sample->pid, 0);
	vector_for_each(task, &rig.tasks)
		if (!strcmp(task->name, "kthreadd"))
			ck_assert_uint_eq(task->address_space, 0);
	ck_assert_uint_ne(task_record(SAMPDRV_RECORD_TASK, NULL)->address_space, 0);
}

UNIT_MAIN("driverless", samples_lie_in_listed_mappings_and_weigh_the_cpu_time,
	  samples_do_not_fall_into_step_with_the_period,
	  threads_old_and_new_share_one_address_space, threads_born_while_attaching_count_once,
	  a_fork_and_an_exec_each_begin_an_address_space, a_deleted_file_keeps_its_odd_name,
	  a_new_process_has_its_inner_pid, tiny_rings_lose_records_and_the_counts_say_so,
	  the_whole_system_has_no_idle_samples)
