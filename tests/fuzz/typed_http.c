// SPDX-License-Identifier: GPL-2.0-only
/* Requests as libevent hands them over, through the guard and the routes to the work they ask for. */
#include <ctype.h>
#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/http_struct.h>

#include "serve/guard.h"
#include "serve/routes.h"
#include "tests/fuzz/stand_ins.h"
#include "tests/fuzz/typed.h"

#define TOKEN "0123456789abcdef"
#define HOST "Host:127.0.0.1:80\n"

static struct {
	int replies; /* and jobs, which would have replied */
	int status;
	bool has_job;
	bool has_worked;
} seen;

STAND_IN(void, evhttp_send_reply, struct evhttp_request *request, int status, const char *reason,
	 struct evbuffer *more)
{
	struct evbuffer *body = evhttp_request_get_output_buffer(request);

	(void)reason, (void)more;
	seen.replies++;
	seen.status = status;
	REQUIRE(status == HTTP_OK ||
		fuzz_is_printable(&(struct buffer){ evbuffer_pullup(body, -1),
						    evbuffer_get_length(body) - 1 },
				  ""));
}

STAND_IN(struct serve_job *, serve_job_start, struct serve_jobs *jobs,
	 struct evhttp_request *request, const struct serve_work *work)
{
	AUTO_FCLOSE FILE *out = fopen("/dev/null", "we");

	(void)jobs, (void)request;
	seen.replies++;
	seen.status = HTTP_OK;
	seen.has_job = true;
	seen.has_worked |= fuzz_ok(work->run(work->context, out));
	return NULL;
}

/* A request can choose targets, an analysis and a time; never a command or a place to write. */
static struct error *collect(void *context, const struct serve_collection *asked)
{
	const uint64_t allowed = 1 << OPTION_COLLECT | 1 << OPTION_DURATION | 1 << OPTION_PID |
				 1 << OPTION_PROCESS | 1 << OPTION_CONTAINER | 1 << OPTION_POD |
				 1 << OPTION_CGROUP | UINT64_C(1) << OPTION_ANALYZE_SYSTEM;
	AUTO_FREE char **words = xcalloc(asked->words.count + 1, sizeof(*words));
	CLEANUP(options_deinit) struct options options = {};
	struct error *error;

	(void)context;
	for (size_t i = 0; i < asked->words.count; i++)
		words[i] = asked->words.items[i];
	error = options_init(&options, words);
	if (error)
		return error;
	REQUIRE(options.action == ACTION_COLLECT && !options.command);
	for (size_t option = 0; option < OPTION_COUNT; option++)
		REQUIRE(!options.values[option].count || (option < 64 && allowed >> option & 1));
	seen.has_worked = typed_check_plan(&options);
	return error_new("nothing is collected here");
}

static bool has_token(const char *text)
{
	size_t size;
	AUTO_FREE char *decoded = evhttp_uridecode(text, 0, &size);

	return strstr(text, TOKEN) || memmem(decoded, size, TOKEN, strlen(TOKEN));
}

/* G or P for the method, the address, and then a line for each header. Without the token, no work is done. */
bool typed_take_request(struct cursor in)
{
	static const struct serve_settings settings = { .token = TOKEN, .collect = collect };
	CLEANUP(serve_routes_deinit) struct serve_routes routes = { &settings };
	struct evhttp_request *request = evhttp_request_new(NULL, NULL);
	bool is_post = cursor_u8(&in) == 'P';
	AUTO_FREE char *text = fuzz_text(&in);
	bool is_entitled = has_token(text);
	char *rest = text;

	memset(&seen, 0, sizeof(seen));
	request->type = is_post ? EVHTTP_REQ_POST : EVHTTP_REQ_GET;
	request->uri_elems = evhttp_uri_parse_with_flags(strsep(&rest, "\n"),
							 EVHTTP_URI_NONCONFORMANT);
	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *name = strsep(&line, ":");

		evhttp_add_header(request->input_headers, name, line ?: "");
	}
	if (request->uri_elems) {
		serve_routes_answer(request, &routes);
		REQUIRE(seen.replies == 1);
		REQUIRE(is_entitled || !seen.has_job);
		REQUIRE(is_entitled || serve_is_navigation(request) ||
			seen.status == HTTP_BADREQUEST || seen.status == STATUS_UNAUTHORIZED ||
			seen.status == STATUS_FORBIDDEN);
	}
	evhttp_request_free(request);
	return seen.has_worked;
}

void typed_sow_requests(void)
{
	FUZZ_SEED("G/?token=" TOKEN "\nHost:localhost\nOrigin:http://localhost\n");
	FUZZ_SEED("G/view?token=" TOKEN "&r=" SPECIMEN "&r=" SPECIMEN "\n" HOST);
	FUZZ_SEED("G/api/results\nHost:[::1]:1\nAuthorization:Bearer " TOKEN);
	FUZZ_SEED("P/api/start?collect=hotspots&duration=5&pid=1%2C2&token=" TOKEN "\n" HOST);
	FUZZ_SEED("G/view?r=" SPECIMEN "\nHost:localhost\nSec-Fetch-Dest:document");
	FUZZ_SEED("P/api/start?analyze-system=true&token=" TOKEN "\n" HOST);
	FUZZ_SEED("P/api/stop?token=" TOKEN "\n" HOST);
	FUZZ_SEED("G/debug/pprof/profile?seconds=3&container=web&pod=a/b&token=" TOKEN "\n" HOST);
	fuzz_words("&cgroup= &target-process= &r= &o= &-- %00 %0a %2e%2e%2f ../ Origin:", " ");
}

bool typed_take_token(struct cursor in)
{
	AUTO_FREE char *token = NULL;

	fuzz_write("token", in);
	if (!fuzz_ok(serve_token_create("token", &token)))
		return false;
	REQUIRE(strlen(token) >= strlen(TOKEN));
	for (const char *letter = token; *letter; letter++)
		REQUIRE(isgraph((unsigned char)*letter));
	return true;
}

void typed_sow_tokens(void)
{
	FUZZ_SEED(TOKEN TOKEN "\r\n");
}
