// SPDX-License-Identifier: GPL-2.0-only
#include "container/resolver.h"

#include "container/state.h"

#define TIMEOUT (5 * SECOND)
#define MOST_QUESTIONS 16384
#define MOST_FAILURES 32 /* each may leave a process that cannot be killed */

void resolver_deinit(struct resolver *resolver)
{
	worker_deinit(&resolver->worker, WORKER_GRACE);
	vector_deinit_each(question, &resolver->questions, free(question->path));
}

static void serve(int channel, const void *context)
{
	const struct resolver *resolver = context;

	resolver_serve(channel, resolver->tree, resolver->state_root);
}

static bool send_question(struct resolver *resolver, const struct open_question *question)
{
	struct resolver_question message = { .cgroup = question->cgroup, .pid = question->pid };

	container_set(message.path, question->path);
	return worker_send(&resolver->worker, &message,
			   offsetof(struct resolver_question, path) + strlen(message.path) + 1, -1);
}

static void send_questions(struct resolver *resolver)
{
	bool was_idle = !resolver->sent;

	if (resolver->failures < MOST_FAILURES)
		worker_start(&resolver->worker,
			     &(struct worker_spec){ "runsa-resolver", serve, resolver });
	while (resolver->sent < resolver->questions.count &&
	       send_question(resolver, &resolver->questions.items[resolver->sent]))
		resolver->sent++;
	if (was_idle && resolver->sent)
		worker_expect(&resolver->worker, TIMEOUT);
}

bool resolver_ask(struct resolver *resolver, uint64_t cgroup, uint32_t pid, const char *path)
{
	if (resolver->questions.count >= MOST_QUESTIONS)
		return false;
	vector_push(&resolver->questions, (struct open_question){ cgroup, pid, xstrdup(path) });
	send_questions(resolver);
	return true;
}

/* The answer is about the oldest question, whatever the worker says. */
static void close_question(struct resolver *resolver, struct resolver_report *report)
{
	struct open_question *oldest = resolver->questions.items;

	report->cgroup = oldest->cgroup;
	container_set(report->path, oldest->path);
	free(oldest->path);
	vector_remove(&resolver->questions, 0);
	resolver->sent -= resolver->sent > 0;
	worker_expect(&resolver->worker, resolver->sent ? TIMEOUT : 0);
}

static bool give_up(struct resolver *resolver, struct resolver_report *report)
{
	resolver->failures += resolver->failures < MOST_FAILURES;
	worker_stop(&resolver->worker);
	resolver->sent = 0;
	if (!resolver->questions.count)
		return false;
	*report = (struct resolver_report){ .is_answer = true };
	close_question(resolver, report);
	container_guess(report->path, &report->container);
	return true;
}

bool resolver_poll(struct resolver *resolver, struct resolver_report *report)
{
	ssize_t size;

	send_questions(resolver);
	size = worker_receive(&resolver->worker, report, sizeof(*report), NULL);
	if (size > (ssize_t)offsetof(struct resolver_report, path)) {
		if (report->is_answer && resolver->sent)
			close_question(resolver, report);
		return true;
	}
	return size != WORKER_PENDING && give_up(resolver, report);
}

bool resolver_wait(struct resolver *resolver, uint64_t deadline)
{
	if (!resolver->questions.count || clock_now() >= deadline)
		return false;
	worker_wait(&resolver->worker, 50 * MILLISECOND);
	return true;
}
