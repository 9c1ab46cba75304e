// SPDX-License-Identifier: GPL-2.0-only
#include "serve/server.h"

#include <arpa/inet.h>
#include <errno.h>
#include <event2/event.h>

#include "serve/routes.h"

#define MAX_HEADERS_SIZE (32 << 10)
#define MAX_BODY_SIZE 1024
#define SILENT_SECONDS 30

/* Returns the socket in *@fd, and the port that it got in *@port. */
static struct error *listen_on_loopback(uint16_t *port, int *fd)
{
	struct sockaddr_in address = { AF_INET, htons(*port), { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);

	*fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (*fd < 0 || setsockopt(*fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(*fd, (struct sockaddr *)&address, size) || listen(*fd, SOMAXCONN) ||
	    getsockname(*fd, (struct sockaddr *)&address, &size))
		return error_remedy(error_errno(errno, "cannot listen on 127.0.0.1, port %u",
						*port),
				    "give another -port, or none to take any that is free");
	*port = ntohs(address.sin_port);
	return NULL;
}

static struct error *start_listening(struct evhttp *http, const struct serve_settings *settings)
{
	AUTO_FREE char *token = evhttp_encode_uri(settings->token), *address = NULL;
	uint16_t port = settings->port;
	AUTO_CLOSE int fd = -1;
	struct error *error = listen_on_loopback(&port, &fd);

	if (error)
		return error;
	if (!token || evhttp_accept_socket(http, steal_fd(&fd)))
		abort();
	evhttp_set_max_headers_size(http, MAX_HEADERS_SIZE);
	evhttp_set_max_body_size(http, MAX_BODY_SIZE);
	evhttp_set_timeout(http, SILENT_SECONDS);
	address = xasprintf("http://127.0.0.1:%u/?token=%s", port, token);
	return settings->listening(address);
}

static void end_loop(int fd, short what, void *base)
{
	(void)fd, (void)what;
	event_base_loopbreak(base);
}

struct error *serve_run(const struct serve_settings *settings)
{
	struct event_base *base = event_base_new();
	struct evhttp *http = base ? evhttp_new(base) : NULL;
	struct serve_routes routes = { settings, { base } };
	struct error *error;

	if (!http || event_base_once(base, settings->stop_fd, EV_READ, end_loop, base, NULL))
		return error_errno(errno, "cannot start the server");
	evhttp_set_gencb(http, serve_routes_answer, &routes);
	error = start_listening(http, settings);
	if (!error && event_base_dispatch(base) < 0)
		error = error_errno(errno, "cannot wait for requests");
	serve_routes_deinit(&routes);
	evhttp_free(http);
	event_base_free(base);
	return error;
}
