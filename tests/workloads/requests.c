// SPDX-License-Identifier: GPL-2.0-only
/*
 * requests threads|processes|calls COUNT THOUSANDS: serves that many requests one after another,
 * each of that many thousand instructions. A request gets a new thread, gets a new process, or is
 * followed by a system call. At the end it prints the CPU time of it all, in seconds.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

static unsigned long turns;

static __attribute__((noipa)) void *request(void *unused)
{
	if (turns)
		spin(turns);
	return unused;
}

static void in_thread(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, request, NULL) || pthread_join(thread, NULL))
		exit(1);
}

static void in_process(void)
{
	if (!fork())
		_exit(!!request(NULL));
	if (wait(NULL) < 0)
		exit(1);
}

static void with_call(void)
{
	request(NULL);
	getppid();
}

static double seconds_of(int who)
{
	struct rusage usage;

	getrusage(who, &usage);
	return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
	       (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

int main(int argc, char **argv)
{
	const char *manner = argc == 4 ? argv[1] : "";
	void (*serve)(void) = !strcmp(manner, "threads")   ? in_thread :
			      !strcmp(manner, "processes") ? in_process :
			      !strcmp(manner, "calls")	   ? with_call :
							     NULL;

	if (!serve) {
		fputs("usage: requests threads|processes|calls COUNT THOUSANDS\n", stderr);
		return 2;
	}
	turns = strtoul(argv[3], NULL, 10) * TURNS_PER_MILLION / 1000;
	for (unsigned long left = strtoul(argv[2], NULL, 10); left; left--)
		serve();
	printf("%f\n", seconds_of(RUSAGE_SELF) + seconds_of(RUSAGE_CHILDREN));
	return 0;
}
