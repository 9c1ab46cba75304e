// SPDX-License-Identifier: GPL-2.0-only
#include "serve/job.h"

#include <errno.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/worker.h"

#define ANNOUNCEMENT 0 /* any other code that a worker sends is an HTTP status */
#define MAX_TEXT_LENGTH 4095

struct serve_job {
	struct serve_jobs *jobs;
	struct serve_work work;
	struct evhttp_request *request; /* NULL once it is answered */
	struct event *watch;
	struct channel_status outcome; /* zeroed until the worker has sent it */
	struct worker worker;
	int output;
};

static int own_channel = -1; /* in a worker */

void serve_job_announce(const char *text)
{
	channel_send_status(own_channel, ANNOUNCEMENT, text, NULL);
}

static int status_of(const struct error *error)
{
	if (!error->usage)
		return HTTP_INTERNAL;
	return error->code == ENOENT ? HTTP_NOTFOUND : HTTP_BADREQUEST;
}

/* An error's cause and remedy become one line of bounded length, as the client will see it. */
static void run_job(int channel, const void *context)
{
	const struct serve_job *job = context;
	FILE *out = fdopen(job->output, "w");
	struct error *error;

	if (!out)
		return;
	own_channel = channel;
	error = job->work.run(job->work.context, out);
	if (!error && (fflush(out) || ferror(out)))
		error = error_errno(errno, "cannot keep the answer");
	if (error)
		channel_send_status(channel, status_of(error), NULL,
				    error_new("%.*s", MAX_TEXT_LENGTH,
					      serve_describe_error(error)));
	else
		channel_send_status(channel, HTTP_OK, NULL, NULL);
}

void serve_job_stop(const struct serve_job *job)
{
	kill(job->worker.pid, job->work.stop_signal);
}

static void lose_client(struct evhttp_connection *connection, void *job)
{
	(void)connection;
	serve_job_stop(job);
}

/* A request outlives its connection, and answering it then only frees it. */
static struct evhttp_request *take_request(struct serve_job *job)
{
	struct evhttp_connection *connection = evhttp_request_get_connection(job->request);

	if (connection)
		evhttp_connection_set_closecb(connection, NULL, NULL);
	return steal(job->request);
}

static void destroy(struct serve_job *job)
{
	cleanup_close(&job->output);
	free(job);
}

static struct error *reap(struct serve_job *job)
{
	int status;

	event_free(job->watch);
	status = worker_join(&job->worker);
	if (job->outcome.code)
		return job->outcome.error;
	job->outcome.code = HTTP_INTERNAL;
	return error_remedy(error_new("the process that did this work ended early (%s)",
				      WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit"),
			    "see whether memory ran out");
}

static void finish(struct serve_job *job)
{
	struct error *error = reap(job);

	if (job->request && error)
		serve_reply_error(take_request(job), job->outcome.code, steal(error));
	else if (job->request)
		serve_reply_file(take_request(job), job->work.type, job->output);
	if (job->work.ended)
		job->work.ended(job->work.context, error);
	error_destroy(error);
	destroy(job);
}

/* Returns false once the worker has ended. */
static bool take_status(struct serve_job *job)
{
	struct channel_status status;

	if (!channel_receive_status(worker_fd(&job->worker), &status))
		return false;
	if (status.code != ANNOUNCEMENT) {
		job->outcome = (struct channel_status){ status.code, NULL, status.error };
	} else if (job->request) {
		job->work.announced(job->work.context, status.text);
		serve_reply_text(take_request(job), job->work.type, status.text);
	}
	free(status.text);
	return true;
}

static void on_readable(int fd, short what, void *context)
{
	struct serve_job *job = context;

	(void)fd, (void)what;
	if (take_status(job))
		return;
	vector_filter(each, &job->jobs->running, *each != job);
	finish(job);
}

static struct error *spawn(struct serve_job *job)
{
	const struct worker_spec spec = { "runsa-serve", run_job, job,
					  &job->output,	 1,	  job->work.stop_signal };

	if (job->jobs->running.count >= SERVE_MAX_JOBS)
		return error_remedy(error_new("the server is busy with %d requests",
					      SERVE_MAX_JOBS),
				    "try again when one of them has ended");
	job->output = memfd_create("runsa-answer", MFD_CLOEXEC);
	if (job->output < 0 || !worker_start(&job->worker, &spec))
		return error_errno(errno, "cannot start work on the request");
	return NULL;
}

struct serve_job *serve_job_start(struct serve_jobs *jobs, struct evhttp_request *request,
				  const struct serve_work *work)
{
	struct evhttp_connection *connection = evhttp_request_get_connection(request);
	struct serve_job *job = xmemdup(&(struct serve_job){ jobs, *work, request, .output = -1 },
					sizeof(*job));
	struct error *error = spawn(job);

	if (error) {
		serve_reply_error(request, HTTP_SERVUNAVAIL, error);
		destroy(job);
		return NULL;
	}
	job->watch = event_new(jobs->base, worker_fd(&job->worker), EV_READ | EV_PERSIST,
			       on_readable, job);
	if (!job->watch || event_add(job->watch, NULL))
		abort();
	/* The client is silent for as long as the work takes. */
	bufferevent_set_timeouts(evhttp_connection_get_bufferevent(connection), NULL, NULL);
	bufferevent_enable(evhttp_connection_get_bufferevent(connection), EV_READ);
	evhttp_connection_set_closecb(connection, lose_client, job);
	vector_push(&jobs->running, job);
	return job;
}

void serve_jobs_deinit(struct serve_jobs *jobs)
{
	vector_for_each(job, &jobs->running)
		serve_job_stop(*job);
	vector_for_each(job, &jobs->running) {
		while (take_status(*job))
			;
		finish(*job);
	}
	vector_deinit(&jobs->running);
}
