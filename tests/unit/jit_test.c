// SPDX-License-Identifier: GPL-2.0-only
/* The lifetimes of generated code's names, from the collector's table to a report. */
#include "base/clock.h"
#include "runtime/jit/dump_lines.h"
#include "tests/unit/recording.h"

#define MODULE 1
#define FROM_MAP (RESULT_CODE_UNTIMED | RESULT_CODE_PREDATES)
#define SCRIPT "/srv/application/server.js"

static struct recording recording;
static struct jit_table table;
static uint64_t origin;

static void start(void)
{
	struct result_run run = plain_run();

	enter_scratch();
	recording_start(&recording, &run);
	recording_module(&recording, MODULE, RESULT_MODULE_ANONYMOUS, "[anonymous]");
	table = (struct jit_table){ &recording.writer, MODULE };
	origin = run.start_time;
}

static uint64_t at(uint64_t milliseconds)
{
	return origin + milliseconds * MILLISECOND;
}

static void add(struct jit_name name)
{
	jit_table_add(&table, &name, origin);
}

static void add_line(uint64_t start_address, const char *name, uint64_t after, uint64_t by)
{
	add((struct jit_name){ start_address, 0x100, at(by), name, .flags = FROM_MAP,
			       .earliest = after ? at(after) : 0 });
}

static void sample_stack(uint64_t milliseconds, struct result_stack stack)
{
	struct result_sample sample = recording.next;

	for (size_t i = 0; i < stack.depth; i++)
		jit_table_sample(&table, stack.frames[i].offset);
	sample.time = at(milliseconds);
	sample.stack = result_intern_stack(&recording.writer, &stack);
	result_add_sample(&recording.writer, &sample);
}

static void sample(uint64_t address, uint64_t first, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		sample_stack(first + i,
			     (struct result_stack){ RESULT_NO_CALLERS, RESULT_STACK_WHOLE, 1,
						    &(struct result_frame){ MODULE, address } });
}

static const char *finish(const char *groups)
{
	jit_table_deinit(&table);
	recording_finish(&recording);
	return samples_by(groups, NULL);
}

START_TEST(code_is_named_as_of_each_sample_whichever_came_first)
{
	start();
	sample(0x1010, 0, 1);
	add((struct jit_name){ 0x1000, 0x100, at(1), "A" });
	add((struct jit_name){ 0x1000, 0x20, at(6), "B" });
	sample(0x1010, 1, 9);
	add((struct jit_name){ 0x1000, 0, at(8), "" });
	ck_assert_str_eq(finish("function"), "A|5\nfunc@0x1010|3\nB|2\n");
}

START_TEST(code_that_was_replaced_before_its_samples_arrived_is_kept)
{
	start();
	add((struct jit_name){ 0x1000, 0x100, 0, "A" });
	add((struct jit_name){ 0x1000, 0x100, at(3), "B" });
	sample(0x1010, 0, 4);
	ck_assert_str_eq(finish("function"), "A|3\nB|1\n");
}

START_TEST(a_move_takes_the_name_and_the_lines_along)
{
	const struct result_line lines[] = { { 0x20, 9, "/b.js" }, { 0x10, 7, "/a.js" } };

	start();
	add((struct jit_name){ 0x1000, 0x100, 0, "A", ARRAY_SIZE(lines), lines });
	sample(0x1010, 0, 4);
	add((struct jit_name){ 0x1080, 0x100, at(3), "", .moved_from = 0x1000 });
	sample(0x10a0, 4, 4);
	sample(0x1080, 8, 1);
	ck_assert_str_eq(finish("function"), "A|8\nfunc@0x1010|1\n");
	samples_by("source-line", NULL);
	ck_assert_str_eq(csv_columns("Source Line,Samples"), "b.js:9|4\na.js:7|3\n[unknown]|2\n");
}

START_TEST(a_move_leaves_very_many_lines_behind)
{
	static struct result_line lines[1000];

	for (uint32_t i = 0; i < ARRAY_SIZE(lines); i++)
		lines[i] = (struct result_line){ i, 7, "/a.js" };
	start();
	add((struct jit_name){ 0x1000, 0x1000, 0, "A", ARRAY_SIZE(lines), lines });
	sample(0x1010, 0, 3);
	add((struct jit_name){ 0x4000, 0x1000, at(3), "", .moved_from = 0x1000 });
	sample(0x4010, 4, 2);
	ck_assert_str_eq(finish("function"), "A|5\n");
	samples_by("source-line", NULL);
	ck_assert_str_eq(csv_columns("Source Line,Samples"), "a.js:7|3\n[unknown]|2\n");
}

START_TEST(a_caller_is_named_as_of_the_sample_too)
{
	const struct result_frame caller = { MODULE, 0x1000 }, leaf = { MODULE, 0x2000 };
	uint32_t callers;

	start();
	add((struct jit_name){ 0x1000, 0x100, 0, "A" });
	add((struct jit_name){ 0x2000, 0x100, 0, "leaf" });
	jit_table_sample(&table, caller.offset);
	callers = result_intern_stack(&recording.writer,
				      &(struct result_stack){ RESULT_NO_CALLERS, RESULT_STACK_WHOLE,
							      1, &caller });
	for (uint64_t time = 0; time < 6; time++)
		sample_stack(time * 5 % 6, (struct result_stack){ callers, 0, 1, &leaf });
	add((struct jit_name){ 0x1000, 0x100, at(2), "B" });
	ck_assert_str_eq(finish("function"), "leaf|6\n");
	ck_assert_str_eq(shown((struct show_options){ .export_format = "folded" }, NULL, NULL),
			 "app;A;leaf 2000000\napp;B;leaf 4000000\n");
}

START_TEST(a_map_names_earlier_samples_and_marks_those_in_doubt)
{
	start();
	sample(0x1010, 0, 10);
	add_line(0x1000, "A", 0, 3);
	add_line(0x1000, "A", 3, 4);
	add_line(0x1000, "B", 5, 7);
	ck_assert_str_eq(finish("function"), "A|5\nB|3\nB [ambiguous]|2\n");
	assert_contains(json_query("summary", "j['warnings']"), "names overlap in a perf map");
}

START_TEST(lines_that_were_read_together_leave_all_earlier_samples_in_doubt)
{
	start();
	sample(0x1010, 0, 10);
	add_line(0x1000, "A", 6, 8);
	add_line(0x1000, "B", 6, 8);
	ck_assert_str_eq(finish("function"), "B [ambiguous]|8\nB|2\n");
}

START_TEST(a_jitdump_counts_unless_the_map_is_surely_newer)
{
	start();
	sample(0x1010, 0, 10);
	add_line(0x1000, "map's A", 0, 1);
	add((struct jit_name){ 0x1000, 0x100, at(0), "A" });
	add_line(0x1000, "B", 6, 6);
	ck_assert_str_eq(finish("function"), "A|6\nB|4\n");
}

START_TEST(a_segment_has_the_names_that_it_needs_and_no_others)
{
	start();
	add((struct jit_name){ 0x1000, 0x100, 0, "A" });
	for (uint64_t i = 1; i < 100000; i++)
		add((struct jit_name){ i << 16, 0x100, 0, "idle" });
	sample(0x1010, 0, 1);
	result_writer_next_segment(&recording.writer);
	recording_thread(&recording, 100, 100, "app", "app");
	recording_module(&recording, MODULE, RESULT_MODULE_ANONYMOUS, "[anonymous]");
	sample(0x1010, 1, 2);
	result_writer_flush(&recording.writer);
	ck_assert_uint_lt(recording.writer.bytes_written, 2000);
	shell_output("rm r*/segments/00000001");
	ck_assert_str_eq(finish("function"), "A|2\n");
}

START_TEST(too_many_names_end_all_of_them)
{
	char name[JIT_MAX_NAME_LENGTH] = "";

	start();
	memset(name, 'x', sizeof(name) - 1);
	add((struct jit_name){ 0x1000, 0x100, 0, "A" });
	sample(0x1010, 0, 3);
	for (uint64_t i = 1; i <= JIT_TABLE_MEMORY / sizeof(name); i++)
		add((struct jit_name){ i << 16, 0x100, at(2), name });
	ck_assert(table.overflowed);
	ck_assert_uint_eq(table.memory, 0);
	ck_assert_str_eq(finish("function"), "A|2\nfunc@0x1010|1\n");
}

static void put_line(struct buffer *record, uint64_t address, uint64_t line, const char *file,
		     size_t size)
{
	buffer_append(record, (uint64_t[]){ address, line }, 16);
	buffer_append(record, file, size);
}

static struct buffer freed_record(void)
{
	struct buffer record = {};
	char freed[] = SCRIPT;

	memcpy(freed, (uint64_t[]){ 0x55a7118e7b97, 0xc8584c7475702692 }, 16);
	buffer_append(&record, (uint64_t[]){ 0x1000, 2 }, 16);
	put_line(&record, 0x1040, 3, freed, sizeof(freed));
	put_line(&record, 0x1050, 4, "\xff", 2);
	return record;
}

static const char *file_of(const char *function)
{
	static struct jit_lines lines;
	static struct buffer record;
	struct jit_name name = { 0x1000, 0x100, 0, function };

	buffer_deinit(&record);
	record = freed_record();
	jit_dump_take_lines(&name, record.items, record.count, true, &lines);
	if (!name.line_count)
		return "none";
	ck_assert(name.line_count == 2 && name.lines[1].offset == 0x10 && name.lines[1].line == 4);
	return name.lines[1].file;
}

START_TEST(a_file_name_that_node_has_freed_is_mended_or_left_out)
{
	ck_assert_str_eq(file_of("JS:*get size " SCRIPT ":3:13"), SCRIPT);
	ck_assert_str_eq(file_of("LazyCompile:*hot " SCRIPT ":3"), SCRIPT);
	ck_assert_str_eq(file_of("JS:*hot /srv/application/client.js:3:13"), "none");
}

START_TEST(damaged_lines_and_news_are_survived)
{
	struct jit_item item = {};
	unsigned int seed = 1, sound = 0;

	start();
	for (int round = 0; round < 20000; round++) {
		CLEANUP(buffer_deinit) struct buffer record = freed_record();
		struct jit_name name = { 0x1000, 0x100, 0, "JS:*hot " SCRIPT ":3:13" };
		struct cursor message = cursor_over(record.items, record.count);

		record.items[rand_r(&seed) % record.count] = rand_r(&seed);
		jit_dump_take_lines(&name, record.items, record.count - rand_r(&seed) % 3,
				    round % 2, &item.lines);
		for (size_t i = 0; i < name.line_count; i++)
			ck_assert_uint_lt(name.lines[i].offset, name.size);
		sound += !!name.line_count;
		while (jit_item_next(&message, &item))
			if (item.kind == JIT_ITEM_NAME)
				add(item.name);
	}
	ck_assert(sound > 0 && sound < 20000);
	vector_deinit(&item.lines);
	ck_assert_str_eq(finish("function"), "");
}

UNIT_MAIN("jit", code_is_named_as_of_each_sample_whichever_came_first,
	  code_that_was_replaced_before_its_samples_arrived_is_kept,
	  a_move_leaves_very_many_lines_behind, a_move_takes_the_name_and_the_lines_along,
	  a_caller_is_named_as_of_the_sample_too,
	  a_map_names_earlier_samples_and_marks_those_in_doubt,
	  lines_that_were_read_together_leave_all_earlier_samples_in_doubt,
	  a_jitdump_counts_unless_the_map_is_surely_newer,
	  a_segment_has_the_names_that_it_needs_and_no_others, too_many_names_end_all_of_them,
	  a_file_name_that_node_has_freed_is_mended_or_left_out,
	  damaged_lines_and_news_are_survived)
