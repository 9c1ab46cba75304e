// SPDX-License-Identifier: GPL-2.0-only
/* What the writer writes, the reader finds, whatever has become of the rest. */
#include "result/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/file.h"
#include "profile/query.h"
#include "tests/unit/recording.h"

#define SEGMENT "r000/segments/00000001"
#define CHUNKS 5
#define SAMPLES_PER_CHUNK UINT64_C(20)

static struct recording recording;
static size_t chunk_ends[CHUNKS];

static void start(void)
{
	struct result_run run = plain_run();

	recording_start(&recording, &run);
}

/* Each chunk has samples and counts; the first defines the thread, and the last ends the result. */
static void record_chunks(struct buffer *segment)
{
	AUTO_CLOSE int fd = -1;

	enter_scratch();
	start();
	recording_module(&recording, 1, RESULT_MODULE_ANONYMOUS, "");
	for (int i = 0; i < CHUNKS; i++) {
		recording_samples(&recording, 1, i % 2, SAMPLES_PER_CHUNK);
		recording.counts.filtered += 3;
		recording.counts.taken += SAMPLES_PER_CHUNK + 3;
		result_add_counts(&recording.writer, &recording.counts);
		if (i == CHUNKS - 1)
			result_add_end(&recording.writer, "done");
		result_writer_flush(&recording.writer);
		chunk_ends[i] = recording.writer.bytes_written;
	}
	recording_abandon(&recording);
	fd = open(SEGMENT, O_RDONLY);
	ck_assert_int_eq(file_read_all(fd, 1 << 20, segment), 0);
}

static void rewrite(const void *bytes, size_t size)
{
	AUTO_CLOSE int fd = open(SEGMENT, O_WRONLY);

	ck_assert_int_eq(file_write_all(fd, bytes, size), 0);
	ck_assert_int_eq(ftruncate(fd, (off_t)size), 0);
}

static void count_sample(void *context, const struct profile_sample *sample)
{
	ck_assert_ptr_nonnull(sample->stack->leaf.function->name);
	++*(uint64_t *)context;
}

/* Reads the result, checks that its counts balance, and returns them. */
static struct result_counts audit(bool *complete)
{
	struct result_counts counts;
	struct profile profile;
	struct profile_query query;
	uint64_t visited = 0;

	assert_ok(profile_init(&profile, "r000"));
	profile_query_init(&query, &profile, NULL);
	assert_ok(profile_replay(&query, count_sample, &visited));
	counts = profile.outcome.counts;
	*complete = profile_is_complete(&profile);
	profile_query_deinit(&query);
	profile_deinit(&profile);
	ck_assert_uint_eq(counts.stored, visited);
	ck_assert_uint_eq(counts.taken, counts.stored + counts.lost + counts.filtered);
	return counts;
}

static uint64_t stored_in_partial_result(void)
{
	bool complete;
	uint64_t stored = audit(&complete).stored;

	ck_assert(!complete);
	return stored;
}

static struct result_sample random_sample(unsigned int *seed)
{
	struct result_sample sample = { .time = (uint64_t)rand_r(seed) << 33 };

	sample.weight = rand_r(seed) % 4 ? 1000 : UINT64_MAX - rand_r(seed);
	sample.thread = rand_r(seed);
	sample.stack = rand_r(seed);
	sample.cpu = rand_r(seed) % RESULT_MAX_CPUS;
	sample.event = rand_r(seed) % RESULT_MAX_EVENTS;
	return sample;
}

static void compare_sample(void *seed, const struct result_sample *sample)
{
	struct result_sample expected = random_sample(seed);

	if (memcmp(sample, &expected, offsetof(struct result_sample, sections)) != 0 ||
	    sample->sections.left)
		ck_abort_msg("a sample came back changed");
}

START_TEST(samples_come_back_exactly_across_chunks_and_segments)
{
	struct result_run run = plain_run();
	struct result_outcome outcome;
	struct result_reader reader;
	unsigned int seed = 1;

	enter_scratch();
	run.event_count = RESULT_MAX_EVENTS;
	recording_start(&recording, &run);
	for (int i = 1; i <= 100000; i++) {
		struct result_sample sample = random_sample(&seed);

		result_add_sample(&recording.writer, &sample);
		if (i % 40000 == 0)
			result_writer_next_segment(&recording.writer);
	}
	recording_finish(&recording);
	seed = 1;
	assert_ok(result_reader_init(&reader, NULL));
	assert_ok(result_read(&reader, &(struct result_visitor){ .sample = compare_sample }, &seed,
			      &outcome));
	ck_assert_uint_eq(outcome.counts.stored, 100000);
	ck_assert(outcome.ended && !outcome.damaged);
	ck_assert_str_eq(reader.run.processor, "Test CPU");
	result_reader_deinit(&reader);
}

START_TEST(a_result_cut_at_any_offset_keeps_its_whole_chunks)
{
	CLEANUP(buffer_deinit) struct buffer sound = {};
	size_t whole = 0;
	bool complete;

	record_chunks(&sound);
	ck_assert_uint_eq(audit(&complete).lost, 0);
	ck_assert(complete);
	for (size_t size = 0; size < sound.count; size++) {
		whole += size == chunk_ends[whole];
		rewrite(sound.items, size);
		ck_assert_uint_eq(stored_in_partial_result(), whole * SAMPLES_PER_CHUNK);
	}
}

START_TEST(a_damaged_byte_costs_only_its_chunk)
{
	CLEANUP(buffer_deinit) struct buffer bytes = {};
	unsigned int seed = 1;

	record_chunks(&bytes);
	for (size_t at = 0; at < bytes.count; at++) {
		uint8_t flips = 1 + rand_r(&seed) % 255;
		struct result_counts counts;
		bool complete;

		bytes.items[at] ^= flips;
		rewrite(bytes.items, bytes.count);
		bytes.items[at] ^= flips;
		counts = audit(&complete);
		ck_assert(!complete);
		ck_assert_uint_eq(counts.stored, (CHUNKS - 1) * SAMPLES_PER_CHUNK);
		ck_assert_uint_eq(counts.lost, at < chunk_ends[CHUNKS - 2] ? SAMPLES_PER_CHUNK : 0);
	}
}

START_TEST(samples_whose_definitions_were_lost_are_unknown)
{
	CLEANUP(buffer_deinit) struct buffer bytes = {};

	record_chunks(&bytes);
	rewrite(bytes.items + 1, bytes.count - 1);
	ck_assert_str_eq(samples_by("process,module", NULL), "[unknown]|[unknown]|80\n");
	assert_contains(shell_output("cat err"), "damaged");
}

START_TEST(a_result_without_a_sound_chunk_still_reports)
{
	CLEANUP(buffer_deinit) struct buffer bytes = {};

	record_chunks(&bytes);
	rewrite("", 0);
	ck_assert_str_eq(json_query("summary", "j['complete'], j['sampler']"),
			 "(False, 'unknown')");
	assert_contains(shown((struct show_options){ .report = "summary" }, NULL, NULL), "partial");
	ck_assert_str_eq(samples_by(NULL, NULL), "");
	ck_assert_str_eq(shown((struct show_options){ .export_format = "folded" }, NULL, NULL), "");
}

static void append_chunk(struct buffer *segment, const struct buffer *records)
{
	uint8_t frame[4096];
	size_t size = ZSTD_compress(frame, sizeof(frame), records->items, records->count, 1);
	struct result_chunk_header header = { RESULT_CHUNK_MAGIC, size, XXH3_64bits(frame, size) };

	buffer_append(segment, &header, sizeof(header));
	buffer_append(segment, frame, size);
}

/* The records of a small result that has every type, before they are packed. */
static void record_every_type(struct buffer *records)
{
	enter_scratch();
	start();
	recording_module(&recording, 1, RESULT_MODULE_KERNEL, "");
	recording_kallsyms(&recording, 1, "1000 T a\n2000 T b\n");
	recording.next.stack = RESULT_NO_CALLERS;
	for (uint64_t address = 0x2000; address >= 0x1000; address -= 0x800)
		recording.next.stack = result_intern_stack(
			&recording.writer,
			&(struct result_stack){ recording.next.stack, RESULT_STACK_WHOLE, 1,
						&(struct result_frame){ 1, address } });
	recording_repeat(&recording, 9);
	result_add_mark(&recording.writer, recording.next.time, "mark");
	result_add_pause(&recording.writer, 0, recording.next.time - 1);
	result_add_share(&recording.writer, &(struct result_share){ 0, 0, 4, 2 });
	result_add_note(&recording.writer, "note");
	result_add_counts(&recording.writer, &recording.counts);
	result_add_end(&recording.writer, "done");
	buffer_append(records, recording.writer.records.items, recording.writer.records.count);
	recording_abandon(&recording);
}

static void show_any_stacks(size_t turn)
{
	static const char *const kinds[] = { "callstacks", "top-down", "callers" };
	struct error *error = show_report(&(struct show_options){
		.report = kinds[turn % ARRAY_SIZE(kinds)], .output = "/dev/null" });

	if (error)
		assert_error(error, "has no call stacks");
}

START_TEST(crafted_records_with_good_checksums_are_survived)
{
	static const struct show_options views[] = {
		{ .report = "summary" },
		{ .report = "summary", .format = "csv" },
		{ .report = "hw-events", .format = "json" },
		{ .export_format = "folded" },
		{ .report = "timeline" },
		{ .report = "timeline", .format = "json" },
	};
	CLEANUP(buffer_deinit) struct buffer sound = {};
	unsigned int seed = 1, completes = 0;

	record_every_type(&sound);
	for (int round = 0; round < 2000; round++) {
		CLEANUP(buffer_deinit) struct buffer records = {};
		CLEANUP(buffer_deinit) struct buffer segment = {};
		bool complete;

		buffer_append(&records, sound.items, sound.count);
		for (int i = 0; i < 3; i++)
			records.items[rand_r(&seed) % sound.count] = rand_r(&seed) >>
								     (round % 2 * 28);
		append_chunk(&segment, &records);
		rewrite(segment.items, segment.count);
		audit(&complete);
		completes += complete;
		shown(views[round / 2 % ARRAY_SIZE(views)], NULL, NULL);
		show_any_stacks(round / 2);
	}
	ck_assert(completes > 0 && completes < 2000);
}

START_TEST(records_of_unknown_types_are_skipped)
{
	CLEANUP(buffer_deinit) struct buffer records = {};
	CLEANUP(buffer_deinit) struct buffer segment = {};
	bool complete;

	record_every_type(&records);
	buffer_append(&records, "\x7f\x03new", 5);
	append_chunk(&segment, &records);
	rewrite(segment.items, segment.count);
	ck_assert_uint_eq(audit(&complete).stored, 9);
	ck_assert(complete);
}

START_TEST(a_file_of_false_headers_is_read_in_bounded_time)
{
	const struct result_chunk_header header = { RESULT_CHUNK_MAGIC, 4 << 20, 0 };
	CLEANUP(buffer_deinit) struct buffer bytes = {};

	record_chunks(&bytes);
	while (bytes.count < 12 << 20)
		buffer_append(&bytes, &header, sizeof(header));
	rewrite(bytes.items, bytes.count);
	ck_assert_uint_eq(stored_in_partial_result(), CHUNKS * SAMPLES_PER_CHUNK);
}

START_TEST(links_and_fifos_in_a_result_are_not_read)
{
	CLEANUP(buffer_deinit) struct buffer bytes = {};

	record_chunks(&bytes);
	shell_output("mv " SEGMENT " outside && ln -s $PWD/outside " SEGMENT);
	ck_assert_uint_eq(stored_in_partial_result(), 0);
	shell_output("rm " SEGMENT " r000/version && mkfifo " SEGMENT " r000/version");
	ck_assert_uint_eq(stored_in_partial_result(), 0);
}

START_TEST(a_stored_file_must_match_its_name)
{
	CLEANUP(buffer_deinit) struct buffer records = {};
	struct result_reader reader;

	record_every_type(&records);
	ck_assert_str_eq(samples_by("function", NULL), "a|9\n");
	shell_output("for file in r000/files/*; do echo >>$file; done");
	ck_assert_uint_eq(stored_in_partial_result(), 9);
	ck_assert_str_eq(samples_by("function", NULL), "[kernel]|9\n");
	assert_ok(result_reader_init(&reader, "r000"));
	ck_assert_int_eq(result_reader_open_file(&reader, "../version"), -EBADMSG);
	ck_assert_int_eq(result_reader_open_file(&reader, ""), -EBADMSG);
	result_reader_deinit(&reader);
}

START_TEST(a_missing_segment_counts_as_lost)
{
	bool complete;

	enter_scratch();
	start();
	recording_samples(&recording, 1, 0, 7);
	result_writer_next_segment(&recording.writer);
	recording_samples(&recording, 1, 0, 2);
	recording_finish(&recording);
	ck_assert_int_eq(unlink(SEGMENT), 0);
	ck_assert_uint_eq(audit(&complete).lost, 7);
	ck_assert(!complete);
}

START_TEST(a_failed_write_is_reported_and_keeps_what_came_before)
{
	struct rlimit before, limit;

	enter_scratch();
	start();
	recording_samples(&recording, 1, 0, 5);
	ck_assert(result_writer_flush(&recording.writer));
	getrlimit(RLIMIT_FSIZE, &before);
	limit = (struct rlimit){ recording.writer.bytes_written + 10, before.rlim_max };
	signal(SIGXFSZ, SIG_IGN);
	recording_samples(&recording, 1, 0, 5);
	setrlimit(RLIMIT_FSIZE, &limit);
	result_writer_flush(&recording.writer);
	setrlimit(RLIMIT_FSIZE, &before);
	assert_error(steal(recording.writer.error), "cannot write to the result 'r000'");
	recording_abandon(&recording);
	ck_assert_uint_eq(stored_in_partial_result(), 5);
}

START_TEST(what_is_not_a_readable_result_is_refused)
{
	struct result_reader reader;

	enter_scratch();
	assert_error(result_reader_init(&reader, NULL), "has a default name");
	assert_error(result_reader_init(&reader, "absent"), "No such file");
	assert_error(result_reader_init(&reader, "."), "not a runsa result");
	start();
	recording_finish(&recording);
	put_file("r000/version", RESULT_VERSION_PREFIX "99\n");
	assert_error(result_reader_init(&reader, NULL), "has format 99");
}

UNIT_MAIN("reader", samples_come_back_exactly_across_chunks_and_segments,
	  a_result_cut_at_any_offset_keeps_its_whole_chunks, a_damaged_byte_costs_only_its_chunk,
	  samples_whose_definitions_were_lost_are_unknown,
	  a_result_without_a_sound_chunk_still_reports,
	  crafted_records_with_good_checksums_are_survived, records_of_unknown_types_are_skipped,
	  a_file_of_false_headers_is_read_in_bounded_time, links_and_fifos_in_a_result_are_not_read,
	  a_stored_file_must_match_its_name, a_missing_segment_counts_as_lost,
	  a_failed_write_is_reported_and_keeps_what_came_before,
	  what_is_not_a_readable_result_is_refused)
