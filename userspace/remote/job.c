// SPDX-License-Identifier: GPL-2.0-only
#include "remote/job.h"

#include <inttypes.h>
#include <sys/random.h>

#include "base/clock.h"
#include "remote/inbox.h"
#include "remote/proxy.h"

void remote_job_make_id(char id[COLLECTION_ID_LENGTH + 1])
{
	uint64_t number;

	if (getrandom(&number, sizeof(number), 0) != sizeof(number))
		number = clock_read(CLOCK_REALTIME);
	snprintf(id, COLLECTION_ID_LENGTH + 1, "%016" PRIx64, number);
}

static void send_request(const struct remote_job *job, struct link *link)
{
	CLEANUP(buffer_deinit) struct buffer frame = {};

	buffer_varint(&frame, job->kind);
	buffer_varint(&frame, job->timeout);
	buffer_string(&frame, job->id);
	buffer_string(&frame, job->label);
	vector_for_each(word, job->words)
		buffer_string(&frame, *word);
	link_set_timeout(link, job->timeout);
	link_send(link, FRAME_REQUEST, frame.items, frame.count);
}

static struct error *take_outcome(const struct remote_job *job, struct cursor *payload,
				  struct remote_outcome *outcome)
{
	uint8_t status = cursor_varint(payload);
	struct error *there = error_decode(payload), *error;

	outcome->status = status;
	if (!there && job->result && !outcome->has_arrived)
		return error_remedy(error_new("there is no result on %s", job->address->host),
				    "collect again; it was stopped before it had started");
	if (!there)
		return NULL;
	error = error_new("on %s: %s", job->address->host, there->cause);
	error->usage = there->usage;
	error->remedy = steal(there->remedy);
	error_destroy(there);
	return error->usage && !error->remedy ? error_remedy(error, "see runsa -help") : error;
}

static struct error *receive(const struct remote_job *job, struct connection *connection,
			     struct remote_outcome *outcome)
{
	CLEANUP(inbox_deinit)
	struct inbox inbox = { connection, job->result, job->max_spikes };
	struct ssh *ssh = &connection->ssh;
	struct error *error = NULL;
	struct frame frame;

	while (!error && connection_next(connection, &frame)) {
		if (frame.type == FRAME_OUTCOME) {
			ssh_end(ssh, true);
			outcome->is_left_behind = inbox.receiver.directory;
			return take_outcome(job, &frame.payload, outcome);
		}
		if (frame.type == FRAME_ANSWER && connection->control)
			proxy_answer(connection->control, &frame.payload, inbox.last_dump ?: "");
		else
			error = inbox_take(&inbox, &frame);
		outcome->has_arrived = inbox.has_arrived;
	}
	ssh_end(ssh, error);
	outcome->is_left_behind = job->result && !outcome->has_arrived;
	return error ?:
		       error_remedy(error_new("the link to %s %s", ssh->address->host,
					      ssh->link.failure),
				    "check the network and the remote host");
}

static struct error *receive_as_proxy(const struct remote_job *job, struct connection *connection,
				      struct remote_outcome *outcome)
{
	CLEANUP(control_deinit) struct control control;
	struct error *error = control_init(&control, job->result);

	if (error)
		connection->observer->message("warning: %s", error->cause);
	error_destroy(error);
	connection->control = &control;
	error = receive(job, connection, outcome);
	connection->control = NULL;
	proxy_answer_last(&control, error);
	return error;
}

struct error *remote_job_run(const struct remote_job *job, struct connection *connection,
			     struct remote_outcome *outcome)
{
	char nonce[COLLECTION_ID_LENGTH + 1];
	struct error *error;

	*outcome = (struct remote_outcome){};
	remote_job_make_id(nonce);
	error = connection_open(connection, job->address, job->install_directory, nonce);
	if (error)
		return error;
	connection->sends_input = job->sends_input;
	send_request(job, &connection->ssh.link);
	error = job->kind == JOB_COLLECT ? receive_as_proxy(job, connection, outcome) :
					   receive(job, connection, outcome);
	connection->observer->progress("");
	return error;
}
