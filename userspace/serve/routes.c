// SPDX-License-Identifier: GPL-2.0-only
#include "serve/routes.h"

#include <signal.h>
#include <string.h>

#include "output/json.h"
#include "serve/answers.h"
#include "serve/folder.h"
#include "serve/guard.h"
#include "viewer/embedded.h"

static void show_index(struct serve_routes *routes, struct evhttp_request *request)
{
	(void)routes;
	serve_reply_text(request, TYPE_HTML, viewer_embedded_index);
}

static struct error *write_status(void *context, FILE *out)
{
	const struct serve_routes *routes = context;
	struct json json = { out, JSON_ALL_LEVELS, .printable = true };
	struct error *error;

	json_begin_object(&json, NULL);
	error = serve_folder_list(&json);
	json_text(&json, "running", routes->result);
	json_text(&json, "problem", routes->problem);
	json_end(&json);
	return error;
}

static void list_results(struct serve_routes *routes, struct evhttp_request *request)
{
	serve_job_start(&routes->jobs, request,
			&(struct serve_work){ write_status, routes, "application/json", SIGKILL });
}

static struct error *write_view(void *context, FILE *out)
{
	const struct serve_routes *routes = context;

	return serve_answer_view(routes->settings, &routes->query, out);
}

static void show_view(struct serve_routes *routes, struct evhttp_request *request)
{
	serve_job_start(&routes->jobs, request,
			&(struct serve_work){ write_view, routes, TYPE_HTML, SIGKILL });
}

static struct error *write_scrape(void *context, FILE *out)
{
	const struct serve_routes *routes = context;

	return serve_answer_scrape(routes->settings, &routes->query, out);
}

static void scrape(struct serve_routes *routes, struct evhttp_request *request)
{
	serve_job_start(&routes->jobs, request,
			&(struct serve_work){ write_scrape, routes, "application/octet-stream",
					      SIGTERM });
}

static struct error *run_collection(void *context, FILE *out)
{
	const struct serve_routes *routes = context;

	(void)out;
	return serve_answer_start(routes->settings, &routes->query, serve_job_announce);
}

static void note_start(void *context, const char *result)
{
	struct serve_routes *routes = context;

	routes->result = xstrdup(result);
	free(steal(routes->problem));
}

static void note_end(void *context, const struct error *error)
{
	struct serve_routes *routes = context;

	vector_for_each(stopper, &routes->stoppers) {
		if (error)
			serve_reply_error(*stopper, HTTP_INTERNAL, error_new("%s", error->cause));
		else
			serve_reply_text(*stopper, TYPE_TEXT, routes->result ?: "");
	}
	if (error)
		routes->problem = xstrdup(error->cause);
	vector_deinit(&routes->stoppers);
	free(steal(routes->result));
	routes->collection = NULL;
}

static void start_collection(struct serve_routes *routes, struct evhttp_request *request)
{
	struct serve_work work = {
		run_collection, routes, TYPE_TEXT, SIGTERM, note_start, note_end
	};

	if (routes->collection)
		serve_reply_error(request, STATUS_CONFLICT,
				  error_remedy(error_new("a collection is running"),
					       "stop it first"));
	else
		routes->collection = serve_job_start(&routes->jobs, request, &work);
}

static void stop_collection(struct serve_routes *routes, struct evhttp_request *request)
{
	if (!routes->collection) {
		serve_reply_error(request, STATUS_CONFLICT,
				  error_remedy(error_new("this server has no collection running"),
					       "stop any other with runsa -command stop"));
		return;
	}
	vector_push(&routes->stoppers, request);
	serve_job_stop(routes->collection);
}

static const struct route {
	const char *path;
	enum evhttp_cmd_type method;
	void (*answer)(struct serve_routes *routes, struct evhttp_request *request);
	/* What a browser opens here, or NULL. It holds no data, and its script sends the token. */
	const char *page;
} table[] = {
	{ "/", EVHTTP_REQ_GET, show_index, viewer_embedded_index },
	{ "/view", EVHTTP_REQ_GET, show_view, viewer_embedded_served },
	{ "/api/results", EVHTTP_REQ_GET, list_results },
	{ "/api/start", EVHTTP_REQ_POST, start_collection },
	{ "/api/stop", EVHTTP_REQ_POST, stop_collection },
	{ "/debug/pprof/profile", EVHTTP_REQ_GET, scrape },
};

static void refuse_method(const struct route *route, struct evhttp_request *request)
{
	const char *method = route->method == EVHTTP_REQ_GET ? "GET" : "POST";

	evhttp_add_header(evhttp_request_get_output_headers(request), "Allow", method);
	serve_reply_error(request, HTTP_BADMETHOD,
			  error_remedy(error_new("%s does not take that method", route->path),
				       "use %s", method));
}

static const struct route *find_route(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		if (!strcmp(table[i].path, path))
			return &table[i];
	return NULL;
}

static void dispatch(struct serve_routes *routes, struct evhttp_request *request, const char *path)
{
	const struct route *route = find_route(path);
	const char *page = route && serve_is_navigation(request) ? route->page : NULL;

	if (!serve_guard_admits(request, &routes->query, routes->settings->token, page))
		return;
	if (!route)
		serve_reply_error(request, HTTP_NOTFOUND,
				  error_remedy(error_new("there is no page '%s'", path),
					       "begin at /, or scrape /debug/pprof/profile"));
	else if (route->method != evhttp_request_get_command(request))
		refuse_method(route, request);
	else if (page)
		serve_reply_text(request, TYPE_HTML, page);
	else
		route->answer(routes, request);
}

void serve_routes_answer(struct evhttp_request *request, void *context)
{
	const struct evhttp_uri *address = evhttp_request_get_evhttp_uri(request);
	struct serve_routes *routes = context;

	if (evhttp_parse_query_str(evhttp_uri_get_query(address) ?: "", &routes->query))
		serve_reply_error(request, HTTP_BADREQUEST,
				  error_remedy(error_new("the query cannot be read"),
					       "write it as NAME=VALUE&NAME=VALUE"));
	else
		dispatch(routes, request, evhttp_uri_get_path(address) ?: "");
	evhttp_clear_headers(&routes->query);
}

void serve_routes_deinit(struct serve_routes *routes)
{
	serve_jobs_deinit(&routes->jobs);
	free(routes->problem);
}
