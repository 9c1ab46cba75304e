// SPDX-License-Identifier: GPL-2.0-only
/*
 * waits MODE COUNT: waits in known ways, and prints as JSON how many seconds each took.
 *
 *	known	COUNT rounds of two mutexes, a pipe and a sleep, each ended by a thread of its own
 *	spin	uses COUNT ms of CPU time, and so waits only for a CPU
 *	bursts	COUNT times, uses 0.2 ms of CPU time and sleeps for 3 ms
 *	stairs	has no thread running for COUNT ms, then one for twice and two for three times that
 *	rally	passes a byte to another process and back, COUNT times
 *	deep	does so under 400 frames of a page each
 *	trap	sleeps on a stack whose next page keeps any reader waiting
 *	jam	prints its mutexes, and then has two threads wait for each other's for ever
 */
#include <err.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

#define MS 1e-3
#define APART __attribute__((noipa))

struct partner {
	const char *name;
	double delay;
	pthread_mutex_t *mutex; /* or NULL, to write to the pipe */
	sem_t asked, ready;
};

static pthread_mutex_t first_mutex = PTHREAD_MUTEX_INITIALIZER,
		       second_mutex = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];

static double read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

static void nap(double seconds)
{
	usleep((useconds_t)(seconds * 1e6));
}

static void work(clockid_t clock, double seconds)
{
	for (double end = read_clock(clock) + seconds; read_clock(clock) < end;)
		spin(2000);
}

static void put(int fd)
{
	if (write(fd, "", 1) != 1)
		err(1, "write");
}

static void get(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		err(1, "read");
}

static void *serve(void *argument)
{
	struct partner *partner = argument;

	prctl(PR_SET_NAME, partner->name);
	while (!sem_wait(&partner->asked)) {
		if (partner->mutex)
			pthread_mutex_lock(partner->mutex);
		sem_post(&partner->ready);
		nap(partner->delay);
		if (partner->mutex)
			pthread_mutex_unlock(partner->mutex);
		else
			put(ends[1]);
	}
	return NULL;
}

static APART void ask(struct partner *partner)
{
	sem_post(&partner->asked);
	sem_wait(&partner->ready);
}

/* Each of these is the only caller of what waits, and returns how long that took. */
#define TIMED(name, ...)               \
	static APART double name(void) \
	{                              \
		double began = now();  \
                                       \
		__VA_ARGS__;           \
		return now() - began;  \
	}

TIMED(await_first, pthread_mutex_lock(&first_mutex), pthread_mutex_unlock(&first_mutex))
TIMED(await_second, pthread_mutex_lock(&second_mutex), pthread_mutex_unlock(&second_mutex))
TIMED(await_pipe, get(ends[0]))
TIMED(await_time, nap(10 * MS))

static APART void known(long rounds)
{
	static struct partner partners[] = { { "first_holder", 20 * MS, &first_mutex },
					     { "second_holder", 40 * MS, &second_mutex },
					     { "writer", 30 * MS } };
	double first = 0, second = 0, piped = 0, slept = 0;
	pthread_t thread;

	if (pipe(ends))
		err(1, "pipe");
	for (int i = 0; i < 3; i++) {
		sem_init(&partners[i].asked, 0, 0);
		sem_init(&partners[i].ready, 0, 0);
		pthread_create(&thread, NULL, serve, &partners[i]);
	}
	while (rounds--) {
		ask(&partners[0]);
		first += await_first();
		ask(&partners[1]);
		second += await_second();
		ask(&partners[2]);
		piped += await_pipe();
		slept += await_time();
	}
	printf("{\"first\": %f, \"second\": %f, \"pipe\": %f, \"time\": %f, "
	       "\"first_mutex\": \"%p\", \"second_mutex\": \"%p\", \"descriptor\": %d}\n",
	       first, second, piped, slept, (void *)&first_mutex, (void *)&second_mutex, ends[0]);
}

static APART void bursts(long count, double length, double pause)
{
	double began = now() - read_clock(CLOCK_THREAD_CPUTIME_ID), slept = (double)count * pause;

	prctl(PR_SET_TIMERSLACK, 1);
	while (count--) {
		work(CLOCK_THREAD_CPUTIME_ID, length);
		if (pause > 0)
			nap(pause);
	}
	printf("{\"slept\": %f, \"held_up\": %f}\n", slept,
	       now() - read_clock(CLOCK_THREAD_CPUTIME_ID) - began - slept);
}

/* A nap that is over before it has begun makes no switch, so the kernel's count is the truth. */
static APART void naps(long count)
{
	struct rusage before, after;

	getrusage(RUSAGE_THREAD, &before);
	while (count--)
		nap(2 * MS);
	getrusage(RUSAGE_THREAD, &after);
	printf("{\"switches\": %ld}\n", after.ru_nvcsw - before.ru_nvcsw);
}

static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %d", cpu);
}

static double second_began, second_ended;

static void *join_in(void *step)
{
	move_to(1);
	nap(3 * *(double *)step);
	second_began = now();
	work(CLOCK_MONOTONIC, 3 * *(double *)step);
	__atomic_store(&second_ended, &(double){ now() }, __ATOMIC_RELEASE);
	return NULL;
}

static void stairs(double step)
{
	double began, ended = 0;
	pthread_t thread;

	move_to(0);
	pthread_create(&thread, NULL, join_in, &step);
	nap(step);
	for (began = now(); ended == 0;)
		__atomic_load(&second_ended, &ended, __ATOMIC_ACQUIRE);
	printf("{\"one\": %f, \"two\": %f}\n", now() - began - (ended - second_began),
	       ended - second_began);
}

static APART void rally(long count)
{
	int back[2];
	pid_t child;

	if (pipe(ends) || pipe(back))
		err(1, "pipe");
	child = fork();
	if (child < 0)
		err(1, "fork");
	while (count--) {
		if (!child)
			get(ends[0]);
		put(child ? ends[1] : back[1]);
		if (child)
			get(back[0]);
	}
	wait(NULL);
}

static APART int descend(int depth, long count)
{
	volatile char frame[4096];

	frame[0] = 0;
	if (depth) {
		descend(depth - 1, count);
	} else {
		nap(1); /* for the tables to arrive */
		rally(count);
	}
	return frame[0];
}

static pthread_barrier_t both_hold_one;

static APART void *jam_too(void *unused)
{
	pthread_mutex_lock(&second_mutex);
	pthread_barrier_wait(&both_hold_one);
	await_first();
	return unused;
}

static APART void jam(void)
{
	pthread_t thread;

	pthread_barrier_init(&both_hold_one, NULL, 2);
	pthread_create(&thread, NULL, jam_too, NULL);
	pthread_mutex_lock(&first_mutex);
	printf("{\"first_mutex\": \"%p\", \"second_mutex\": \"%p\"}\n", (void *)&first_mutex,
	       (void *)&second_mutex);
	fflush(stdout);
	pthread_barrier_wait(&both_hold_one);
	errx(1, "no deadlock after %f s", await_second());
}

static void *doze(void *unused)
{
	pause();
	return unused;
}

static void trap(void)
{
	const size_t size = 1 << 20;
	char *stack = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			   0);
	struct uffdio_register beyond = { { (uintptr_t)stack + size, size },
					  UFFDIO_REGISTER_MODE_MISSING };
	int faults = (int)syscall(SYS_userfaultfd, 0);
	pthread_attr_t attributes;
	pthread_t thread;

	if (ioctl(faults, UFFDIO_API, &(struct uffdio_api){ UFFD_API }) ||
	    ioctl(faults, UFFDIO_REGISTER, &beyond))
		err(1, "userfaultfd");
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, size);
	pthread_create(&thread, &attributes, doze, NULL);
	nap(100 * MS);
	puts("ready");
	fflush(stdout);
	pause();
}

int main(int argc, char **argv)
{
	const char *mode = argc == 3 ? argv[1] : "";
	long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

	if (!strcmp(mode, "known"))
		known(count);
	else if (!strcmp(mode, "spin"))
		bursts(1, (double)count * MS, 0);
	else if (!strcmp(mode, "bursts"))
		bursts(count, 0.2 * MS, 3 * MS);
	else if (!strcmp(mode, "stairs"))
		stairs((double)count * MS);
	else if (!strcmp(mode, "naps"))
		naps(count);
	else if (!strcmp(mode, "rally"))
		rally(count);
	else if (!strcmp(mode, "deep"))
		descend(400, count);
	else if (!strcmp(mode, "jam"))
		jam();
	else if (!strcmp(mode, "trap"))
		trap();
	else
		errx(2, "usage: waits known|spin|bursts|naps|stairs|rally|deep|trap|jam COUNT");
	return 0;
}
