// SPDX-License-Identifier: GPL-2.0-only
#include "remote/inbox.h"

#include "base/clock.h"
#include "base/text.h"

#define MAX_DUMPS 10000
#define MAX_NUMBER_DIGITS 9
#define PROGRESS_INTERVAL (SECOND / 2)
#define MEGABYTE (1 << 20)
#define SPIKE "spike"
#define DUMP "dump"

static struct error *refuse_frame(void)
{
	return error_new("the remote host sent something that was not asked for");
}

/* The number in a @suffix of that @kind, or 0. */
static uint32_t number_in(const char *suffix, const char *kind)
{
	uint64_t number;

	if (*suffix != '-' || !text_starts_with(suffix + 1, kind))
		return 0;
	suffix += 1 + strlen(kind);
	return strlen(suffix) <= MAX_NUMBER_DIGITS && text_to_number(suffix, &number) ? number : 0;
}

/* The remote host has already announced the name that it would have there. */
static struct error *begin_saved(struct inbox *inbox, const char *suffix)
{
	bool is_spike = number_in(suffix, SPIKE);
	uint32_t number = number_in(suffix, is_spike ? SPIKE : DUMP);

	if (!number-- || (!is_spike && ++inbox->dump_count > MAX_DUMPS))
		return refuse_frame();
	result_snapshot_init(&inbox->saved, inbox->own, is_spike ? SPIKE : DUMP, &number);
	if (inbox->saved.failure)
		return result_snapshot_publish(&inbox->saved);
	if (strcmp(suffix, inbox->saved.suffix) != 0)
		inbox->connection->observer->message(
			"warning: %s%s cannot have that name here, and becomes %s%s",
			inbox->own->path, suffix, inbox->own->path, inbox->saved.suffix);
	return NULL;
}

static struct error *begin_result(struct inbox *inbox, struct cursor *payload)
{
	const char *suffix = cursor_string(payload);
	uint64_t file_count = cursor_varint(payload), size = cursor_varint(payload);
	struct error *error;

	if (payload->failed || !inbox->own || inbox->receiver.directory || inbox->has_arrived)
		return refuse_frame();
	error = *suffix ? begin_saved(inbox, suffix) : NULL;
	inbox->progress_time = clock_now();
	return error ?:
		       receiver_init(&inbox->receiver,
				     *suffix ? &inbox->saved.directory : inbox->own, file_count,
				     size);
}

static void end_result(struct inbox *inbox, bool keep)
{
	receiver_end(&inbox->receiver, keep);
	if (inbox->saved.origin)
		result_snapshot_deinit(&inbox->saved);
	inbox->saved = (struct result_snapshot){};
}

void inbox_deinit(struct inbox *inbox)
{
	end_result(inbox, false);
	strings_deinit(&inbox->spikes);
	free(inbox->last_dump);
}

static void note_saved(struct inbox *inbox, const char *suffix)
{
	struct strings *spikes = &inbox->spikes;

	if (text_starts_with(suffix + 1, DUMP)) {
		free(inbox->last_dump);
		inbox->last_dump = xstrdup(suffix);
		return;
	}
	vector_push(spikes, xstrdup(suffix));
	if (spikes->count <= inbox->max_spikes)
		return;
	result_snapshot_remove(inbox->own, spikes->items[0]);
	free(spikes->items[0]);
	vector_remove(spikes, 0);
}

static struct error *acknowledge(struct inbox *inbox)
{
	bool is_saved = inbox->saved.origin;
	struct error *error = is_saved ? result_snapshot_publish(&inbox->saved) : NULL;

	if (error)
		return error;
	if (is_saved)
		note_saved(inbox, inbox->saved.suffix);
	inbox->has_arrived = !is_saved;
	end_result(inbox, true);
	link_send(&inbox->connection->ssh.link, FRAME_RECEIPT, NULL, 0);
	return NULL;
}

static void show_progress(struct inbox *inbox)
{
	const struct receiver *receiver = &inbox->receiver;
	AUTO_FREE char *text = NULL;

	if (clock_now() - inbox->progress_time < PROGRESS_INTERVAL)
		return;
	inbox->progress_time = clock_now();
	text = xasprintf("%.1f MB of the result are still to come",
			 (double)(receiver->bytes_left + receiver->left) / MEGABYTE);
	inbox->connection->observer->progress(text);
}

struct error *inbox_take(struct inbox *inbox, struct frame *frame)
{
	struct error *error;

	if (frame->type == FRAME_RESULT)
		error = begin_result(inbox, &frame->payload);
	else if (frame->type == FRAME_FILE && inbox->receiver.directory)
		error = receiver_add_file(&inbox->receiver, &frame->payload);
	else if (frame->type == FRAME_DATA && inbox->receiver.directory)
		error = receiver_add_data(&inbox->receiver, &frame->payload);
	else
		error = refuse_frame();
	if (error)
		return error;
	show_progress(inbox);
	return receiver_is_whole(&inbox->receiver) ? acknowledge(inbox) : NULL;
}
