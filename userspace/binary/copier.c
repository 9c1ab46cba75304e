// SPDX-License-Identifier: GPL-2.0-only
#include "binary/copier.h"

#include <string.h>

#include "procfs/proc.h"
#include "result/store.h"

#define TIMEOUT (10 * SECOND)
#define PARSING_TIMEOUT (120 * SECOND)
#define MAX_WAITING_DESCRIPTORS 256
#define MAX_STUCK 256

/* Also removes the part of a file that it was writing. */
static void stop_worker(struct copier *copier)
{
	pid_t pid = copier->worker.pid;

	worker_stop(&copier->worker);
	if (pid)
		result_upload_clear(copier->directory, pid);
}

void copier_deinit(struct copier *copier)
{
	stop_worker(copier);
	vector_for_each(job, &copier->jobs) {
		module_put(job->module);
		cleanup_close(&job->held);
	}
	vector_deinit(&copier->jobs);
	worker_deinit(&copier->worker, WORKER_GRACE);
}

void copier_add(struct copier *copier, struct copy_job job, struct sampler *sampler,
		bool keep_holding)
{
	uint32_t handle = module_get(job.module)->handle;

	job.held = sampler && handle && copier->jobs.count < MAX_WAITING_DESCRIPTORS ?
			   sampler->operations->take_file(sampler, handle, keep_holding) :
			   -1;
	vector_push(&copier->jobs, job);
}

struct copy_request copy_job_request(const struct copy_job *job)
{
	const struct module *module = job->module;
	struct copy_request request = {
		.kind = module->kind,
		.identity = module->identity,
		.mapping_date = clock_read(CLOCK_REALTIME) -
				(proc_records_now() - module->mapping_time),
		.start = job->start,
		.end = job->end,
		.pid = job->pid,
		.tid = job->tid,
		.held = -1,
	};

	memcpy(request.hash, module->hash, sizeof(request.hash));
	snprintf(request.path, sizeof(request.path), "%s", module->path);
	return request;
}

static void send_request(struct copier *copier, struct copy_job *job)
{
	struct copy_request request = copy_job_request(job);

	request.sweep = copier->sweep;
	request.total_size = copier->total_size;
	request.layout = copier->layout;
	worker_start(&copier->worker,
		     &(struct worker_spec){ "runsa-copier", copier->serve, copier->directory,
					    &copier->directory->files, 1 });
	worker_send(&copier->worker, &request, sizeof(request), job->held);
	worker_expect(&copier->worker, TIMEOUT);
	cleanup_close(&job->held);
	copier->busy = true;
}

static bool finish_job(struct copier *copier, struct copy_outcome *outcome)
{
	outcome->module = copier->jobs.items[0].module;
	outcome->reply = copier->reply;
	cleanup_close(&copier->jobs.items[0].held);
	vector_remove(&copier->jobs, 0);
	copier->busy = false;
	worker_expect(&copier->worker, 0);
	copier->write_failure = copier->write_failure ?: copier->reply.write_failure;
	copier->reply = (struct copy_reply){};
	return true;
}

/* The file itself may be stored already, if it was the search for its debug file that failed. */
static bool give_up(struct copier *copier, const char *problem, struct copy_outcome *outcome)
{
	struct copy_reply *reply = &copier->reply;

	stop_worker(copier);
	reply->hopeless = true;
	if (*reply->hash)
		snprintf(reply->debug_note, sizeof(reply->debug_note), "no debug file: %s",
			 problem);
	else
		snprintf(reply->problem, sizeof(reply->problem), "%s", problem);
	return finish_job(copier, outcome);
}

static bool take_replies(struct copier *copier, struct copy_outcome *outcome)
{
	struct copy_reply reply;
	ssize_t size;

	while ((size = worker_receive(&copier->worker, &reply, sizeof(reply), &outcome->fd)) ==
	       sizeof(reply)) {
		copier->reply = reply;
		copier->total_size = reply.total_size;
		if (reply.done)
			return finish_job(copier, outcome);
		worker_expect(&copier->worker, reply.parsing ? PARSING_TIMEOUT : TIMEOUT);
	}
	if (size == WORKER_TIMED_OUT)
		return give_up(copier, "its filesystem or its parser did not answer for 10 seconds",
			       outcome);
	return size != WORKER_PENDING &&
	       give_up(copier, "the process that was to copy it failed", outcome);
}

bool copier_poll(struct copier *copier, struct copy_outcome *outcome)
{
	size_t stuck = worker_reap(&copier->worker);
	char nothing;

	outcome->fd = -1;
	if (!copier->jobs.count) {
		/* An idle worker sends nothing, but someone may have killed it. */
		if (worker_receive(&copier->worker, &nothing, 1, NULL) == WORKER_ENDED)
			stop_worker(copier);
		return false;
	}
	if (copier->out_of_time)
		return give_up(copier, "runsa stopped waiting before it was copied", outcome);
	if (stuck >= MAX_STUCK)
		return give_up(copier, "256 files before it are still stuck in their filesystems",
			       outcome);
	if (!copier->busy)
		send_request(copier, copier->jobs.items);
	return take_replies(copier, outcome);
}
