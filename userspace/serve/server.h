/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The viewer over HTTP, for the results in the current directory. The server itself only checks
 * requests and passes on answers: whatever reads a result, or collects one, is a process of its
 * own.
 */
#ifndef SERVE_SERVER_H
#define SERVE_SERVER_H

#include "base/error.h"
#include "base/vector.h"

/* A collection that was asked for. Its words are options, each "-NAME=VALUE" or a flag. */
struct serve_collection {
	struct strings words;
	const char *result; /* NULL for the next default name */
	void (*started)(const char *result); /* or NULL */
};

struct serve_settings {
	uint16_t port; /* 0 for any */
	const char *token;
	struct strings source_folders; /* absolute paths */
	int stop_fd; /* the server ends once that is readable */
	void *context;
	/* Runs in a worker, and has to end in good order at SIGTERM, which is blocked. */
	struct error *(*collect)(void *context, const struct serve_collection *asked);
	/* @address is the first page's, with the token. */
	struct error *(*listening)(const char *address);
};

/* Returns when its collections have ended too. SIGTERM and SIGPIPE must be blocked meanwhile. */
MUST_CHECK struct error *serve_run(const struct serve_settings *settings);

#endif
