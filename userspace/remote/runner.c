// SPDX-License-Identifier: GPL-2.0-only
#include "remote/runner.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "remote/pipes.h"

#define MESSAGE_PIPE (STDERR_FILENO + 1)

static struct link to_agent;

static void send_now(enum frame_type type, const void *bytes, size_t size)
{
	link_send(&to_agent, type, bytes, size);
	link_flush(&to_agent);
}

void runner_send_message(bool is_progress, const char *text)
{
	send_now(is_progress ? FRAME_PROGRESS : FRAME_MESSAGE, text, strlen(text) + 1);
}

void runner_encode_outcome(struct buffer *payload, const struct error *error, int status)
{
	payload->count = 0;
	buffer_varint(payload, status);
	error_encode(payload, error);
}

static void restore_signals(void)
{
	static const int heard[] = { SIGINT, SIGQUIT, SIGHUP, SIGTERM, SIGPIPE };
	sigset_t none;

	for (size_t i = 0; i < ARRAY_SIZE(heard); i++)
		signal(heard[i], SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void work(int messages, runner_function *function, char *const *words)
{
	struct buffer outcome = {};
	int status = EXIT_SUCCESS;
	struct error *error;

	setpgid(0, 0);
	prctl(PR_SET_NAME, "runsa");
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	link_init(&to_agent, -1, messages);
	restore_signals();
	error = function(words, &status);
	fflush(NULL);
	runner_encode_outcome(&outcome, error, status);
	send_now(FRAME_OUTCOME, outcome.items, outcome.count);
	_exit(EXIT_SUCCESS);
}

struct error *runner_init(struct runner *runner, runner_function *function, char *const *words)
{
	int ends[MESSAGE_PIPE + 1];
	pid_t pid = pipes_fork(ends, ARRAY_SIZE(ends));
	int code = errno;

	if (!pid)
		work(ends[MESSAGE_PIPE], function, words);
	*runner = (struct runner){ .pid = MAX(pid, 0),
				   .input = ends[STDIN_FILENO],
				   .outputs = { ends[STDOUT_FILENO], ends[STDERR_FILENO] } };
	link_init(&runner->messages, ends[MESSAGE_PIPE], -1);
	if (pid < 0)
		return error_errno(code, "cannot start a process on the remote host");
	setpgid(pid, pid);
	return NULL;
}

void runner_deinit(struct runner *runner)
{
	link_deinit(&runner->messages);
	cleanup_close(&runner->input);
	cleanup_close(&runner->outputs[0]);
	cleanup_close(&runner->outputs[1]);
}

void runner_signal(const struct runner *runner, int signal)
{
	if (runner->pid)
		kill(signal == SIGTERM || signal == SIGHUP ? runner->pid : -runner->pid, signal);
}

bool runner_has_ended(struct runner *runner)
{
	if (runner->pid && waitpid(runner->pid, &runner->status, WNOHANG))
		runner->pid = 0;
	return !runner->pid;
}
