/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The protocol of -target-system. The user's runsa logs in to a remote host with ssh, installs a
 * copy of itself there (install.h) and starts that as its agent (agent.h). The two then exchange
 * the frames below over ssh's standard input and output (link.h). Both are the same program, so
 * there are no versions. In a payload, numbers are LEB128 and texts end in a NUL.
 */
#ifndef REMOTE_PROTOCOL_H
#define REMOTE_PROTOCOL_H

#include <stdbool.h>
#include <string.h>

#define AGENT_OPTION "target-agent"

/*
 * A collection is known on the remote host by an id of hexadecimal digits, which the user's side
 * picks.
 */
#define COLLECTION_ID_LENGTH 16

enum job_kind {
	JOB_COLLECT, /* run the words with the collection's result, and send that */
	JOB_PLAIN, /* run the words */
	JOB_FETCH, /* send the result of an earlier collection */
};

enum frame_type {
	FRAME_PING,

	/* To the agent */
	FRAME_REQUEST, /* kind of job, timeout, id, local name of the result, then the words */
	FRAME_SIGNAL, /* its number */
	FRAME_INPUT, /* the command's input, or none at its end; one for each FRAME_WANT_INPUT */
	FRAME_COMMAND, /* a request, as in control/control.h */
	FRAME_RECEIPT, /* the result is on the user's disk */

	/* From the agent */
	FRAME_MESSAGE, /* a text */
	FRAME_PROGRESS, /* a text, which is empty to clear the line */
	FRAME_OUTPUT, /* bytes */
	FRAME_ERROR_OUTPUT, /* bytes */
	FRAME_WANT_INPUT,
	FRAME_ANSWER, /* the command, then the collection's JSON */
	FRAME_RESULT, /* what is added to the collection's name, count of files, their total size */
	FRAME_FILE, /* path in the result, size */
	FRAME_DATA, /* bytes of that file */
	FRAME_OUTCOME, /* exit status, then error_encode(); the last frame */
};

static inline bool is_collection_id(const char *text)
{
	return strlen(text) == COLLECTION_ID_LENGTH && !text[strspn(text, "0123456789abcdef")];
}

#endif
