// SPDX-License-Identifier: GPL-2.0-only
/* Reading a result from end to end: its segments, their chunks, and the records in those. */
#include "base/progress.h"
#include "result/chunks.h"
#include "result/decode.h"
#include "result/sections.h"

/* The first valid run is the result's. A chunk with another belongs to some other result. */
static bool accept_run(struct result_reader *reader, struct cursor in)
{
	struct buffer *known = &reader->run_record;
	struct result_run run;

	if (known->count)
		return in.left == known->count && !memcmp(in.position, known->items, in.left);
	if (!result_decode_run(in, &run))
		return false;
	buffer_append(known, in.position, in.left);
	return result_decode_run(cursor_over(known->items, known->count), &reader->run);
}

static void note_gap(struct reading *reading)
{
	if (reading->visitor->switched)
		reading->visitor->switched(reading->context,
					   &(struct result_switch){ .kind = RESULT_SWITCH_GAP });
}

static void note_damage(struct reading *reading)
{
	reading->outcome->damaged = true;
	note_gap(reading);
}

/* Returns whether it was a run of records of this result. */
static bool read_chunk(struct reading *reading, struct cursor records)
{
	struct cursor payload;

	if (result_section_take(&records, &payload) != RESULT_RECORD_RUN ||
	    !accept_run(reading->reader, payload))
		return false;
	reading->sections = (struct cursor){};
	while (records.left) {
		uint64_t type = result_section_take(&records, &payload);

		result_decode(reading, type, &payload);
		if (payload.failed)
			note_damage(reading);
	}
	return !records.failed;
}

static struct error *read_segment(struct reading *reading, const struct result_segment *segment)
{
	AUTO_CLOSE int fd = result_reader_open_segment(reading->reader, segment);
	struct result_chunks chunks;
	struct cursor records;

	if (fd < 0 && !result_is_damage(-fd))
		return error_errno(-fd, "cannot read the result '%s'", reading->reader->path);
	if (fd < 0) {
		note_damage(reading);
		return NULL;
	}
	if (reading->visitor->segment)
		reading->visitor->segment(reading->context);
	result_chunks_init(&chunks, fd, segment->size);
	for (bool more = true; more;) {
		uint64_t skipped = chunks.skipped;

		progress_note("reading %s: %.0f%%", reading->reader->path,
			      100 * (reading->bytes_before + (double)chunks.position) /
				      (reading->bytes + 1));
		more = result_chunks_next(&chunks, &records);
		if (chunks.skipped > skipped)
			note_damage(reading);
		if (more && !read_chunk(reading, records))
			note_damage(reading);
	}
	result_chunks_deinit(&chunks);
	reading->bytes_before += (double)segment->size;
	return NULL;
}

static void leave_out(struct result_counts *counts, const struct result_counts *before)
{
	counts->taken -= MIN(before->taken, counts->taken);
	counts->stored -= MIN(before->stored, counts->stored);
	counts->lost -= MIN(before->lost, counts->lost);
	counts->filtered -= MIN(before->filtered, counts->filtered);
	counts->throttled -= MIN(before->throttled, counts->throttled);
	counts->sideband_lost -= MIN(before->sideband_lost, counts->sideband_lost);
}

/* The counts may be older than the last samples, or count samples that were not found. */
static void balance_counts(const struct reading *reading)
{
	struct result_counts *counts = &reading->outcome->counts;

	reading->outcome->damaged |= reading->samples < counts->stored;
	counts->stored = reading->samples;
	counts->taken = MAX(counts->taken, counts->stored + counts->lost + counts->filtered);
	counts->lost = counts->taken - counts->stored - counts->filtered;
	counts->time = MAX(counts->time, reading->last_time);
}

struct error *result_read(struct result_reader *reader, const struct result_visitor *visitor,
			  void *context, struct result_outcome *outcome)
{
	struct reading reading = {
		.reader = reader, .visitor = visitor, .context = context, .outcome = outcome
	};
	struct error *error = NULL;

	*outcome = (struct result_outcome){ .damaged = reader->damaged };
	vector_for_each(segment, &reader->list)
		reading.bytes += (double)segment->size;
	for (size_t i = 0; i < reader->list.count && !error; i++) {
		const struct result_segment *segment = &reader->list.items[i];

		if (i && !segment->added && segment->number != segment[-1].number + 1)
			note_gap(&reading);
		error = read_segment(&reading, segment);
	}
	leave_out(&outcome->counts, &outcome->window.before);
	if (visitor->sample)
		balance_counts(&reading);
	vector_deinit(&reading.frames);
	return error;
}
