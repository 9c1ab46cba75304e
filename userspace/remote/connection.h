/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The user's end of the link to an agent, with the user's signals and standard streams. Until the
 * agent runs, a signal ends the attempt. After that it is passed on, and only SIGQUIT after an
 * earlier signal gives up the link.
 */
#ifndef REMOTE_CONNECTION_H
#define REMOTE_CONNECTION_H

#include "base/signals.h"
#include "control/control.h"
#include "remote/ssh.h"

/* The texts are untrusted. */
struct remote_observer {
	/* For warnings, and for what runsa says on the remote host, where it heeds -quiet itself. */
	PRINTF_LIKE(1) void (*message)(const char *format, ...);
	/* For what ssh and the login print, and for notes of this side. */
	PRINTF_LIKE(1) void (*remark)(const char *format, ...);
	void (*progress)(const char *text); /* empty to clear the line */
};

struct connection {
	const struct remote_observer *observer;
	struct signals signals;
	struct ssh ssh;
	struct control *control; /* where commands for the collection come, or NULL */
	bool has_agent;
	int signal_count;
	bool sends_input; /* until the standard input ends */
	bool agent_wants_input;
	struct buffer unshown[2]; /* of the standard output and error */
};

/* Blocks the signals. It is to be deinitialised after an error too. */
MUST_CHECK struct error *connection_init(struct connection *connection,
					 const struct remote_observer *observer);
void connection_deinit(struct connection *connection);

/* Logs in, installs runsa if need be, and starts the agent. A NULL @directory is the default. */
MUST_CHECK struct error *connection_open(struct connection *connection,
					 const struct address *address, const char *directory,
					 const char *nonce);

/*
 * Waits for the agent's next frame that is not about the streams. False once the link has failed.
 */
bool connection_next(struct connection *connection, struct frame *frame);

#endif
