// SPDX-License-Identifier: GPL-2.0-only
#include "container/resolver.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/helper.h"
#include "container/state.h"

#define PATIENCE (5 * SECOND)
#define MOST_QUESTIONS 16384
#define MOST_FAILURES 32 /* each may leave a process that cannot be killed */

void inquiry_init(struct inquiry *inquiry, const struct cgroup_tree *tree, const char *state_root)
{
	*inquiry = (struct inquiry){ .tree = tree, .state_root = state_root, .channel = -1 };
}

static void dismiss_scout(struct inquiry *inquiry)
{
	helper_dismiss(inquiry->scout, &inquiry->channel, &inquiry->lingering);
	inquiry->sent = 0;
}

void inquiry_deinit(struct inquiry *inquiry)
{
	dismiss_scout(inquiry);
	vector_for_each(question, &inquiry->questions)
		free(question->path);
	vector_deinit(&inquiry->questions);
	lingering_deinit(&inquiry->lingering);
}

static void hire_scout(struct inquiry *inquiry)
{
	if (inquiry->failures >= MOST_FAILURES)
		return;
	inquiry->scout = helper_start("runsa-scout", -1, &inquiry->channel);
	if (inquiry->scout)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	scout_serve(inquiry->channel, inquiry->tree, inquiry->state_root);
	_exit(0);
}

static bool send_question(struct inquiry *inquiry, const struct open_question *question)
{
	struct scout_question message = { .cgroup = question->cgroup, .pid = question->pid };

	container_set(message.path, question->path);
	return send(inquiry->channel, &message,
		    offsetof(struct scout_question, path) + strlen(message.path) + 1,
		    MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

static void send_questions(struct inquiry *inquiry)
{
	if (inquiry->channel < 0)
		hire_scout(inquiry);
	if (!inquiry->sent)
		inquiry->last_heard = clock_now();
	while (inquiry->sent < inquiry->questions.count &&
	       send_question(inquiry, &inquiry->questions.items[inquiry->sent]))
		inquiry->sent++;
}

bool inquiry_ask(struct inquiry *inquiry, uint64_t cgroup, uint32_t pid, const char *path)
{
	if (inquiry->questions.count >= MOST_QUESTIONS)
		return false;
	vector_push(&inquiry->questions, (struct open_question){ cgroup, pid, xstrdup(path) });
	send_questions(inquiry);
	return true;
}

/* The answer is about the oldest question, whatever the scout says. */
static void close_question(struct inquiry *inquiry, struct scout_report *report)
{
	struct open_question *oldest = inquiry->questions.items;

	report->cgroup = oldest->cgroup;
	container_set(report->path, oldest->path);
	free(oldest->path);
	memmove(oldest, oldest + 1, --inquiry->questions.count * sizeof(*oldest));
	inquiry->sent -= inquiry->sent > 0;
	inquiry->last_heard = clock_now();
}

static bool give_up(struct inquiry *inquiry, struct scout_report *report)
{
	inquiry->failures += inquiry->failures < MOST_FAILURES;
	dismiss_scout(inquiry);
	if (!inquiry->questions.count)
		return false;
	*report = (struct scout_report){ .is_answer = true };
	close_question(inquiry, report);
	container_guess(report->path, &report->container);
	return true;
}

bool inquiry_poll(struct inquiry *inquiry, struct scout_report *report)
{
	ssize_t size;

	send_questions(inquiry);
	size = recv(inquiry->channel, report, sizeof(*report), MSG_DONTWAIT);
	if (size > (ssize_t)offsetof(struct scout_report, path)) {
		if (report->is_answer && inquiry->sent)
			close_question(inquiry, report);
		return true;
	}
	if (size >= 0 || errno != EAGAIN ||
	    (inquiry->sent && clock_now() - inquiry->last_heard > PATIENCE))
		return give_up(inquiry, report);
	return false;
}

bool inquiry_wait(struct inquiry *inquiry, uint64_t deadline)
{
	if (!inquiry->questions.count || clock_now() >= deadline)
		return false;
	poll(&(struct pollfd){ inquiry->channel, POLLIN, 0 }, 1, 50);
	return true;
}
