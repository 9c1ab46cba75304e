// SPDX-License-Identifier: GPL-2.0-only
#include "remote/agent.h"

#include <errno.h>
#include <nss.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "remote/outbox.h"
#include "remote/relay.h"

#define FIRST_PATIENCE (60 * SECOND)
#define KILLED_STATUS_BASE 128

struct agent {
	struct link link;
	enum job job;
	char *id;
	char *label; /* what the user calls the result */
	struct strings words;
	struct shelf shelf;
	struct outbox outbox;
	struct calls calls;
	struct runner runner;
	struct buffer input; /* for the command */
	struct buffer outcome;
	int last_signal;
};

static void take_input(struct agent *agent, const struct cursor *bytes)
{
	if (!bytes->left)
		cleanup_close(&agent->runner.input);
	else if (agent->runner.input >= 0)
		buffer_append(&agent->input, bytes->position, bytes->left);
}

static void take_request(struct agent *agent, struct cursor *payload)
{
	agent->job = cursor_varint(payload);
	link_set_patience(&agent->link, cursor_varint(payload));
	agent->id = xstrdup(cursor_string(payload));
	agent->label = xstrdup(cursor_string(payload));
	while (payload->left)
		vector_push(&agent->words, xstrdup(cursor_string(payload)));
}

static void listen_to_user(struct agent *agent, struct pollfd *others, size_t other_count)
{
	struct frame frame;

	link_wait(&agent->link, others, other_count);
	while (link_take(&agent->link, &frame)) {
		if (frame.type == FRAME_REQUEST && !agent->id) {
			take_request(agent, &frame.payload);
		} else if (frame.type == FRAME_SIGNAL) {
			agent->last_signal = (int)cursor_varint(&frame.payload);
			runner_signal(&agent->runner, agent->last_signal);
		} else if (frame.type == FRAME_INPUT) {
			take_input(agent, &frame.payload);
		} else if (frame.type == FRAME_COMMAND) {
			calls_add(&agent->calls, &frame.payload);
		} else if (frame.type == FRAME_RECEIPT) {
			outbox_take_receipt(&agent->outbox);
		}
	}
}

/* The runner knows the result by its path here, and the user by its name there. */
static void relabel(const struct agent *agent, struct cursor *texts, struct buffer *out)
{
	const char *path = agent->shelf.result;

	for (const uint8_t *found;
	     path && (found = memmem(texts->position, texts->left, path, strlen(path)));) {
		buffer_append(out, texts->position, found - texts->position);
		buffer_append(out, agent->label, strlen(agent->label));
		cursor_bytes(texts, found - texts->position + strlen(path));
	}
	buffer_append(out, texts->position, texts->left);
}

/* The runner must never wait for the link, or it would lose samples. */
static void pass_on_news(struct agent *agent)
{
	struct frame frame;

	while (link_read(&agent->runner.news))
		;
	while (link_take(&agent->runner.news, &frame)) {
		CLEANUP(buffer_deinit) struct buffer text = {};

		relabel(agent, &frame.payload,
			frame.type == FRAME_OUTCOME ? &agent->outcome : &text);
		if (frame.type == FRAME_MESSAGE ||
		    (frame.type == FRAME_PROGRESS && !link_is_busy(&agent->link)))
			link_send(&agent->link, frame.type, text.items, text.count);
	}
}

/* Returns how many bytes there were. */
static int pass_on_output(struct agent *agent, size_t stream)
{
	uint8_t bytes[LINK_CHUNK_SIZE];
	ssize_t got = read(agent->runner.outputs[stream], bytes, sizeof(bytes));

	if (got <= 0) {
		if (!got)
			cleanup_close(&agent->runner.outputs[stream]);
		return 0;
	}
	/* What the runner said before this was printed comes first. */
	pass_on_news(agent);
	link_send(&agent->link, stream ? FRAME_ERROR_OUTPUT : FRAME_OUTPUT, bytes, got);
	return (int)got;
}

static void pass_on_input(struct agent *agent)
{
	ssize_t put = write(agent->runner.input, agent->input.items, agent->input.count);

	if (put < 0 && errno != EAGAIN)
		cleanup_close(&agent->runner.input);
	buffer_drop(&agent->input, MAX(put, 0));
	if (!agent->input.count)
		link_send(&agent->link, FRAME_HUNGRY, NULL, 0);
}

/* An answer waits for the results that were saved before it, since it may name one. */
static bool send_results_and_answers(struct agent *agent, bool has_ended)
{
	bool has_answers = calls_advance(&agent->calls, agent->shelf.result);
	bool is_sending = outbox_advance(&agent->outbox, has_ended);

	if (has_answers && !is_sending)
		calls_send_answers(&agent->calls, &agent->link);
	return is_sending;
}

static void attend_runner(struct agent *agent)
{
	struct runner *runner = &agent->runner;
	bool has_room = !link_is_busy(&agent->link);
	struct pollfd others[] = {
		{ has_room ? runner->outputs[0] : -1, POLLIN },
		{ has_room ? runner->outputs[1] : -1, POLLIN },
		{ agent->input.count ? runner->input : -1, POLLOUT },
		{ runner->news.in, POLLIN },
		{ calls_fd(&agent->calls), POLLIN },
	};

	listen_to_user(agent, others, ARRAY_SIZE(others));
	for (size_t stream = 0; stream < ARRAY_SIZE(runner->outputs); stream++) {
		if (others[stream].revents)
			pass_on_output(agent, stream);
	}
	if (others[2].revents)
		pass_on_input(agent);
	pass_on_news(agent);
	if (agent->job == JOB_COLLECT)
		send_results_and_answers(agent, false);
}

/* What the command left running may print for ever, so only what is there now is taken. */
static void pass_on_last_words(struct agent *agent)
{
	for (size_t stream = 0; stream < ARRAY_SIZE(agent->runner.outputs); stream++) {
		int left = 0, got;

		ioctl(agent->runner.outputs[stream], FIONREAD, &left);
		while (left > 0 && (got = pass_on_output(agent, stream)))
			left -= got;
	}
	pass_on_news(agent);
}

static struct error *explain_death(struct agent *agent)
{
	int signal = WIFSIGNALED(agent->runner.status) ? WTERMSIG(agent->runner.status) : 0;

	if (signal && signal == agent->last_signal) {
		runner_describe_outcome(&agent->outcome, NULL, KILLED_STATUS_BASE + signal);
		return NULL;
	}
	return error_remedy(error_new("runsa on the target ended early: %s",
				      signal ? strsignal(signal) : "it gave no reason"),
			    "see whether it ran out of memory there, and try again");
}

static struct error *start_runner(struct agent *agent, runner_function *function)
{
	VECTOR(char *) words = {};
	struct error *error;
	bool has_hung_up = false;

	if (agent->shelf.result) {
		vector_push(&words, (char *)"-r");
		vector_push(&words, agent->shelf.result);
	}
	vector_for_each(word, &agent->words)
		vector_push(&words, *word);
	vector_push(&words, NULL);
	error = runner_init(&agent->runner, function, words.items);
	vector_deinit(&words);
	link_send(&agent->link, FRAME_HUNGRY, NULL, 0);
	while (!runner_has_ended(&agent->runner)) {
		attend_runner(agent);
		if (has_hung_up || !(agent->link.failure || agent->outbox.is_closed))
			continue;
		runner_signal(&agent->runner, SIGHUP);
		has_hung_up = true;
	}
	pass_on_last_words(agent);
	runner_deinit(&agent->runner);
	return error ?: agent->outcome.count ? NULL : explain_death(agent);
}

static struct error *send_last_results(struct agent *agent)
{
	while (send_results_and_answers(agent, true))
		listen_to_user(agent, NULL, 0);
	shelf_remove_if_empty(&agent->shelf);
	return steal(agent->outbox.error);
}

/* After a link fell silent, the collection's own agent may take a while to notice. */
static bool claim_shelf(struct agent *agent)
{
	static const char waiting[] = "Waiting for the collection to end.";

	if (!shelf_claim(&agent->shelf))
		link_send(&agent->link, FRAME_MESSAGE, waiting, sizeof(waiting));
	while (!shelf_claim(&agent->shelf)) {
		if (agent->link.failure || agent->last_signal)
			return false;
		listen_to_user(agent, NULL, 0);
	}
	return true;
}

static struct error *serve(struct agent *agent, const char *home, runner_function *function)
{
	struct error *error;

	if (agent->job == JOB_PLAIN)
		return start_runner(agent, function);
	error = shelf_init(&agent->shelf, home, agent->id, agent->job == JOB_COLLECT);
	if (error)
		return error;
	agent->outbox = (struct outbox){ &agent->shelf, &agent->link };
	if (!claim_shelf(agent))
		return error_remedy(error_new("the collection %s has not ended yet", agent->id),
				    "fetch it later");
	if (agent->job == JOB_COLLECT)
		error = start_runner(agent, function);
	return error_first(error, send_last_results(agent));
}

static void conclude(struct agent *agent, const struct error *error)
{
	if (error || !agent->outcome.count)
		runner_describe_outcome(&agent->outcome, error, EXIT_SUCCESS);
	link_send(&agent->link, FRAME_OUTCOME, agent->outcome.items, agent->outcome.count);
	while (agent->link.queued.count && !agent->link.failure)
		listen_to_user(agent, NULL, 0);
}

static struct error *refuse_use(void)
{
	return error_remedy(error_usage("-" AGENT_OPTION " was sent no request"),
			    "use -target-system, which starts it");
}

struct error *agent_run(const char *home, runner_function *function)
{
	struct agent agent = { .shelf.fd = -1, .runner.input = -1 };
	struct error *error = NULL;

	if (isatty(STDIN_FILENO))
		return refuse_use();
	/* The target's modules for looking up users were built for another C library. */
	__nss_configure_lookup("passwd", "files");
	prctl(PR_SET_NAME, "runsa-agent");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	link_init(&agent.link, STDIN_FILENO, STDOUT_FILENO);
	link_set_patience(&agent.link, FIRST_PATIENCE);
	while (!agent.id && !agent.link.failure)
		listen_to_user(&agent, NULL, 0);
	if (agent.id && is_collection_id(agent.id)) {
		error = serve(&agent, home, function);
		conclude(&agent, error);
		error_destroy(steal(error));
	} else {
		error = refuse_use();
	}
	outbox_deinit(&agent.outbox);
	calls_deinit(&agent.calls);
	shelf_deinit(&agent.shelf);
	link_deinit(&agent.link);
	buffer_deinit(&agent.input);
	buffer_deinit(&agent.outcome);
	strings_deinit(&agent.words);
	free(agent.id);
	free(agent.label);
	return error;
}
