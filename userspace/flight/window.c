// SPDX-License-Identifier: GPL-2.0-only
#include "flight/window.h"

#include <errno.h>

#include "base/clock.h"
#include "record/contents.h"

#define PARTS 10
#define SHORTEST_SEGMENT (100 * MILLISECOND)
#define SMALLEST_SEGMENT 4096

void window_init(struct window *window, struct feature_context *context)
{
	*window = (struct window){ context, context->plan->window, context->plan->data_limit,
				   .retained.directory = context->directory };
	context->contents->retained = &window->retained;
}

void window_deinit(struct window *window)
{
	vector_deinit_each(segment, &window->segments, stats_deinit(&segment->before));
	map_free_values(&window->retained.files);
}

static const struct segment_start *current(const struct window *window)
{
	return &window->segments.items[window->segments.count - 1];
}

bool window_wants_segment(const struct window *window, uint64_t time)
{
	return time - current(window)->before.counts.time >=
		       MAX(window->length / PARTS, SHORTEST_SEGMENT) ||
	       (window->data_limit &&
		window->context->writer->bytes_written - current(window)->bytes_before >
			MAX(window->data_limit / PARTS, SMALLEST_SEGMENT));
}

/* Samples that wait for an unwind table will be in a later segment, and count there. */
void window_open_segment(struct window *window)
{
	struct result_writer *writer = window->context->writer;
	struct segment_start segment = { writer->segment, writer->bytes_written,
					 stats_copy(&window->context->stats) };
	struct result_counts *counts = &segment.before.counts;

	counts->taken -= counts->stored - writer->sample_count;
	counts->stored = writer->sample_count;
	vector_push(&window->segments, segment);
	window->context->oldest = window->segments.items[0];
	result_add_window(writer, &(struct result_window){ window->length,
							   clock_read(CLOCK_REALTIME), *counts });
	result_writer_flush(writer);
}

static void drop_first(struct window *window)
{
	struct segment_start *first = window->segments.items;
	AUTO_FREE char *name = xasprintf(RESULT_SEGMENT_NAME, first->number);

	unlinkat(window->context->directory->segments, name, 0);
	stats_deinit(&first->before);
	vector_remove(&window->segments, 0);
	window->context->oldest = *first;
}

static bool first_is_old(const struct window *window, uint64_t time)
{
	return window->segments.count > 1 &&
	       window->segments.items[1].before.counts.time + window->length <= time;
}

static bool is_too_large(const struct window *window)
{
	return window->data_limit && window->segments.count > 2 &&
	       feature_data_size(window->context) > window->data_limit;
}

void window_slide(struct window *window, uint64_t time)
{
	size_t count = window->segments.count;

	while (first_is_old(window, time))
		drop_first(window);
	if (is_too_large(window))
		result_add_note(window->context->writer,
				"the ring buffer reached its data limit, and so "
				"holds less time; -data-limit raises that");
	while (is_too_large(window))
		drop_first(window);
	if (window->segments.count < count)
		contents_forget(window->context->contents, window->segments.items[0].number);
}

static void write_ending(const struct window *window, struct result_snapshot *snapshot,
			 const char *note, const char *reason)
{
	struct result_writer writer;

	result_writer_init_instead(&writer, &snapshot->directory, window->context->writer);
	stats_write(&current(window)->before, &window->context->oldest.before, &writer);
	if (note)
		result_add_note(&writer, note);
	result_add_end(&writer, reason);
	if (!result_writer_flush(&writer))
		snapshot->failure = writer.error->code ?: EIO;
	result_writer_deinit(&writer);
}

void window_save(const struct window *window, struct result_snapshot *snapshot, const char *note,
		 const char *reason)
{
	map_for_each(slot, &window->retained.files) {
		const struct retained_file *file = slot->value;

		if (file->segment >= window->segments.items[0].number)
			result_snapshot_add_file(snapshot, file->hash);
	}
	for (size_t i = 0; i + 1 < window->segments.count; i++)
		result_snapshot_add_segment(snapshot, window->segments.items[i].number);
	if (!snapshot->failure)
		write_ending(window, snapshot, note, reason);
}
