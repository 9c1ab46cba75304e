/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A job answers one HTTP request in a worker process, so that it can neither hold up the server nor
 * crash it. What the worker writes becomes the body of the reply. A job whose client has gone is
 * stopped.
 */
#ifndef SERVE_JOB_H
#define SERVE_JOB_H

#include "base/vector.h"
#include "serve/reply.h"

#define SERVE_MAX_JOBS 16

struct serve_job;

struct serve_work {
	struct error *(*run)(void *context, FILE *out); /* in the worker */
	void *context;
	const char *type; /* of the answer */
	int stop_signal;
	/* These two may be NULL. The error is one that no client was told of, or NULL. */
	void (*announced)(void *context, const char *text);
	void (*ended)(void *context, const struct error *error);
};

/* Set the base, and zero the rest. */
struct serve_jobs {
	struct event_base *base;
	VECTOR(struct serve_job *) running;
};

/* Returns the job, which lasts until it has ended; or answers with an error, and returns NULL. */
struct serve_job *serve_job_start(struct serve_jobs *jobs, struct evhttp_request *request,
				  const struct serve_work *work);

/* In the worker: answers the request with @text now. The job then goes on without a client. */
void serve_job_announce(const char *text);

void serve_job_stop(const struct serve_job *job);

/* Stops all, and waits for them. */
void serve_jobs_deinit(struct serve_jobs *jobs);

#endif
