/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The server's access control. A request needs the secret token and a loopback host name, and must
 * not come from another site's page.
 */
#ifndef SERVE_GUARD_H
#define SERVE_GUARD_H

#include "serve/reply.h"

/* Makes a random token, or reads the one in the file at @path. It is to be freed. */
MUST_CHECK struct error *serve_token_create(const char *path, char **token);

/* Whether a browser is opening the address as a page, which it cannot do with a header of ours. */
bool serve_is_navigation(struct evhttp_request *request);

/*
 * Returns whether @request may go on; if not, it has been answered. If @is_public, the answer holds
 * nothing of the user's, and the token may be left out. A wrong one is still refused.
 */
bool serve_guard_admits(struct evhttp_request *request, const struct evkeyvalq *query,
			const char *token, bool is_public);

#endif
