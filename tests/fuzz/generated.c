// SPDX-License-Identifier: GPL-2.0-only
/*
 * What running programs write for runsa: perf maps, jitdumps, a JVM's counters and ITT's shared
 * buffer.
 */
#include "tests/fuzz/generated.h"

#include <elf.h>
#include <fcntl.h>
#include <xxhash.h>

#include "base/file.h"
#include "runtime/jit/attach.h"
#include "runtime/jit/dump.h"
#include "runtime/jit/map.h"
#include "tests/fuzz/stand_ins.h"

#define MOST_LOOKS 6
#define MODULE 1
#define REWRITE '!' /* a part that starts with it replaces the file */

struct result_directory generated_result;

/* The collector's side. */
static struct {
	struct result_writer writer;
	struct jit_table table;
	VECTOR(uint64_t) starts;
	uint64_t digest; /* of the names and their places, in order */
} heard;

static void begin_hearing(void)
{
	specimen_empty(GENERATED_RESULT);
	memset(&heard, 0, sizeof(heard));
	result_writer_init(&heard.writer, &generated_result, &specimen_run);
	heard.table = (struct jit_table){ &heard.writer, MODULE };
}

static void note_name(const struct jit_name *name)
{
	const uint64_t fields[] = { heard.digest, name->start, name->size, name->line_count };

	heard.digest = XXH3_64bits_withSeed(name->name, strlen(name->name),
					    XXH3_64bits(fields, sizeof(fields)));
	vector_push(&heard.starts, name->start);
}

/* Returns whether all of it was sound. */
static bool hear(struct cursor message, void (*take)(const struct jit_name *name))
{
	struct jit_item item = {};
	bool is_valid = true;

	while (message.left && (is_valid = jit_item_next(&message, &item))) {
		if (item.kind == JIT_ITEM_NAME)
			take(&item.name);
	}
	vector_deinit(&item.lines);
	return is_valid;
}

static void add_name(const struct jit_name *name)
{
	note_name(name);
	jit_table_add(&heard.table, name, STAND_IN_EPOCH / 2);
	if (heard.starts.count % 2)
		jit_table_sample(&heard.table, name->start);
}

static void hear_reader(struct cursor message)
{
	REQUIRE(message.left <= JIT_MESSAGE_SIZE && hear(message, add_name));
}

static void overhear_reader(struct cursor message)
{
	hear(message, note_name);
}

/* Whatever a process wrote, the result that has its names is sound. Returns whether it has any. */
static bool end_hearing(void)
{
	struct jit_table child = { &heard.writer, MODULE + 1 };
	struct jit_name name;

	vector_for_each(start, &heard.starts) {
		jit_table_sample(&heard.table, *start);
		if (jit_table_inherit(&child, &heard.table, *start, 2 * STAND_IN_EPOCH, &name))
			jit_table_add(&child, &name, 0);
	}
	jit_table_close(&child, STAND_IN_EPOCH);
	jit_table_deinit(&child);
	jit_table_deinit(&heard.table);
	vector_deinit(&heard.starts);
	REQUIRE(result_writer_flush(&heard.writer));
	result_writer_deinit(&heard.writer);
	return specimen_read_back(GENERATED_RESULT).count > ARRAY_SIZE(child.trees);
}

/* The file's date would differ from run to run. */
static void write_piece(int fd, struct cursor piece, size_t number)
{
	struct timespec date = clock_timespec(STAND_IN_EPOCH + number * MILLISECOND);

	REQUIRE(!file_write_all(fd, piece.position, piece.left));
	REQUIRE(!futimens(fd, (struct timespec[]){ date, date }));
}

/* Each part is added to the file, and then that is looked at. Returns whether it only grew. */
static bool follow(enum jit_runtime runtime, bool is_dump, struct cursor in, struct buffer *whole)
{
	struct jit_process process = { { GENERATED_PID, .inner_pid = 1, runtime } };
	AUTO_CLOSE int fd = fuzz_memory_file(cursor_over(NULL, 0));
	struct jit_outbox outbox = { -1 };
	struct jit_dump dump;
	struct jit_map map;
	bool only_grew = true;

	jit_map_init(&map, &process, &outbox);
	jit_dump_init(&dump, &process, &outbox);
	(is_dump ? &dump.file : &map.file)->fd = fd;
	for (size_t look = 0; in.left && look < MOST_LOOKS; look++) {
		struct cursor piece = whole ? fuzz_part(&in) : cursor_take(&in, in.left);

		if (whole && look && piece.left && *piece.position == REWRITE) {
			REQUIRE(cursor_u8(&piece) && !ftruncate(fd, 0) && !lseek(fd, 0, SEEK_SET));
			only_grew = false;
		}
		if (whole)
			buffer_append(whole, piece.position, piece.left);
		write_piece(fd, piece, look);
		jit_map_follow(&map);
		jit_dump_follow(&dump);
		jit_outbox_flush(&outbox);
	}
	jit_map_finish(&map);
	jit_file_finish(&dump.file);
	free(map.file.name);
	free(dump.file.name);
	buffer_deinit(&dump.record);
	buffer_deinit(&dump.debug_record);
	vector_deinit(&dump.lines);
	buffer_deinit(&outbox.message);
	return only_grew && !map.file.is_abandoned;
}

/* A file that is read as it grows gives the names that it gives when read at once. */
static bool take_file(struct cursor in, bool is_dump)
{
	enum jit_runtime runtime = cursor_u8(&in) % (JIT_RUNTIME_JAVA + 1);
	CLEANUP(buffer_deinit) struct buffer whole = {};
	uint64_t digest;

	begin_hearing();
	stand_ins.sent = hear_reader;
	if (follow(runtime, is_dump, in, &whole) && (is_dump || runtime != JIT_RUNTIME_JAVA)) {
		digest = heard.digest;
		heard.digest = 0;
		stand_ins.sent = overhear_reader;
		follow(runtime, is_dump, fuzz_over(&whole), NULL);
		REQUIRE(heard.digest == digest);
	}
	return end_hearing();
}

static bool take_map(struct cursor in)
{
	return take_file(in, false);
}

static bool take_dump(struct cursor in)
{
	return take_file(in, true);
}

/* A follower runs as its process's user, who can therefore forge its messages. */
static bool take_item(struct cursor in)
{
	begin_hearing();
	while (in.left)
		hear(fuzz_part(&in), add_name);
	return end_hearing();
}

/* The process's maps, its counters, its arguments and its environment. */
static bool take_java(struct cursor in)
{
	AUTO_CLOSE int folder = open(".", O_PATH | O_CLOEXEC);
	struct jit_process process = { { GENERATED_PID, .inner_pid = 1 }, -1, folder, folder };
	struct buffer *lists[] = { &process.arguments, &process.environment };
	bool is_allowed;

	fuzz_write("maps", fuzz_part(&in));
	fuzz_write("tmp/hsperfdata_a/1", fuzz_part(&in));
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		struct cursor part = fuzz_part(&in);

		buffer_append(lists[i], part.position, part.left);
		buffer_string(lists[i], "");
		lists[i]->count--;
	}
	is_allowed = !jit_java_objection(&process);
	REQUIRE(!is_allowed || strstr((const char *)process.arguments.items, "java"));
	buffer_deinit(&process.arguments);
	buffer_deinit(&process.environment);
	return is_allowed;
}

static void sow_maps(void)
{
	FUZZ_SEED("\0"
		  "7f0000001000 40 first\n0x7f0000001040 0x20 a name\r\n7f00000010" FUZZ_BREAK
		  "20 100 overlaps\n\nnonsense\n7f0000001000 40 first\n");
	FUZZ_SEED("\4"
		  "1000 40 void A.run()\n2000 100000 big\n" FUZZ_BREAK
		  "!1000 40 void A.run()\n2000 10 int B.get()\n");
	fuzz_words("7fffffffffffffff 100000000 0x", " ");
}

static void add_record(struct buffer *seed, uint32_t type, const uint64_t *words, size_t count,
		       struct cursor rest)
{
	const uint32_t header[] = { type, 16 + count * sizeof(*words) + rest.left };

	buffer_append(seed, header, sizeof(header));
	buffer_append(seed, &(uint64_t){ STAND_IN_EPOCH - SECOND + seed->count }, sizeof(uint64_t));
	buffer_append(seed, words, count * sizeof(*words));
	buffer_append(seed, rest.position, rest.left);
}

#define ADD_RECORD(seed, type, rest, ...)                         \
	add_record(seed, type, (const uint64_t[]){ __VA_ARGS__ }, \
		   ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })), FUZZ_LITERAL(rest))

/* Its first file name is as Node.js leaves one that it has freed. */
static void sow_dump(uint8_t runtime, uint32_t flags)
{
	const uint32_t header[] = { 0x4a695444, 1, 40, EM_X86_64, 0, 1, 0, 0, flags, 0 };
	CLEANUP(buffer_deinit) struct buffer seed = {};

	buffer_append(&seed, &runtime, sizeof(runtime));
	buffer_append(&seed, header, sizeof(header));
	ADD_RECORD(
		&seed, 2,
		"ab\0\0\0\0\0\0\0\0\0\0\0\0\0\0ex.js\0\x48\x10\0\0\0\0\0\0\2\0\0\0\0\0\0\0\xff\0",
		0x1000, 2, 0x1040, 7);
	buffer_append(&seed, FUZZ_BREAK, strlen(FUZZ_BREAK));
	ADD_RECORD(&seed, 0, "JS:*f /srv/app/lib/index.js:1:2\0code", 1, 0x1000, 0x1000, 0x80, 1);
	ADD_RECORD(&seed, 2, "A.java\0", 0x2000, 1, 0x2040, 3);
	ADD_RECORD(&seed, 0, "second\0", 1, 0x2000, 0x2000, 0x80, 2);
	ADD_RECORD(&seed, 1, "", 1, 0x3000, 0x2000, 0x3000, 0x80, 2);
	buffer_append(&seed, FUZZ_BREAK, strlen(FUZZ_BREAK));
	ADD_RECORD(&seed, 0, "third\0", 1, 0x1010, 0x1010, 0x10, 3);
	ADD_RECORD(&seed, 3, "", 0);
	fuzz_seed(fuzz_over(&seed));
}

static void sow_dumps(void)
{
	sow_dump(JIT_RUNTIME_NODE, 0);
	sow_dump(JIT_RUNTIME_DOTNET, 0);
	sow_dump(JIT_RUNTIME_UNKNOWN, 1);
}

static void sow_news(void)
{
	static const struct result_line lines[] = { { 8, 2, "b.js" }, { 0, 1, "a.js" } };
	static const struct jit_name names[] = {
		{ 0x1000, 0x40, STAND_IN_EPOCH, "timed", ARRAY_SIZE(lines), lines },
		{ 0x2000, 0x40, STAND_IN_EPOCH + 1, "", .moved_from = 0x1000 },
		{ 0x2000, 0, STAND_IN_EPOCH + 2, "" },
		{ 0x1000, 0x20, STAND_IN_EPOCH, "old", .flags = RESULT_CODE_UNTIMED,
		  .earliest = 9 },
		{ 0x1010, 0x20, STAND_IN_EPOCH + 3, "new", .flags = RESULT_CODE_UNTIMED },
	};
	struct jit_outbox outbox = { -1 };

	stand_ins.sent = fuzz_seed;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		jit_send_name(&outbox, &names[i]);
	jit_send_note(&outbox, "note");
	buffer_deinit(&outbox.message);
}

static void sow_java(void)
{
	FUZZ_SEED("7f00-7f80 rw-s 00000000 00:01 5 /tmp/hsperfdata_a/1\n" FUZZ_BREAK
		  "\x30\0\0\0\x14\0\0\0\1\0\0\0B\0\5\1\x2b\0\0\0sun.rt.jvmCapabilities\0"
		  "1" FUZZ_BREAK "/usr/bin/java\0-jar\0" FUZZ_BREAK "HOME=/\0");
	fuzz_words("-XX:+DisableAttachMechanism -XX:Flags= JDK_JAVA_OPTIONS= @", " ");
}

void fuzz_prepare(void)
{
	REQUIRE(fuzz_ok(result_directory_init(&generated_result, GENERATED_RESULT, "")));
}

const struct fuzz_parser fuzz_parsers[] = {
	{ 'm', "perf maps", take_map, sow_maps },
	{ 'd', "jitdumps", take_dump, sow_dumps },
	{ 'n', "followers' item", take_item, sow_news },
	{ 'j', "a JVM's counters", take_java, sow_java },
	{ 'b', "ITT boards", generated_take_shared, generated_sow_shared },
	{},
};
