/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs the user's own ssh, with a shell on the remote host, and explains its failures. ssh shares
 * the terminal for its prompts, but ignores the signals that stop a collection.
 */
#ifndef REMOTE_SSH_H
#define REMOTE_SSH_H

#include "base/error.h"
#include "remote/address.h"
#include "remote/link.h"

struct ssh {
	const struct address *address;
	pid_t pid;
	int status; /* from waitpid(), once it has ended */
	struct link link; /* to the shell's standard input and output */
	int remarks; /* the standard error of ssh and of the shell */
	struct buffer unread; /* of those */
	struct strings last_lines; /* that either wrote */
	bool saw_carriage_return;
};

/* It is to be deinitialised after an error too. */
MUST_CHECK struct error *ssh_init(struct ssh *ssh, const struct address *address);
void ssh_deinit(struct ssh *ssh);

/* The next line that has come on the standard error, or NULL. It is valid until the next call. */
const char *ssh_next_remark(struct ssh *ssh);

/* Keeps a line of output for ssh_explain(). */
void ssh_remember(struct ssh *ssh, const char *line);

/* The last line that was remembered or remarked, or words that say there was none. */
const char *ssh_last_line(const struct ssh *ssh);

/* Closes the link, and waits for ssh to end: for a few seconds if @gently, and then by force. */
void ssh_end(struct ssh *ssh, bool gently);

/* Why an ssh that has ended, and whose remarks have been read, never got as far as a shell. */
ERROR_MAKER struct error *ssh_explain(const struct ssh *ssh);

ERROR_MAKER struct error *ssh_refuse_system(const struct ssh *ssh, const char *system);

#endif
