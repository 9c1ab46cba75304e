/* SPDX-License-Identifier: GPL-2.0-only */
/* Maps each path that the server has to the code that answers it. The manual lists them. */
#ifndef SERVE_ROUTES_H
#define SERVE_ROUTES_H

#include "serve/job.h"
#include "serve/server.h"

/* Set the settings and the jobs' base, and zero the rest. */
struct serve_routes {
	const struct serve_settings *settings;
	struct serve_jobs jobs;
	struct evkeyvalq query; /* of the request being answered, and so in a worker of its own */
	struct serve_job *collection; /* the one that the first page started, or NULL */
	char *result; /* its name, once it has started */
	char *problem; /* why the last one failed after that, or NULL */
	VECTOR(struct evhttp_request *) stoppers; /* answered when it has ended */
};

void serve_routes_answer(struct evhttp_request *request, void *routes);

/* Ends all jobs. */
void serve_routes_deinit(struct serve_routes *routes);

#endif
