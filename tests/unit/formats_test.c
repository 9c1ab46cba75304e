// SPDX-License-Identifier: GPL-2.0-only
/* The kept result of each format, cut and damaged at every offset. */
#include <fcntl.h>

#include "base/file.h"
#include "result/chunks.h"
#include "result/reader.h"
#include "tests/unit/recording.h"

#define SEGMENT "copy/segments/00000001"
#define MAX_CHUNKS 256

static struct buffer sound;
static size_t ends[MAX_CHUNKS + 1]; /* of so many chunks */
static size_t chunk_count;
static uint64_t types; /* a bit for each that was seen */

static void add(void *sum, uint64_t number)
{
	*(uint64_t *)sum += number * 0x9e3779b97f4a7c15 + 1;
}

static void add_sample(void *sum, const struct result_sample *sample)
{
	add(sum, sample->time + sample->weight + sample->thread + sample->stack);
}

/* Damage is itself told of as a gap. */
static void add_switch(void *sum, const struct result_switch *event)
{
	if (event->time)
		add(sum, event->time + event->thread + event->kind);
}

static void add_stack(void *sum, uint32_t number, const struct result_stack *stack)
{
	add(sum, number + stack->frames[0].offset + stack->depth);
}

static void add_task(void *sum, const struct result_track_event *task)
{
	add(sum, task->begin + task->end + task->label);
}

static void add_code(void *sum, const struct result_code *code)
{
	add(sum, code->start + code->time + strlen(code->name));
}

static void add_event(void *sum, const struct result_label *label,
		      const struct result_track_event *event)
{
	add(sum, event->begin + event->end + label->kind + strlen(label->name));
}

/* A sum over what is read with that segment, so that any part adds to any other. */
static uint64_t sum_of(const void *bytes, size_t size, bool is_whole)
{
	static const struct result_visitor visitor = { .sample = add_sample,
						       .switched = add_switch,
						       .stack = add_stack,
						       .thread_event = add_task,
						       .code = add_code,
						       .collection_event = add_event };
	AUTO_CLOSE int fd = open(SEGMENT, O_WRONLY);
	struct result_outcome outcome;
	struct result_reader reader;
	uint64_t sum = 0;

	if (file_write_all(fd, bytes, size) || ftruncate(fd, (off_t)size) ||
	    result_reader_init(&reader, "copy") || result_read(&reader, &visitor, &sum, &outcome))
		ck_abort_msg("it does not open");
	if (is_whole != (outcome.ended && !outcome.damaged))
		ck_abort_msg("it is wrongly marked, at a size of %zu", size);
	result_reader_deinit(&reader);
	return sum;
}

static void load_sample(int version)
{
	AUTO_FREE char *checkout = get_current_dir_name();
	AUTO_CLOSE int fd = -1;
	struct result_chunks chunks;

	enter_scratch();
	shell_output("cp -r '%s/tests/formats/%d/result' copy", checkout, version);
	fd = open(SEGMENT, O_RDONLY);
	sound.count = chunk_count = 0;
	ck_assert_int_eq(file_read_all(fd, 1 << 20, &sound), 0);
	result_chunks_init(&chunks, fd, sound.count);
	for (struct cursor in; chunk_count < MAX_CHUNKS && result_chunks_next(&chunks, &in);) {
		ends[++chunk_count] = chunks.position;
		for (; in.left; cursor_take(&in, cursor_varint(&in)))
			types |= UINT64_C(1) << cursor_varint(&in);
	}
	result_chunks_deinit(&chunks);
	ck_assert(chunk_count > 2 && ends[chunk_count] == sound.count);
}

START_TEST(the_sample_of_this_format_has_the_records_that_reports_rest_on)
{
	static const enum result_record_type wanted[] = {
		RESULT_RECORD_THREAD,	   RESULT_RECORD_MODULE,  RESULT_RECORD_CONTENT,
		RESULT_RECORD_STACK,	   RESULT_RECORD_SAMPLES, RESULT_RECORD_COUNTS,
		RESULT_RECORD_END,	   RESULT_RECORD_CGROUP,  RESULT_RECORD_COLLECTION_EVENT,
		RESULT_RECORD_SWITCHES,	   RESULT_RECORD_LABEL,	  RESULT_RECORD_THREAD_EVENTS,
		RESULT_RECORD_OPEN_EVENTS, RESULT_RECORD_CODE,
	};

	load_sample(RESULT_FORMAT_VERSION);
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		ck_assert_msg(types >> wanted[i] & 1, "it has no record of type %d", wanted[i]);
}

static void cut_and_damage(int version)
{
	uint64_t sums[MAX_CHUNKS + 1] = {};
	unsigned int seed = 1;

	load_sample(version);
	for (size_t i = 0; i <= chunk_count; i++)
		sums[i] = sum_of(sound.items, ends[i], i == chunk_count);
	ck_assert(sums[0] != sums[chunk_count]);
	for (size_t at = 0, chunk = 0; at < sound.count; at++) {
		uint8_t flips = 1 + rand_r(&seed) % 255;

		chunk += at == ends[chunk + 1];
		if (sum_of(sound.items, at, false) != sums[chunk])
			ck_abort_msg("a cut at %zu loses sound data", at);
		sound.items[at] ^= flips;
		if (sum_of(sound.items, sound.count, false) !=
		    sums[chunk_count] - (sums[chunk + 1] - sums[chunk]))
			ck_abort_msg("damage at %zu loses sound data", at);
		sound.items[at] ^= flips;
	}
}

START_TEST(a_cut_costs_what_follows_its_chunk_and_damage_only_its_chunk)
{
	cut_and_damage(RESULT_FORMAT_VERSION);
}

START_TEST(so_it_is_in_format_1)
{
	cut_and_damage(1);
}

UNIT_MAIN("formats", the_sample_of_this_format_has_the_records_that_reports_rest_on,
	  a_cut_costs_what_follows_its_chunk_and_damage_only_its_chunk, so_it_is_in_format_1)
