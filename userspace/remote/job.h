/* SPDX-License-Identifier: GPL-2.0-only */
/* Having runsa on a target do one job, over one login, and bringing back its results. */
#ifndef REMOTE_JOB_H
#define REMOTE_JOB_H

#include "remote/connection.h"
#include "result/directory.h"

struct errand {
	const struct address *address;
	const char *install_directory; /* or NULL */
	uint64_t patience; /* with a silent link, at both ends */
	enum job job;
	char id[COLLECTION_ID_LENGTH + 1];
	const char *label; /* the name of the result here, or "" */
	const struct strings *words; /* the options, without a result, and the command */
	bool sends_input;
	size_t max_spikes; /* how many of a trigger's results are kept */
	const struct result_directory *result; /* new and empty, for a job that brings one */
};

struct errand_outcome {
	int status; /* to exit with */
	bool has_arrived; /* the result is whole; if not, it is still empty */
	bool is_left_behind; /* the target may have a result to fetch */
};

/* Picks a new id. */
void errand_make_id(char id[COLLECTION_ID_LENGTH + 1]);

/* @connection is initialised and not open. An error of the target's says so. */
MUST_CHECK struct error *errand_run(const struct errand *errand, struct connection *connection,
				    struct errand_outcome *outcome);

#endif
