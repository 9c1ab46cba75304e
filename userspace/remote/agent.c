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

#define FIRST_TIMEOUT (60 * SECOND)
#define KILLED_STATUS_BASE 128

struct agent {
	struct link link;
	enum job_kind kind;
	char *id;
	char *label; /* what the user calls the result */
	struct strings words;
	struct spool spool;
	struct outbox outbox;
	struct relay relay;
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
	agent->kind = cursor_varint(payload);
	link_set_timeout(&agent->link, cursor_varint(payload));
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
			relay_add(&agent->relay, &frame.payload);
		} else if (frame.type == FRAME_RECEIPT) {
			outbox_take_receipt(&agent->outbox);
		}
	}
}

/* Replaces the result's path on this host by the name that the user knows it by. */
static void relabel(const struct agent *agent, struct cursor *texts, struct buffer *out)
{
	const char *path = agent->spool.result;

	for (const uint8_t *found;
	     path && (found = memmem(texts->position, texts->left, path, strlen(path)));) {
		buffer_append(out, texts->position, found - texts->position);
		buffer_append_text(out, agent->label);
		cursor_bytes(texts, found - texts->position + strlen(path));
	}
	buffer_append(out, texts->position, texts->left);
}

/* The runner must never wait for the link, or it would lose samples. */
static void pass_on_messages(struct agent *agent)
{
	struct frame frame;

	while (link_read(&agent->runner.messages))
		;
	while (link_take(&agent->runner.messages, &frame)) {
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
	pass_on_messages(agent);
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
		link_send(&agent->link, FRAME_WANT_INPUT, NULL, 0);
}

/* An answer waits for the results that were saved before it, since it may name one. */
static bool send_results_and_answers(struct agent *agent, bool has_ended)
{
	bool has_answers = relay_advance(&agent->relay, agent->spool.result);
	bool is_sending = outbox_advance(&agent->outbox, has_ended);

	if (has_answers && !is_sending)
		relay_send_answers(&agent->relay, &agent->link);
	return is_sending;
}

static void serve_runner(struct agent *agent)
{
	struct runner *runner = &agent->runner;
	bool has_room = !link_is_busy(&agent->link);
	struct pollfd others[] = {
		{ has_room ? runner->outputs[0] : -1, POLLIN },
		{ has_room ? runner->outputs[1] : -1, POLLIN },
		{ agent->input.count ? runner->input : -1, POLLOUT },
		{ runner->messages.in, POLLIN },
		{ relay_fd(&agent->relay), POLLIN },
	};

	listen_to_user(agent, others, ARRAY_SIZE(others));
	for (size_t stream = 0; stream < ARRAY_SIZE(runner->outputs); stream++) {
		if (others[stream].revents)
			pass_on_output(agent, stream);
	}
	if (others[2].revents)
		pass_on_input(agent);
	pass_on_messages(agent);
	if (agent->kind == JOB_COLLECT)
		send_results_and_answers(agent, false);
}

/* What the command left running may print for ever, so only what is there now is taken. */
static void pass_on_last_output(struct agent *agent)
{
	for (size_t stream = 0; stream < ARRAY_SIZE(agent->runner.outputs); stream++) {
		int left = 0, got;

		ioctl(agent->runner.outputs[stream], FIONREAD, &left);
		while (left > 0 && (got = pass_on_output(agent, stream)))
			left -= got;
	}
	pass_on_messages(agent);
}

static struct error *explain_death(struct agent *agent)
{
	int signal = WIFSIGNALED(agent->runner.status) ? WTERMSIG(agent->runner.status) : 0;

	if (signal && signal == agent->last_signal) {
		runner_encode_outcome(&agent->outcome, NULL, KILLED_STATUS_BASE + signal);
		return NULL;
	}
	return error_remedy(error_new("runsa on the remote host ended early: %s",
				      signal ? strsignal(signal) : "it gave no reason"),
			    "see whether it ran out of memory there, and try again");
}

static struct error *supervise_runner(struct agent *agent, runner_function *function)
{
	AUTO_FREE VECTOR(char *) words = {};
	struct error *error;
	bool has_hung_up = false;

	if (agent->spool.result) {
		vector_push(&words, (char *)"-r");
		vector_push(&words, agent->spool.result);
	}
	vector_for_each(word, &agent->words)
		vector_push(&words, *word);
	vector_push(&words, NULL);
	error = runner_init(&agent->runner, function, words.items);
	link_send(&agent->link, FRAME_WANT_INPUT, NULL, 0);
	while (!runner_has_ended(&agent->runner)) {
		serve_runner(agent);
		if (has_hung_up || !(agent->link.failure || agent->outbox.error))
			continue;
		runner_signal(&agent->runner, SIGHUP);
		has_hung_up = true;
	}
	pass_on_last_output(agent);
	runner_deinit(&agent->runner);
	return error ?: agent->outcome.count ? NULL : explain_death(agent);
}

static struct error *send_last_results(struct agent *agent)
{
	while (send_results_and_answers(agent, true))
		listen_to_user(agent, NULL, 0);
	spool_remove_if_empty(&agent->spool);
	return steal(agent->outbox.error);
}

/* After a link fell silent, the collection's own agent may take a while to notice. */
static bool claim_spool(struct agent *agent)
{
	static const char waiting[] = "Waiting for the collection to end.";

	if (!spool_claim(&agent->spool))
		link_send(&agent->link, FRAME_MESSAGE, waiting, sizeof(waiting));
	while (!spool_claim(&agent->spool)) {
		if (agent->link.failure || agent->last_signal)
			return false;
		listen_to_user(agent, NULL, 0);
	}
	return true;
}

static struct error *serve(struct agent *agent, const char *home, runner_function *function)
{
	struct error *error;

	if (agent->kind == JOB_PLAIN)
		return supervise_runner(agent, function);
	error = spool_init(&agent->spool, home, agent->id, agent->kind == JOB_COLLECT);
	if (error)
		return error;
	agent->outbox = (struct outbox){ &agent->spool, &agent->link, .fd = -1 };
	if (!claim_spool(agent))
		return error_remedy(error_new("the collection %s has not ended yet", agent->id),
				    "fetch it later");
	if (agent->kind == JOB_COLLECT)
		error = supervise_runner(agent, function);
	return error_first(error, send_last_results(agent));
}

static void conclude(struct agent *agent, struct error *error)
{
	if (error || !agent->outcome.count)
		runner_encode_outcome(&agent->outcome, error, EXIT_SUCCESS);
	error_destroy(error);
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
	struct agent agent = { .spool.fd = -1, .outbox.fd = -1, .runner.input = -1 };
	bool has_request;

	if (isatty(STDIN_FILENO))
		return refuse_use();
	/* The remote host's modules for looking up users were built for another C library. */
	__nss_configure_lookup("passwd", "files");
	prctl(PR_SET_NAME, "runsa-agent");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	link_init(&agent.link, STDIN_FILENO, STDOUT_FILENO);
	link_set_timeout(&agent.link, FIRST_TIMEOUT);
	while (!agent.id && !agent.link.failure)
		listen_to_user(&agent, NULL, 0);
	has_request = agent.id && is_collection_id(agent.id);
	if (has_request)
		conclude(&agent, serve(&agent, home, function));
	outbox_deinit(&agent.outbox);
	relay_deinit(&agent.relay);
	spool_deinit(&agent.spool);
	link_deinit(&agent.link);
	buffer_deinit(&agent.input);
	buffer_deinit(&agent.outcome);
	strings_deinit(&agent.words);
	free(agent.id);
	free(agent.label);
	return has_request ? NULL : refuse_use();
}
