/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The user's side of one job on a remote host: it logs in once, sends the request, and receives the
 * results and the outcome.
 */
#ifndef REMOTE_JOB_H
#define REMOTE_JOB_H

#include "remote/connection.h"
#include "result/directory.h"

struct remote_job {
	const struct address *address;
	const char *install_directory; /* or NULL */
	uint64_t timeout; /* after which either end gives up on a silent link */
	enum job_kind kind;
	char id[COLLECTION_ID_LENGTH + 1];
	const char *label; /* the name of the result here, or "" */
	const struct strings *words; /* the options, without a result, and the command */
	bool sends_input;
	size_t max_spikes; /* how many of a trigger's results are kept */
	const struct result_directory *result; /* new and empty, for a job that brings one */
};

struct remote_outcome {
	int status; /* to exit with */
	bool has_arrived; /* the result is whole; if not, it is still empty */
	bool is_left_behind; /* the remote host may have a result to fetch */
};

/* Picks a new id. */
void remote_job_make_id(char id[COLLECTION_ID_LENGTH + 1]);

/* Runs @job over @connection, which is initialised and not open. Remote errors name their host. */
MUST_CHECK struct error *remote_job_run(const struct remote_job *job, struct connection *connection,
					struct remote_outcome *outcome);

#endif
