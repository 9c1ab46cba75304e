// SPDX-License-Identifier: GPL-2.0-only
#include "binary/copier.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/channel.h"
#include "base/clock.h"
#include "base/helper.h"
#include "procfs/proc.h"
#include "result/store.h"

#define PATIENCE (10 * SECOND)
#define PARSING_PATIENCE (120 * SECOND)
#define MAX_WAITING_DESCRIPTORS 256
#define MAX_STUCK 256

void copier_init(struct copier *copier, const struct result_directory *directory,
		 copier_service *serve)
{
	*copier = (struct copier){ .serve = serve, .directory = directory, .channel = -1 };
}

static void dismiss_helper(struct copier *copier)
{
	if (copier->channel < 0)
		return;
	helper_dismiss(copier->helper, &copier->channel, &copier->stuck);
	result_upload_clear(copier->directory, copier->helper);
}

void copier_deinit(struct copier *copier)
{
	dismiss_helper(copier);
	vector_for_each(job, &copier->jobs) {
		module_put(job->module);
		cleanup_close(&job->held);
	}
	vector_deinit(&copier->jobs);
	lingering_deinit(&copier->stuck);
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

static void hire_helper(struct copier *copier)
{
	copier->helper = helper_start("runsa-copier", copier->directory->files, &copier->channel);
	if (copier->helper)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	copier->serve(copier->channel, copier->directory);
	_exit(0);
}

struct copy_request copy_job_request(const struct copy_job *job)
{
	const struct module *module = job->module;
	struct copy_request request = {
		.kind = module->kind,
		.identity = module->identity,
		.mapping_date = clock_read(CLOCK_REALTIME) -
				(clock_now() - proc_clock_offset(0) - module->mapping_time),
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

static void hand_out(struct copier *copier, struct copy_job *job)
{
	struct copy_request request = copy_job_request(job);

	request.sweep = copier->sweep;
	request.total_size = copier->total_size;
	request.layout = copier->layout;
	if (copier->channel < 0)
		hire_helper(copier);
	parcel_send(copier->channel, &request, sizeof(request), job->held);
	cleanup_close(&job->held);
	copier->busy = true;
	copier->last_heard = clock_now();
}

static bool finish_job(struct copier *copier, struct copy_outcome *outcome)
{
	outcome->module = copier->jobs.items[0].module;
	outcome->reply = copier->reply;
	cleanup_close(&copier->jobs.items[0].held);
	memmove(copier->jobs.items, copier->jobs.items + 1,
		--copier->jobs.count * sizeof(*copier->jobs.items));
	copier->busy = false;
	copier->write_failure = copier->write_failure ?: copier->reply.write_failure;
	copier->reply = (struct copy_reply){};
	return true;
}

/* The file itself may be stored already, if it was the search for its debug file that failed. */
static bool give_up(struct copier *copier, const char *problem, struct copy_outcome *outcome)
{
	struct copy_reply *reply = &copier->reply;

	dismiss_helper(copier);
	reply->hopeless = true;
	if (*reply->hash)
		snprintf(reply->debug_note, sizeof(reply->debug_note), "no debug file: %s",
			 problem);
	else
		snprintf(reply->problem, sizeof(reply->problem), "%s", problem);
	return finish_job(copier, outcome);
}

bool copier_poll(struct copier *copier, struct copy_outcome *outcome)
{
	struct copy_reply reply;
	ssize_t size;

	outcome->fd = -1;
	lingering_reap(&copier->stuck);
	if (!copier->jobs.count) {
		/* An idle helper says nothing, unless it has been killed. */
		if (copier->channel >= 0 &&
		    !recv(copier->channel, &reply, sizeof(reply), MSG_DONTWAIT))
			dismiss_helper(copier);
		return false;
	}
	if (copier->out_of_time)
		return give_up(copier, "runsa stopped waiting before it was copied", outcome);
	if (copier->stuck.count >= MAX_STUCK)
		return give_up(copier, "256 files before it are still stuck in their filesystems",
			       outcome);
	if (!copier->busy)
		hand_out(copier, copier->jobs.items);
	while ((size = parcel_poll(copier->channel, &reply, sizeof(reply), &outcome->fd)) ==
	       sizeof(reply)) {
		copier->last_heard = clock_now();
		copier->reply = reply;
		copier->total_size = reply.total_size;
		if (reply.done)
			return finish_job(copier, outcome);
	}
	if (size >= 0 || errno != EAGAIN)
		return give_up(copier, "the process that was to copy it failed", outcome);
	if (clock_now() - copier->last_heard >
	    (copier->reply.parsing ? PARSING_PATIENCE : PATIENCE))
		return give_up(copier, "its filesystem or its parser did not answer for 10 seconds",
			       outcome);
	return false;
}
