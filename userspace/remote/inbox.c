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
	return error_new("the target sent something that was not asked for");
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

/* The target has already announced the name that it would have there. */
static struct error *begin_saved(struct reception *reception, const char *suffix)
{
	bool is_spike = number_in(suffix, SPIKE);
	uint32_t number = number_in(suffix, is_spike ? SPIKE : DUMP);
	AUTO_FREE char *news = NULL;

	if (!number-- || (!is_spike && ++reception->dump_count > MAX_DUMPS))
		return refuse_frame();
	result_snapshot_init(&reception->saved, reception->own, is_spike ? SPIKE : DUMP, &number);
	if (reception->saved.failure)
		return result_snapshot_publish(&reception->saved);
	if (strcmp(suffix, reception->saved.suffix) != 0) {
		news = xasprintf("warning: %s%s cannot have that name here, and becomes %s%s",
				 reception->own->path, suffix, reception->own->path,
				 reception->saved.suffix);
		reception->connection->observer->message(news);
	}
	return NULL;
}

static struct error *begin_result(struct reception *reception, struct cursor *payload)
{
	const char *suffix = cursor_string(payload);
	uint64_t file_count = cursor_varint(payload), size = cursor_varint(payload);
	struct error *error;

	if (payload->failed || !reception->own || reception->arrival.directory ||
	    reception->has_arrived)
		return refuse_frame();
	error = *suffix ? begin_saved(reception, suffix) : NULL;
	reception->progress_time = clock_now();
	return error ?:
		       arrival_init(&reception->arrival,
				    *suffix ? &reception->saved.directory : reception->own,
				    file_count, size);
}

static void end_result(struct reception *reception, bool keep)
{
	arrival_end(&reception->arrival, keep);
	if (reception->saved.origin)
		result_snapshot_deinit(&reception->saved);
	reception->saved = (struct result_snapshot){};
}

void reception_deinit(struct reception *reception)
{
	end_result(reception, false);
	strings_deinit(&reception->spikes);
	free(reception->last_dump);
}

static void note_saved(struct reception *reception, const char *suffix)
{
	struct strings *spikes = &reception->spikes;

	if (text_starts_with(suffix + 1, DUMP)) {
		free(reception->last_dump);
		reception->last_dump = xstrdup(suffix);
		return;
	}
	vector_push(spikes, xstrdup(suffix));
	if (spikes->count <= reception->max_spikes)
		return;
	result_snapshot_remove(reception->own, spikes->items[0]);
	free(spikes->items[0]);
	memmove(spikes->items, spikes->items + 1, --spikes->count * sizeof(*spikes->items));
}

static struct error *acknowledge(struct reception *reception)
{
	bool is_saved = reception->saved.origin;
	struct error *error = is_saved ? result_snapshot_publish(&reception->saved) : NULL;

	if (error)
		return error;
	if (is_saved)
		note_saved(reception, reception->saved.suffix);
	reception->has_arrived = !is_saved;
	end_result(reception, true);
	link_send(&reception->connection->ssh.link, FRAME_RECEIPT, NULL, 0);
	return NULL;
}

static void show_progress(struct reception *reception)
{
	const struct remote_observer *observer = reception->connection->observer;
	const struct arrival *arrival = &reception->arrival;
	AUTO_FREE char *text = NULL;

	if (clock_now() - reception->progress_time < PROGRESS_INTERVAL)
		return;
	reception->progress_time = clock_now();
	text = xasprintf("%.1f MB of the result are still to come",
			 (double)(arrival->bytes_left + arrival->left) / MEGABYTE);
	observer->progress(text);
}

struct error *reception_take(struct reception *reception, struct frame *frame)
{
	struct error *error;

	if (frame->type == FRAME_RESULT)
		error = begin_result(reception, &frame->payload);
	else if (frame->type == FRAME_FILE && reception->arrival.directory)
		error = arrival_add_file(&reception->arrival, &frame->payload);
	else if (frame->type == FRAME_DATA && reception->arrival.directory)
		error = arrival_add_data(&reception->arrival, &frame->payload);
	else
		error = refuse_frame();
	if (error)
		return error;
	show_progress(reception);
	return arrival_is_whole(&reception->arrival) ? acknowledge(reception) : NULL;
}
