// SPDX-License-Identifier: GPL-2.0-only
#include "tests/fuzz/specimen.h"

#include <dirent.h>

#include "object/object.h"
#include "result/store.h"
#include "tests/fuzz/stand_ins.h"

#define START STAND_IN_EPOCH
#define AT(milliseconds) (START + (milliseconds)*MILLISECOND)
#define KERNEL_TEXT UINT64_C(0xffffffff81000000)
#define CODE 0x7000
#define SOURCE_LINES 60
#define BOTH_MODES (RESULT_EVENT_USER | RESULT_EVENT_KERNEL)

enum {
	PROGRAM = 1,
	KERNEL,
	GENERATED,
	MISSING,
};

const struct result_run specimen_run = {
	"1",
	"threading",
	"pmu",
	"",
	"app",
	"box",
	"6.1",
	"CPU",
	"",
	.cpu_count = 2,
	.nominal_frequency = 2000000000,
	.start_time = START,
	.start_date = 1700000000 * SECOND,
	.event_count = 2,
	.events = { { "cycles", "cycles", 2000000, BOTH_MODES },
		    { "instructions", "instructions", 2000000, BOTH_MODES } },
};

static void add_file(struct result_writer *writer, const struct result_module *module,
		     struct cursor bytes)
{
	char hash[RESULT_HASH_LENGTH + 1];
	struct result_upload upload;

	result_upload_init(&upload, writer->directory);
	result_upload_append(&upload, bytes.position, bytes.left);
	REQUIRE(!result_upload_commit(&upload, hash));
	result_upload_deinit(&upload);
	result_add_module(writer, module);
	result_add_content(writer, &(struct result_content){ module->id, hash });
}

/* Returns the offset of its code. */
static uint64_t add_program(struct result_writer *writer)
{
	CLEANUP(object_deinit) struct object object = {};
	struct buffer bytes = {};
	GElf_Shdr text;

	fuzz_read_specimen("gcc", &bytes);
	add_file(writer, &(struct result_module){ PROGRAM, RESULT_MODULE_FILE, "/bin/app" },
		 fuzz_over(&bytes));
	REQUIRE(object_init_memory(&object, bytes.items, bytes.count));
	REQUIRE(object_find_section(&object, ".text", &text));
	return text.sh_offset;
}

static void add_kernel(struct result_writer *writer)
{
	static const char symbols[] =
		"ffffffff81000000 T schedule\nffffffff81000100 t read\t[ext4]\n";
	char packed[2 * sizeof(symbols)];
	size_t size = ZSTD_compress(packed, sizeof(packed), symbols, strlen(symbols), 1);

	REQUIRE(!ZSTD_isError(size));
	add_file(writer, &(struct result_module){ KERNEL, RESULT_MODULE_KERNEL, "vmlinux" },
		 cursor_over(packed, size));
}

static void add_other_code(struct result_writer *writer)
{
	static const struct result_line lines[] = { { 0, 3, "program.c" }, { 8, 4, "b.js" } };
	static const struct result_code pieces[] = {
		{ CODE, 32, GENERATED, 0, AT(1), 0, 0, "first", ARRAY_SIZE(lines), lines },
		{ CODE, 64, GENERATED, 1, AT(40), 0, 0, "second" },
		{ CODE + 64, 8, GENERATED, 2, AT(50), MILLISECOND, RESULT_CODE_UNTIMED, "mapped" },
	};

	result_add_module(writer,
			  &(struct result_module){ GENERATED, RESULT_MODULE_ANONYMOUS, "[jit]" });
	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++)
		result_add_code(writer, &pieces[i]);
	result_add_module(writer, &(struct result_module){ MISSING, RESULT_MODULE_FILE, "/app" });
	result_add_content(writer, &(struct result_content){ MISSING, "", "gone", "", "stale" });
}

static void add_threads(struct result_writer *writer)
{
	result_add_cgroup(writer, &(struct result_cgroup){ 5, "/a", "0123456789abcdef", "web",
							   "nginx", "shop/web", "docker" });
	result_add_cgroup(writer, &(struct result_cgroup){ 6, "/b", .runtime = "cgroup" });
	result_add_thread(writer, &(struct result_thread){ 10, 10, 1, 1, 5, "app", "main" });
	result_add_thread(writer, &(struct result_thread){ 10, 11, 1, 2, 5, "app", "worker" });
	result_add_thread(writer, &(struct result_thread){ 20, 20, 20, 20, 6, "sh", "sh" });
	result_add_thread(writer, &(struct result_thread){ .process_name = "swapper" });
}

/* Returns how many. */
static uint64_t add_samples(struct result_writer *writer, uint64_t text)
{
	const struct result_frame frames[] = {
		{ PROGRAM, text + 4 },	  { PROGRAM, text + 40 }, { KERNEL, KERNEL_TEXT + 1 },
		{ GENERATED, CODE + 9 },  { MISSING, 64 },	  { KERNEL, KERNEL_TEXT + 257 },
		{ GENERATED, CODE + 65 },
	};
	const struct result_stack stacks[] = {
		{ RESULT_NO_CALLERS, RESULT_STACK_WHOLE, 2, frames },
		{ 0, .depth = 1, frames + 2 },
		{ 0, .depth = 2, frames + 3 },
		{ RESULT_NO_CALLERS, RESULT_STACK_NO_RULE, 3, frames + 4 },
		{ 2, .depth = 1, frames + 1 },
	};
	const uint32_t count = 11;

	for (size_t i = 0; i < ARRAY_SIZE(stacks); i++)
		result_intern_stack(writer, &stacks[i]);
	for (uint32_t i = 0; i < count; i++)
		result_add_sample(
			writer, &(struct result_sample){ AT(9 * i + 2), 2000000, i % 4,
							 i % ARRAY_SIZE(stacks), i % 2, i % 3 == 2,
							 cursor_over("\1\2ab", i == 4 ? 4 : 0) });
	return count;
}

static void add_switches(struct result_writer *writer)
{
	static const struct result_switch events[] = {
		{ AT(1), RESULT_SWITCH_IN, 0 },
		{ AT(2), RESULT_SWITCH_IN, 1 },
		{ AT(5), RESULT_SWITCH_OUT, 0, RESULT_WAIT_FUTEX, 0x500, 1 },
		{ AT(9), RESULT_SWITCH_WAKING, 0, .waker = 1 },
		{ AT(10), RESULT_SWITCH_THROTTLED, 0 },
		{ AT(11), RESULT_SWITCH_RELEASED, 0 },
		{ AT(12), RESULT_SWITCH_IN, 0 },
		{ AT(20), RESULT_SWITCH_OUT, 1, RESULT_WAIT_IO, 4, RESULT_LATE_STACK },
		{ AT(30), RESULT_SWITCH_WAKING, 1, .waker = RESULT_WAKER_INTERRUPT },
		{ AT(20), RESULT_SWITCH_STACK, 1, .stack = 2 },
		{ AT(31), RESULT_SWITCH_IN, 1 },
		{ AT(50), RESULT_SWITCH_GAP },
		{ AT(53), RESULT_SWITCH_ASLEEP, 1, RESULT_WAIT_FUTEX, 0x500, 1, .age = 1000 },
		{ AT(55), RESULT_SWITCH_OUT, 2, RESULT_WAIT_SLEEP, 0, RESULT_NO_STACK },
		{ AT(90), RESULT_SWITCH_OUT, 0, RESULT_WAIT_NONE, 0, RESULT_NO_STACK },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		result_add_switch(writer, &events[i]);
}

static void add_tasks(struct result_writer *writer)
{
	static const struct result_argument arguments[] = { { .count = 2 },
							    { RESULT_ARGUMENT_REAL, .real = 0.5 },
							    { RESULT_ARGUMENT_TEXT,
							      .text = "why" } };
	static const struct result_track_event tasks[] = {
		{ AT(3), AT(8), 0, RESULT_TRACK_TASK, .place = 1 },
		{ AT(1), AT(40), 0, RESULT_TRACK_TASK, RESULT_TRACK_CUT_BEGIN },
		{ AT(5), AT(25), 1, RESULT_TRACK_OVERLAPPED, .place = 251 },
		{ AT(10), AT(26), 1, RESULT_TRACK_FRAME, .place = 252 },
		{ AT(30), AT(30), 1, RESULT_TRACK_MARKER, .argument_count = ARRAY_SIZE(arguments),
		  arguments },
		{ AT(35), AT(35), 0, RESULT_TRACK_COUNTER, RESULT_TRACK_VALUED, .value = 2.5 },
		{ AT(54), AT(58), 2, RESULT_TRACK_PROCESS_PAUSE },
	};

	for (uint32_t kind = 0; kind < RESULT_TRACK_KINDS; kind++)
		result_add_label(writer, &(struct result_label){ kind, "d", kind % 2 ? "a" : "b" });
	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++)
		result_add_thread_event(writer, &tasks[i]);
	result_begin_open_events(writer, 1);
	result_add_thread_event(writer, &(struct result_track_event){ AT(70), AT(99),
								      .flags = RESULT_TRACK_OPEN });
}

static void add_remarks(struct result_writer *writer, uint64_t stored)
{
	static const struct result_argument quota[] = { { .count = 5 * MILLISECOND },
							{ .count = 10 * MILLISECOND },
							{ .count = 8 },
							{ .count = 3 },
							{ .count = 9 * MILLISECOND } };

	result_add_window(writer,
			  &(struct result_window){ SECOND, specimen_run.start_date, { START } });
	result_add_share(writer, &(struct result_share){ 1, 1, 100, 50 });
	result_add_collection_event(
		writer, &(struct result_label){ RESULT_TRACK_QUOTA, "/a", "web" },
		&(struct result_track_event){ AT(80), AT(80), .argument_count = ARRAY_SIZE(quota),
					      quota });
	for (uint32_t kind = 0; kind < RESULT_ACCOUNT_KINDS; kind++)
		result_add_account(writer, &(struct result_account){
						   kind, .begin = AT(1), .end = AT(59),
						   .time = 300 * MILLISECOND, .cycles = SECOND });
	result_add_mark(writer, AT(45), "mark");
	result_add_pause(writer, AT(60), AT(63));
	result_add_note(writer, "note");
	result_add_counts(writer, &(struct result_counts){ AT(100), stored + 3, stored, 1, 2, 1, 1,
							   2000000000 });
	result_add_end(writer, "the time was up");
}

static void write_sources(void)
{
	static const char line[] = "\tcall(\"</script>\", '\033', \xff);\r\n";
	CLEANUP(buffer_deinit) struct buffer text = {};

	for (int i = 0; i < SOURCE_LINES; i++)
		buffer_append(&text, line, strlen(line));
	fuzz_write(SPECIMEN_SOURCES "/program.c", fuzz_over(&text));
}

void specimen_write(const char *path)
{
	CLEANUP(result_directory_deinit) struct result_directory directory;
	CLEANUP(result_writer_deinit) struct result_writer writer;
	uint64_t text, stored;

	REQUIRE(fuzz_ok(result_directory_init(&directory, path, "")));
	result_writer_init(&writer, &directory, &specimen_run);
	text = add_program(&writer);
	add_kernel(&writer);
	add_other_code(&writer);
	add_threads(&writer);
	stored = add_samples(&writer, text);
	add_switches(&writer);
	add_tasks(&writer);
	add_remarks(&writer, stored);
	REQUIRE(result_writer_flush(&writer));
	write_sources();
}

void specimen_empty(const char *path)
{
	AUTO_FREE char *segments = xasprintf("%s/" RESULT_SEGMENTS_DIRECTORY, path);
	DIR *listing = opendir(segments);

	REQUIRE(listing);
	for (const struct dirent *entry; (entry = readdir(listing));)
		unlinkat(dirfd(listing), entry->d_name, 0);
	closedir(listing);
}
