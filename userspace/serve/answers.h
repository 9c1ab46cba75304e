/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The replies that take long to make: reading a result, or collecting one, as a request's @query
 * asks. These functions run in the worker of a job (job.h).
 */
#ifndef SERVE_ANSWERS_H
#define SERVE_ANSWERS_H

#include "serve/reply.h"
#include "serve/server.h"

/* The viewer, with one result or a comparison of two. */
MUST_CHECK struct error *serve_answer_view(const struct serve_settings *settings,
					   const struct evkeyvalq *query, FILE *out);

/* Collects into the folder. */
MUST_CHECK struct error *serve_answer_start(const struct serve_settings *settings,
					    const struct evkeyvalq *query,
					    void (*started)(const char *result));

/* Collects for some seconds, writes that as pprof, and keeps nothing. */
MUST_CHECK struct error *serve_answer_scrape(const struct serve_settings *settings,
					     const struct evkeyvalq *query, FILE *out);

#endif
