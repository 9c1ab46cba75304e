/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sends replies, with the server's security headers. Each reply ends its request and closes the
 * connection.
 */
#ifndef SERVE_REPLY_H
#define SERVE_REPLY_H

#include <event2/http.h>
#include <event2/keyvalq_struct.h>

#include "base/error.h"

enum {
	STATUS_UNAUTHORIZED = 401,
	STATUS_FORBIDDEN = 403,
	STATUS_CONFLICT = 409,
};

#define TYPE_HTML "text/html; charset=utf-8"
#define TYPE_TEXT "text/plain; charset=utf-8"

void serve_reply_text(struct evhttp_request *request, const char *type, const char *text);

/* The whole of @fd, which stays the caller's. */
void serve_reply_file(struct evhttp_request *request, const char *type, int fd);

/* Frees @error. */
void serve_reply_error(struct evhttp_request *request, int status, struct error *error);

/* The cause and the remedy as one printable line, to be freed. */
NEVER_NULL char *serve_describe_error(const struct error *error);

#endif
