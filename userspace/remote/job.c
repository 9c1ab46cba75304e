// SPDX-License-Identifier: GPL-2.0-only
#include "remote/job.h"

#include <inttypes.h>
#include <sys/random.h>

#include "base/clock.h"
#include "remote/inbox.h"
#include "remote/proxy.h"

void errand_make_id(char id[COLLECTION_ID_LENGTH + 1])
{
	uint64_t number;

	if (getrandom(&number, sizeof(number), 0) != sizeof(number))
		number = clock_read(CLOCK_REALTIME);
	snprintf(id, COLLECTION_ID_LENGTH + 1, "%016" PRIx64, number);
}

static void send_request(const struct errand *errand, struct link *link)
{
	CLEANUP(buffer_deinit) struct buffer frame = {};

	buffer_varint(&frame, errand->job);
	buffer_varint(&frame, errand->patience);
	buffer_string(&frame, errand->id);
	buffer_string(&frame, errand->label);
	vector_for_each(word, errand->words)
		buffer_string(&frame, *word);
	link_set_patience(link, errand->patience);
	link_send(link, FRAME_REQUEST, frame.items, frame.count);
}

static struct error *take_outcome(const struct errand *errand, struct cursor *payload,
				  struct errand_outcome *outcome)
{
	uint8_t status = cursor_varint(payload);
	struct error *there = error_decode(payload), *error;

	outcome->status = status;
	if (!there && errand->result && !outcome->has_arrived)
		return error_remedy(error_new("there is no result on %s", errand->address->host),
				    "collect again; it was stopped before it had started");
	if (!there)
		return NULL;
	error = error_new("on %s: %s", errand->address->host, there->cause);
	error->usage = there->usage;
	error->remedy = steal(there->remedy);
	error_destroy(there);
	return error->usage && !error->remedy ? error_remedy(error, "see runsa -help") : error;
}

static struct error *receive(const struct errand *errand, struct connection *connection,
			     struct errand_outcome *outcome)
{
	CLEANUP(reception_deinit)
	struct reception reception = { connection, errand->result, errand->max_spikes };
	struct ssh *ssh = &connection->ssh;
	struct error *error = NULL;
	struct frame frame;

	while (!error && connection_next(connection, &frame)) {
		if (frame.type == FRAME_OUTCOME) {
			ssh_end(ssh, true);
			outcome->is_left_behind = reception.arrival.directory;
			return take_outcome(errand, &frame.payload, outcome);
		}
		if (frame.type == FRAME_ANSWER && connection->control)
			proxy_answer(connection->control, &frame.payload,
				     reception.last_dump ?: "");
		else
			error = reception_take(&reception, &frame);
		outcome->has_arrived = reception.has_arrived;
	}
	ssh_end(ssh, error);
	outcome->is_left_behind = errand->result && !outcome->has_arrived;
	return error ?:
		       error_remedy(error_new("the link to %s %s", ssh->address->host,
					      ssh->link.failure),
				    "check the network and the target");
}

static struct error *receive_as_proxy(const struct errand *errand, struct connection *connection,
				      struct errand_outcome *outcome)
{
	CLEANUP(control_deinit) struct control control;
	struct error *error = control_init(&control, errand->result);
	AUTO_FREE char *warning = error ? xasprintf("warning: %s", error->cause) : NULL;

	if (warning)
		connection->observer->message(warning);
	error_destroy(error);
	connection->control = &control;
	error = receive(errand, connection, outcome);
	connection->control = NULL;
	proxy_answer_last(&control, error);
	return error;
}

struct error *errand_run(const struct errand *errand, struct connection *connection,
			 struct errand_outcome *outcome)
{
	char nonce[COLLECTION_ID_LENGTH + 1];
	struct error *error;

	*outcome = (struct errand_outcome){};
	errand_make_id(nonce);
	error = connection_open(connection, errand->address, errand->install_directory, nonce);
	if (error)
		return error;
	connection->sends_input = errand->sends_input;
	send_request(errand, &connection->ssh.link);
	error = errand->job == JOB_COLLECT ? receive_as_proxy(errand, connection, outcome) :
					     receive(errand, connection, outcome);
	connection->observer->progress("");
	return error;
}
