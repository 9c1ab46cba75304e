// SPDX-License-Identifier: GPL-2.0-only
#include "remote/connection.h"

#include <errno.h>
#include <limits.h>

#include "remote/install.h"
#include "remote/lines.h"
#include "remote/proxy.h"

#define REMARKS_AT_ONCE 256

struct error *connection_init(struct connection *connection, const struct remote_observer *observer)
{
	*connection = (struct connection){
		.observer = observer,
		.ssh = { .link = { -1, -1 }, .remarks = -1 },
	};
	return signals_init(&connection->signals);
}

static void pass_on_remarks(struct connection *connection)
{
	const char *line;

	for (int i = 0; i < REMARKS_AT_ONCE && (line = ssh_next_remark(&connection->ssh)); i++)
		if (*line)
			connection->observer->remark("ssh: %s", line);
}

static void send_signal(struct connection *connection, uint8_t signal)
{
	link_send(&connection->ssh.link, FRAME_SIGNAL, &signal, sizeof(signal));
}

static void take_signal(struct connection *connection)
{
	int signal = signals_take(&connection->signals);

	if (!signal)
		return;
	connection->signal_count++;
	if (!connection->has_agent || (signal == SIGQUIT && connection->signal_count > 1))
		connection->ssh.link.failure = "was given up";
	else if (connection->signal_count == 2)
		connection->observer->remark(
			"Waiting for the remote host. Ctrl-\\ gives up, and leaves the result there.");
	send_signal(connection, signal);
}

/* Reading the terminal from the background would stop this process, and with it the pings. */
static bool may_read_input(const struct connection *connection)
{
	pid_t foreground;

	if (!connection->sends_input || !connection->agent_wants_input)
		return false;
	foreground = tcgetpgrp(STDIN_FILENO);
	return foreground < 0 || foreground == getpgrp();
}

static void send_input(struct connection *connection)
{
	uint8_t bytes[LINK_CHUNK_SIZE];
	ssize_t got = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (got < 0 && errno == EAGAIN)
		return;
	link_send(&connection->ssh.link, FRAME_INPUT, bytes, MAX(got, 0));
	connection->agent_wants_input = false;
	connection->sends_input = got > 0;
}

/* Waits for anything to happen. Returns whether @stream, which may be -1, has room. */
static bool poll_once(struct connection *connection, int stream)
{
	struct pollfd others[] = {
		{ stream, POLLOUT },
		{ connection->signals.fd, POLLIN },
		{ connection->ssh.remarks, POLLIN },
		{ may_read_input(connection) ? STDIN_FILENO : -1, POLLIN },
		{ connection->control ? connection->control->fd : -1, POLLIN },
	};

	link_wait(&connection->ssh.link, others, ARRAY_SIZE(others));
	if (others[1].revents)
		take_signal(connection);
	if (others[2].revents || connection->ssh.unread.count)
		pass_on_remarks(connection);
	if (others[3].revents && may_read_input(connection))
		send_input(connection);
	if (others[4].revents)
		proxy_forward(connection->control, &connection->ssh.link, connection->ssh.address);
	return others[0].revents;
}

/* A reader that takes its time, such as a pager, must not hold up the pings or Ctrl-C. */
static void write_when_ready(struct connection *connection, int stream, const struct buffer *bytes)
{
	for (size_t done = 0; done < bytes->count;) {
		ssize_t put;

		if (!poll_once(connection, stream)) {
			if (connection->ssh.link.failure && connection->signal_count)
				return;
			continue;
		}
		put = write(stream, bytes->items + done, MIN(bytes->count - done, PIPE_BUF));
		if (put < 0 && errno == EPIPE)
			send_signal(connection, SIGPIPE);
		if (put < 0 && errno != EAGAIN)
			return;
		done += MAX(put, 0);
	}
}

/* Output that goes to a file or a pipe is data, and stays as it is. */
static void show(struct connection *connection, int stream, const struct cursor *bytes)
{
	struct buffer *unshown = &connection->unshown[stream == STDERR_FILENO];
	CLEANUP(buffer_deinit) struct buffer text = {};

	if (stream == STDOUT_FILENO && !isatty(stream)) {
		buffer_append(&text, bytes->position, bytes->left);
	} else {
		buffer_append(unshown, bytes->position, bytes->left);
		lines_make_printable(unshown, !bytes->left, &text);
	}
	write_when_ready(connection, stream, &text);
}

void connection_deinit(struct connection *connection)
{
	show(connection, STDOUT_FILENO, &(struct cursor){});
	show(connection, STDERR_FILENO, &(struct cursor){});
	buffer_deinit(&connection->unshown[0]);
	buffer_deinit(&connection->unshown[1]);
	ssh_deinit(&connection->ssh);
	signals_deinit(&connection->signals);
}

static struct error *explain_failure(const struct ssh *ssh, const struct install *install)
{
	if (!install->has_shell)
		return ssh_explain(ssh);
	return error_remedy(
		error_new("the link to %s was closed while runsa was being installed: %s",
			  ssh->address->host, ssh_last_line(ssh)),
		"try again");
}

struct error *connection_open(struct connection *connection, const struct address *address,
			      const char *directory, const char *nonce)
{
	CLEANUP(bundle_deinit) struct bundle bundle;
	CLEANUP(install_deinit) struct install install = {};
	struct error *error = bundle_init(&bundle) ?: ssh_init(&connection->ssh, address);

	if (error)
		return error;
	install_init(&install, &connection->ssh, &bundle, directory, nonce);
	while (!error && !install.is_done && !connection->ssh.link.failure) {
		bool was_uploading = install.is_uploading;

		poll_once(connection, -1);
		error = install_advance(&install);
		if (install.is_uploading && !was_uploading)
			connection->observer->remark("Installing runsa on the remote host.");
	}
	connection->has_agent = !error && !connection->ssh.link.failure;
	if (connection->has_agent)
		return NULL;
	if (!error && connection->signal_count)
		return error_remedy(error_new("interrupted before anything ran on %s",
					      address->host),
				    "run the command again");
	ssh_end(&connection->ssh, true);
	pass_on_remarks(connection);
	return error ?: explain_failure(&connection->ssh, &install);
}

static bool take_stream_frame(struct connection *connection, struct frame *frame)
{
	if (frame->type == FRAME_MESSAGE)
		connection->observer->message("%s", cursor_string(&frame->payload));
	else if (frame->type == FRAME_PROGRESS)
		connection->observer->progress(cursor_string(&frame->payload));
	else if (frame->type == FRAME_OUTPUT)
		show(connection, STDOUT_FILENO, &frame->payload);
	else if (frame->type == FRAME_ERROR_OUTPUT)
		show(connection, STDERR_FILENO, &frame->payload);
	else if (frame->type == FRAME_WANT_INPUT)
		connection->agent_wants_input = true;
	else
		return false;
	return true;
}

bool connection_next(struct connection *connection, struct frame *frame)
{
	for (;; poll_once(connection, -1)) {
		while (link_take(&connection->ssh.link, frame)) {
			if (!take_stream_frame(connection, frame))
				return true;
		}
		if (connection->ssh.link.failure) {
			pass_on_remarks(connection);
			return false;
		}
	}
}
