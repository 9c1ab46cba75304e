// SPDX-License-Identifier: GPL-2.0-only
#include "serve/guard.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/random.h>

#include "base/file.h"
#include "base/text.h"

#define MIN_TOKEN_LENGTH 16
#define MAX_TOKEN_LENGTH 256
#define DECORATION_SIZE 5 /* a byte order mark, and CR LF */
#define BEARER "Bearer "
#define SCHEME "http://"

static struct error *read_token(const char *path, char **token)
{
	CLEANUP(buffer_deinit) struct buffer text = {};
	int code = -file_read_at(AT_FDCWD, path, MAX_TOKEN_LENGTH + DECORATION_SIZE, &text);
	size_t length = 0;

	if (code && code != EFBIG)
		return error_errno(code, "cannot read the token in '%s'", path);
	if (!code && text.count)
		buffer_drop(&text, text_mark_size((char *)text.items));
	while (length < text.count && isgraph(text.items[length]))
		length++;
	if (code || length < MIN_TOKEN_LENGTH || length > MAX_TOKEN_LENGTH ||
	    length + strspn((char *)text.items + length, "\r\n") < text.count)
		return error_remedy(error_new("'%s' does not hold a token", path),
				    "write one line of %d to %d random characters, without spaces",
				    MIN_TOKEN_LENGTH, MAX_TOKEN_LENGTH);
	*token = xstrndup((char *)text.items, length);
	return NULL;
}

struct error *serve_token_create(const char *path, char **token)
{
	uint64_t random[2];

	if (path)
		return read_token(path, token);
	if (getrandom(random, sizeof(random), 0) != sizeof(random))
		return error_remedy(error_errno(errno, "cannot make a random token"),
				    "give one with -token-file");
	*token = xasprintf("%016" PRIx64 "%016" PRIx64, random[0], random[1]);
	return NULL;
}

/* The time that this takes tells nothing of how much was right. */
static bool is_token(const char *given, const char *token)
{
	size_t length = strlen(token);
	volatile unsigned int differences = 0;

	if (!given || strlen(given) != length)
		return false;
	for (size_t i = 0; i < length; i++)
		differences |= (unsigned char)(given[i] ^ token[i]);
	return !differences;
}

static const char *bearer_of(const struct evkeyvalq *headers)
{
	const char *value = evhttp_find_header(headers, "Authorization");

	return value && !strncasecmp(value, BEARER, strlen(BEARER)) ? value + strlen(BEARER) : NULL;
}

/* Another name could be one that a hostile site has pointed here. A tunnel may change the port. */
static bool is_loopback(const char *host)
{
	static const char *const names[] = { "127.0.0.1", "localhost", "[::1]" };

	for (size_t i = 0; host && i < ARRAY_SIZE(names); i++) {
		const char *rest;

		if (strncasecmp(host, names[i], strlen(names[i])) != 0)
			continue;
		rest = host + strlen(names[i]);
		return !*rest || (*rest == ':' && !rest[1 + strspn(rest + 1, "0123456789")]);
	}
	return false;
}

static bool is_own_origin(const char *origin, const char *host)
{
	return !strncmp(origin, SCHEME, strlen(SCHEME)) &&
	       !strcasecmp(origin + strlen(SCHEME), host);
}

static bool refuse(struct evhttp_request *request, int status, const char *cause,
		   const char *remedy)
{
	serve_reply_error(request, status, error_remedy(error_new("%s", cause), "%s", remedy));
	return false;
}

bool serve_is_navigation(struct evhttp_request *request)
{
	const struct evkeyvalq *headers = evhttp_request_get_input_headers(request);

	return !strcmp(evhttp_find_header(headers, "Sec-Fetch-Dest") ?: "", "document");
}

/* No cookie holds the token, since a browser would send that to every port of this machine. */
bool serve_guard_admits(struct evhttp_request *request, const struct evkeyvalq *query,
			const char *token, bool is_public)
{
	const struct evkeyvalq *headers = evhttp_request_get_input_headers(request);
	const char *host = evhttp_find_header(headers, "Host");
	const char *origin = evhttp_find_header(headers, "Origin");
	const char *in_query = evhttp_find_header(query, "token");

	if (!is_loopback(host))
		return refuse(request, STATUS_FORBIDDEN, "the request is for another host",
			      "call this one 127.0.0.1 or localhost");
	if (origin && !is_own_origin(origin, host))
		return refuse(request, STATUS_FORBIDDEN, "the request is from another site",
			      "open the address that runsa -serve printed");
	if ((is_public && !in_query) || is_token(in_query, token) ||
	    is_token(bearer_of(headers), token))
		return true;
	evhttp_add_header(evhttp_request_get_output_headers(request), "WWW-Authenticate", "Bearer");
	return refuse(request, STATUS_UNAUTHORIZED, "the token is missing or wrong",
		      "use the one that runsa -serve printed, as ?token= or as a bearer token");
}
