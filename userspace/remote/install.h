/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Installs and starts the agent on a remote host that may have no more than a POSIX shell and
 * busybox. The shell is sent one script, asks for each file that it lacks, and then executes the
 * agent. Its answers are lines that start with a random mark, so that the output of a login script
 * cannot be mistaken for one.
 */
#ifndef REMOTE_INSTALL_H
#define REMOTE_INSTALL_H

#include "remote/bundle.h"
#include "remote/ssh.h"

struct install {
	struct ssh *ssh;
	const struct bundle *bundle;
	char *mark;
	size_t noise; /* bytes that were no answer */
	size_t next_file; /* the first that may still be asked for */
	bool has_shell;
	bool is_uploading;
	bool is_done; /* all that follows on the link is frames */
};

/* Queues the script. A NULL @directory is the default, and @nonce is unguessable hex digits. */
void install_init(struct install *install, struct ssh *ssh, const struct bundle *bundle,
		  const char *directory, const char *nonce);
void install_deinit(struct install *install);

/* Acts on what has come on the link. */
MUST_CHECK struct error *install_advance(struct install *install);

#endif
