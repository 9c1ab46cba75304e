// SPDX-License-Identifier: GPL-2.0-only
/*
 * Results. The first part of an input says how to look at the result. Each of the others is a
 * record's type and its payload, or a step in the layout. Lengths, compression and checksums are
 * added here, so a change to any byte reaches the records.
 */
#include <fcntl.h>
#include <xxhash.h>

#include "base/file.h"
#include "cli/export_table.h"
#include "report/live.h"
#include "report/report.h"
#include "result/chunks.h"
#include "tests/fuzz/specimen.h"

#define RESULT "result"
#define COPY "copy"
#define MAX_SEGMENTS 8
#define SHOWN_ROWS 10

enum step {
	STEP_CHUNK = 'A',
	STEP_SEGMENT,
	STEP_LOST_SEGMENT,
	STEP_ADDITION,
	STEP_LOOSE_RECORDS, /* the bytes go among the records as they are */
	STEP_LOOSE_BYTES, /* and here between the chunks */
	STEP_FRAME, /* they are a chunk's zstd frame */
};

enum look_flag {
	LOOK_WAITS = 1 << 0,
	LOOK_NARROW = 1 << 1,
	LOOK_LIMITED = 1 << 2,
	LOOK_RANGE = 1 << 3,
	LOOK_AFTER_SPECIMEN = 1 << 4,
	LOOK_BEFORE_SPECIMEN = 1 << 5,
	LOOK_NEGATED = 1 << 6,
	LOOK_FINE = 1 << 7,
};

/* A column counts from 1. The filter's value follows. */
struct look {
	uint8_t kind;
	uint8_t format;
	uint8_t flags;
	uint8_t groups[2];
	uint8_t filter;
};

struct layout {
	struct buffer run;
	struct buffer records;
	struct buffer segment;
	uint32_t number;
	bool is_addition;
};

static ZSTD_CCtx *compressor;
static struct result_directory copy;
static size_t report_count, format_count, export_count;

static void add_frame(struct layout *layout, struct cursor frame)
{
	struct result_chunk_header header = { RESULT_CHUNK_MAGIC, frame.left,
					      XXH3_64bits(frame.position, frame.left) };

	buffer_append(&layout->segment, &header, sizeof(header));
	buffer_append(&layout->segment, frame.position, frame.left);
}

static void end_chunk(struct layout *layout)
{
	CLEANUP(buffer_deinit) struct buffer plain = {};
	CLEANUP(buffer_deinit) struct buffer frame = {};

	if (!layout->records.count)
		return;
	buffer_append(&plain, layout->run.items, layout->run.count);
	buffer_append(&plain, layout->records.items, layout->records.count);
	vector_reserve(&frame, ZSTD_compressBound(plain.count));
	frame.count = ZSTD_compressCCtx(compressor, frame.items, frame.capacity, plain.items,
					plain.count, ZSTD_minCLevel());
	REQUIRE(!ZSTD_isError(frame.count));
	add_frame(layout, fuzz_over(&frame));
	layout->records.count = 0;
}

static void end_segment(struct layout *layout)
{
	AUTO_FREE char *path =
		xasprintf(RESULT "/" RESULT_SEGMENTS_DIRECTORY "/%s" RESULT_SEGMENT_NAME,
			  layout->is_addition ? RESULT_ADDITION_PREFIX : "", ++layout->number);

	end_chunk(layout);
	if (layout->number <= MAX_SEGMENTS)
		fuzz_write(path, fuzz_over(&layout->segment));
	layout->segment.count = 0;
}

static void add_record(struct buffer *records, uint8_t type, struct cursor payload)
{
	buffer_varint(records, type);
	buffer_varint(records, payload.left);
	buffer_append(records, payload.position, payload.left);
}

static void add_part(struct layout *layout, struct cursor part)
{
	uint8_t kind = cursor_u8(&part);

	if (kind == RESULT_RECORD_RUN || (kind >= STEP_CHUNK && kind != STEP_LOOSE_RECORDS))
		end_chunk(layout);
	switch (kind) {
	case RESULT_RECORD_RUN:
		layout->run.count = 0;
		add_record(&layout->run, kind, part);
		break;
	case STEP_CHUNK:
		break;
	case STEP_SEGMENT ... STEP_ADDITION:
		end_segment(layout);
		layout->number += kind == STEP_LOST_SEGMENT;
		layout->is_addition = kind == STEP_ADDITION;
		break;
	case STEP_LOOSE_RECORDS:
	case STEP_LOOSE_BYTES:
		buffer_append(kind == STEP_LOOSE_BYTES ? &layout->segment : &layout->records,
			      part.position, part.left);
		break;
	case STEP_FRAME:
		add_frame(layout, part);
		break;
	default:
		add_record(&layout->records, kind, part);
	}
}

static void lay_out(struct cursor parts)
{
	struct layout layout = {};

	specimen_empty(RESULT);
	while (parts.left)
		add_part(&layout, fuzz_part(&parts));
	end_segment(&layout);
	buffer_deinit(&layout.run);
	buffer_deinit(&layout.records);
	buffer_deinit(&layout.segment);
}

static const char *column_of(uint8_t number)
{
	return number && number <= COLUMN_COUNT ? profile_columns[number - 1].title : NULL;
}

static struct look take_look(struct cursor *in, struct show_options *options)
{
	struct cursor part = fuzz_part(in);
	AUTO_FREE char *value = NULL;
	struct look look;

	cursor_copy(&part, &look, sizeof(look));
	value = fuzz_text(&part);
	options->result = look.flags & LOOK_BEFORE_SPECIMEN ? SPECIMEN : RESULT;
	if (look.flags & (LOOK_AFTER_SPECIMEN | LOOK_BEFORE_SPECIMEN))
		options->baseline = look.flags & LOOK_AFTER_SPECIMEN ? SPECIMEN : RESULT;
	options->time_filter = look.flags & LOOK_RANGE ? "10ms:70ms" : NULL;
	if (column_of(look.filter))
		vector_push(&options->filters,
			    xasprintf("%s%s=%s", column_of(look.filter),
				      look.flags & LOOK_NEGATED ? "!" : "", value));
	return look;
}

static bool show(struct show_options *options, bool has_sources, struct cursor parts)
{
	bool is_shown;

	if (has_sources)
		vector_push(&options->source_folders, xstrdup(SPECIMEN_SOURCES));
	lay_out(parts);
	is_shown = specimen_show(*options);
	strings_deinit(&options->filters);
	strings_deinit(&options->groups);
	strings_deinit(&options->source_folders);
	return is_shown;
}

static bool take_report(struct cursor in)
{
	struct show_options options = {};
	struct look look = take_look(&in, &options);
	const struct report_kind *kind = report_kinds[look.kind % report_count];

	options.report = kind->name;
	options.format = table_format_names[look.format % format_count];
	options.width = look.flags & LOOK_NARROW ? 40 : 0;
	options.limit = look.flags & LOOK_LIMITED ? 2 : 0;
	options.interval = look.flags & LOOK_FINE && kind->flags & REPORT_TAKES_INTERVAL ? "7ms" :
											   NULL;
	for (size_t i = 0; i < ARRAY_SIZE(look.groups); i++)
		if (column_of(look.groups[i]))
			vector_push(&options.groups, xstrdup(column_of(look.groups[i])));
	return show(&options, kind->flags & REPORT_TAKES_SOURCES && !(look.flags & LOOK_FINE), in);
}

static bool take_export(struct cursor in)
{
	struct show_options options = {};
	struct look look = take_look(&in, &options);
	const struct export_format *format = export_table[look.kind % export_count];

	options.export_format = format->name;
	options.waits = look.flags & LOOK_WAITS;
	return show(&options, format->flags & EXPORT_TAKES_SOURCES, in);
}

static void press(struct live *live, uint8_t key)
{
	if (key == 'e')
		live_enter(live);
	else if (key == 'l')
		live_leave(live);
	else if (key == 'o')
		live_toggle_order(live);
	else if (key >= '0' && key < '0' + LIVE_CALLERS)
		live_switch(live, key - '0');
	else
		live_move(live, (int8_t)key);
	free(live_describe(live));
	live_write_table(live, 0, SHOWN_ROWS, stdout);
}

/* The first part is keys. */
static bool take_top(struct cursor in)
{
	struct profile_sequence sequence = { .merged = true,
					     .by_function = true,
					     .without_inlined = true };
	struct cursor keys = fuzz_part(&in);
	struct live live = {};
	struct profile profile;
	struct profile_query query;
	bool has_rows = false;

	lay_out(in);
	REQUIRE(fuzz_ok(profile_init(&profile, RESULT)));
	profile_query_init(&query, &profile, NULL);
	if (fuzz_ok(profile_sequence_build(&sequence, &query))) {
		REQUIRE(query.samples <= profile.outcome.counts.stored);
		live_show(&live, &sequence);
		has_rows = live.rows.count;
		for (int i = 0; keys.left && i < SHOWN_ROWS; i++)
			press(&live, cursor_u8(&keys));
	}
	live_deinit(&live);
	profile_sequence_deinit(&sequence);
	profile_query_deinit(&query);
	profile_deinit(&profile);
	return has_rows;
}

/* Whatever the reader accepts, the writer can write, and that reads the same. The first part is the version file. */
static bool take_copy(struct cursor in)
{
	CLEANUP(buffer_deinit) struct buffer version = {};
	AUTO_CLOSE int original = open(SPECIMEN "/" RESULT_VERSION_FILE, O_RDONLY | O_CLOEXEC);
	struct result_writer writer;
	struct specimen_reading reading = { .writer = &writer };
	struct result_reader reader;
	bool is_open;

	fuzz_write(RESULT "/" RESULT_VERSION_FILE, fuzz_part(&in));
	lay_out(in);
	is_open = fuzz_ok(result_reader_init(&reader, RESULT));
	REQUIRE(!file_read_all(original, SIZE_MAX, &version));
	fuzz_write(RESULT "/" RESULT_VERSION_FILE, fuzz_over(&version));
	if (!is_open)
		return false;
	REQUIRE(fuzz_ok(result_read(&reader, &(struct result_visitor){}, NULL, &reading.outcome)));
	specimen_empty(COPY);
	result_writer_init(&writer, &copy, &reader.run);
	specimen_copy(&reader, &reading);
	REQUIRE(result_writer_flush(&writer));
	result_writer_deinit(&writer);
	result_reader_deinit(&reader);
	REQUIRE(specimen_read_back(COPY).digest == reading.digest);
	return reading.count;
}

/* The specimen's records after @first, but for the types in the set @left_out. */
static void sow_specimen(struct cursor first, uint32_t left_out, enum step before_samples)
{
	CLEANUP(buffer_deinit) struct buffer seed = {};
	AUTO_CLOSE int fd = open(SPECIMEN SPECIMEN_SEGMENT, O_RDONLY | O_CLOEXEC);
	struct result_chunks chunks;
	struct cursor records;

	buffer_append(&seed, first.position, first.left);
	result_chunks_init(&chunks, fd, lseek(fd, 0, SEEK_END));
	REQUIRE(result_chunks_next(&chunks, &records));
	while (records.left) {
		uint64_t type = cursor_varint(&records);
		struct cursor payload = cursor_take(&records, cursor_varint(&records));

		if (type == RESULT_RECORD_SAMPLES)
			fuzz_add_part(&seed, before_samples, NULL, 0);
		if (!(left_out >> type & 1))
			fuzz_add_part(&seed, type, payload.position, payload.left);
	}
	fuzz_seed(fuzz_over(&seed));
	result_chunks_deinit(&chunks);
}

static void sow_look(struct look look)
{
	const uint32_t plain = 1U << RESULT_RECORD_WINDOW | 1U << RESULT_RECORD_COLLECTION_EVENT |
			       1U << RESULT_RECORD_END;

	sow_specimen(cursor_over(&look, sizeof(look)), look.flags ? plain : 0, STEP_LOOSE_RECORDS);
}

static void sow_words(void)
{
	fuzz_words(
		"cpu-clock cycles ref-cycles instructions branches branch-misses cache-misses "
		"cache-references hotspots advanced-hotspots locksandwaits concurrency custom "
		"timer shared driverless swapper [unknown] </script> ; \" = \xe2\x80\xae \xe6\x97\xa5",
		" ");
	for (int step = STEP_CHUNK; step <= STEP_FRAME; step++) {
		AUTO_FREE char *word = xasprintf("%s%c", FUZZ_BREAK, step);

		fuzz_word(cursor_over(word, strlen(word)));
	}
}

static size_t index_of_report(const char *name)
{
	size_t index = 0;

	while (strcmp(report_kinds[index]->name, name) != 0)
		index++;
	return index;
}

static void sow_reports(void)
{
	for (size_t kind = 0; kind < report_count; kind++) {
		for (size_t format = 0; format < format_count; format++)
			sow_look((struct look){ kind, format });
		sow_look((struct look){ kind,
					TABLE_TEXT,
					LOOK_NARROW | LOOK_RANGE | LOOK_NEGATED | LOOK_FINE,
					{ COLUMN_THREAD + 1 },
					COLUMN_PROCESS + 1 });
	}
	sow_look((struct look){ index_of_report("hotspots"), TABLE_TEXT, LOOK_AFTER_SPECIMEN });
	sow_look((struct look){ index_of_report("hotspots"),
				.groups = { COLUMN_TASK + 1, COLUMN_SOURCE_LINE + 1 } });
	sow_look((struct look){ index_of_report("waits"),
				.groups = { COLUMN_WAKER + 1, COLUMN_STACK + 1 } });
	sow_words();
}

static void sow_exports(void)
{
	for (size_t kind = 0; kind < export_count; kind++) {
		sow_look((struct look){ kind });
		if (export_table[kind]->flags & EXPORT_TAKES_WAITS)
			sow_look((struct look){ kind, .flags = LOOK_WAITS });
		if (export_table[kind]->flags & EXPORT_TAKES_BASELINE)
			sow_look((struct look){ kind, .flags = LOOK_BEFORE_SPECIMEN });
	}
	sow_words();
}

static void sow_top(void)
{
	sow_specimen(FUZZ_LITERAL("e\1eeeoll2"), 0, STEP_CHUNK);
}

static void sow_copy(void)
{
	for (int step = STEP_CHUNK; step <= STEP_FRAME; step++)
		sow_specimen(FUZZ_LITERAL(RESULT_VERSION_PREFIX "1\n"), 0, step);
	fuzz_word(FUZZ_LITERAL("RSAC"));
	fuzz_word(FUZZ_LITERAL("\x28\xb5\x2f\xfd\x20\1\x09\0\0"));
}

void fuzz_prepare(void)
{
	while (report_kinds[report_count])
		report_count++;
	while (table_format_names[format_count])
		format_count++;
	while (export_table[export_count])
		export_count++;
	compressor = ZSTD_createCCtx();
	specimen_write(SPECIMEN);
	specimen_write(RESULT);
	REQUIRE(fuzz_ok(result_directory_init(&copy, COPY, "")));
}

const struct fuzz_parser fuzz_parsers[] = {
	{ 'r', "reports", take_report, sow_reports },
	{ 'e', "exports", take_export, sow_exports },
	{ 't', "top", take_top, sow_top },
	{ 'c', "copying", take_copy, sow_copy },
	{},
};
