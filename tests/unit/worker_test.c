// SPDX-License-Identifier: GPL-2.0-only
/* What a worker process inherits, and what its owner sees when it answers, hangs or dies. */
#include "base/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "tests/unit/unit.h"

#define AMPLE_TIME (60 * SECOND)

static struct worker worker;

static void start(void (*run)(int channel, const void *context))
{
	ck_assert(worker_start(&worker, &(struct worker_spec){ "test-worker", run }));
}

static ssize_t await_number(int *number)
{
	ck_assert(worker_wait(&worker, AMPLE_TIME));
	return worker_receive(&worker, number, sizeof(*number), NULL);
}

/* Answers each number with whether that descriptor is open. */
static void check_descriptors(int channel, const void *context)
{
	(void)context;
	for (int fd; channel_receive(channel, &fd, sizeof(fd), NULL);)
		channel_send(channel, &(int){ fcntl(fd, F_GETFD) >= 0 }, sizeof(int), -1);
}

static bool worker_has(int fd)
{
	int answer;

	ck_assert(worker_send(&worker, &fd, sizeof(fd), -1));
	ck_assert_int_eq(await_number(&answer), sizeof(answer));
	return answer;
}

START_TEST(a_worker_keeps_only_the_descriptors_that_it_is_given)
{
	AUTO_CLOSE int other = open("/", O_PATH);
	AUTO_CLOSE int given = open("/", O_PATH);

	ck_assert(worker_start(&worker, &(struct worker_spec){ "test-worker", check_descriptors,
							       NULL, &given, 1 }));
	ck_assert(worker_has(given));
	ck_assert(!worker_has(other));
	worker_deinit(&worker, AMPLE_TIME);
}

START_TEST(a_zeroed_worker_is_not_running)
{
	char byte;

	ck_assert_int_eq(worker_fd(&worker), -1);
	ck_assert_uint_eq(worker_deadline(&worker), UINT64_MAX);
	ck_assert(!worker_send(&worker, "", 1, -1));
	ck_assert_int_eq(worker_receive(&worker, &byte, 1, NULL), WORKER_ENDED);
	worker_deinit(&worker, 0);
}

START_TEST(a_silent_worker_times_out_and_another_takes_its_place)
{
	pid_t first;
	char byte;

	start(check_descriptors);
	first = worker.pid;
	worker_expect(&worker, AMPLE_TIME);
	ck_assert_int_eq(worker_receive(&worker, &byte, 1, NULL), WORKER_PENDING);
	worker_expect(&worker, 1);
	clock_sleep(MILLISECOND);
	ck_assert_int_eq(worker_receive(&worker, &byte, 1, NULL), WORKER_TIMED_OUT);
	worker_stop(&worker);
	start(check_descriptors);
	ck_assert_uint_eq(worker_deadline(&worker), UINT64_MAX);
	ck_assert(worker_has(STDIN_FILENO));
	worker_deinit(&worker, AMPLE_TIME);
	ck_assert_int_eq(kill(first, 0), -1);
}

static void answer_without_reading(int channel, const void *context)
{
	int request;

	(void)context;
	recv(channel, &request, sizeof(request), MSG_PEEK);
	channel_send(channel, &request, sizeof(request), -1);
}

START_TEST(the_last_message_of_a_worker_survives_its_unread_requests)
{
	int number = 7;

	start(answer_without_reading);
	ck_assert(worker_send(&worker, &number, sizeof(number), -1));
	waitid(P_PID, worker.pid, &(siginfo_t){}, WEXITED | WNOWAIT);
	ck_assert_int_eq(await_number(&number), sizeof(number));
	ck_assert_int_eq(await_number(&number), WORKER_ENDED);
	worker_deinit(&worker, AMPLE_TIME);
}

static void fail_in_use(int channel, const void *context)
{
	(void)context;
	channel_send_status(channel, 3, "text", error_remedy(error_usage("cause"), "remedy"));
}

START_TEST(an_error_crosses_whole)
{
	struct channel_status status;

	start(fail_in_use);
	ck_assert(channel_receive_status(worker_fd(&worker), &status));
	ck_assert(status.code == 3 && status.error->usage);
	ck_assert_str_eq(status.text, "text");
	ck_assert_str_eq(status.error->cause, "cause");
	ck_assert_str_eq(status.error->remedy, "remedy");
	free(status.text);
	error_destroy(status.error);
	ck_assert(!channel_receive_status(worker_fd(&worker), &status));
	ck_assert_int_eq(worker_join(&worker), 0);
}

UNIT_MAIN("worker", a_worker_keeps_only_the_descriptors_that_it_is_given,
	  a_zeroed_worker_is_not_running, a_silent_worker_times_out_and_another_takes_its_place,
	  the_last_message_of_a_worker_survives_its_unread_requests, an_error_crosses_whole)
