// SPDX-License-Identifier: GPL-2.0-only
/* Source lines and inlined functions. */
#include <fcntl.h>

#include "base/file.h"
#include "profile/query.h"
#include "symbol/resolve.h"
#include "tests/unit/recording.h"

#define INLINE "static inline __attribute__((always_inline)) "
#define CHAIN "leaf leaf.h:3, middle main.c:4, hot main.c:8"

static const char header[] = INLINE "void leaf(void)\n"
				    "{\n"
				    "asm volatile(\"nop; .globl spot; spot: nop\");\n"
				    "}\n";
static const char source[] = "#include \"include/leaf.h\"\n" INLINE "void middle(void)\n"
			     "{\n"
			     "leaf();\n"
			     "}\n"
			     "void hot(void)\n"
			     "{\n"
			     "middle();\n"
			     "}\n"
			     "int main(void) { return 0; }\n";

/* Builds "app", and returns the offset of an instruction in the innermost function. */
static uint64_t build(const char *compiler)
{
	enter_scratch();
	shell_output("mkdir include");
	put_file("include/leaf.h", header);
	put_file("main.c", source);
	shell_output("%s main.c -o app", compiler);
	return offset_of_function("app", "spot");
}

static void print_chain(void *out, const struct profile_sample *sample)
{
	for (const struct profile_source *at = sample->stack->leaf.source; at; at = at->caller)
		fprintf(out, "%s %s%s", at->function->name, at->position, at->caller ? ", " : "");
}

static const char *chain_in_result(void)
{
	static char text[256];
	AUTO_FCLOSE FILE *out = fmemopen(text, sizeof(text), "w");
	struct profile profile;
	struct profile_query query;

	*text = '\0';
	assert_ok(profile_init(&profile, NULL));
	profile_query_init(&query, &profile, NULL);
	profile_code_want_sources(&profile.code);
	assert_ok(profile_replay(&query, print_chain, out));
	profile_query_deinit(&query);
	profile_deinit(&profile);
	return text;
}

START_TEST(every_compiler_and_version_gives_the_whole_chain)
{
	static const char *const compilers[] = {
		"gcc -O2 -gdwarf-4",	      "gcc -O2 -gdwarf-5 -no-pie",
		"gcc -O2 -g -flto -rdynamic", "gcc -O2 -g -gdwarf64",
		"clang -O2 -gdwarf-4",	      "clang -O2 -gdwarf-5 -fuse-ld=lld",
	};

	for (size_t i = 0; i < ARRAY_SIZE(compilers); i++) {
		record_file("app", NULL, build(compilers[i]), 1);
		ck_assert_str_eq(chain_in_result(), CHAIN);
	}
}

START_TEST(inlined_functions_are_frames_of_a_stack)
{
	struct result_run run = plain_run();
	struct result_frame spot = { 1, build("gcc -O2 -g") };
	struct result_frame frames[] = { spot, spot, { 1, offset_of_function("app", "main") } };
	struct recording recording;

	recording_start(&recording, &run);
	recording_module(&recording, 1, RESULT_MODULE_FILE, "app");
	recording_content(&recording, 1, "app");
	recording.next.stack = result_intern_stack(
		&recording.writer,
		&(struct result_stack){ RESULT_NO_CALLERS, RESULT_STACK_WHOLE, 3, frames });
	recording_repeat(&recording, 2);
	recording_finish(&recording);
	ck_assert_str_eq(shown((struct show_options){ .export_format = "folded" }, NULL,
			       "function=middle"),
			 "app;main;hot;middle;leaf;hot;middle;leaf 2000000\n");
	ck_assert_str_eq(json_query("top-down", "[int(r['inlined']) for r in j['rows']]"),
			 "[0, 0, 1, 1, 0, 1, 1]");
	assert_contains(shown((struct show_options){ .report = "callstacks" }, NULL, NULL),
			"  leaf [inlined]\n");
	shown((struct show_options){ .report = "callers", .format = "csv" }, NULL, NULL);
	ck_assert_str_eq(csv_columns("Function,Inlined,Self Samples,Caller,Call Inlined"),
			 "leaf|true|2|middle|true\nhot|false|0|leaf|false\nhot|false|0|main|false\n"
			 "main|false|0||false\nmiddle|true|0|hot|true\n");
}

START_TEST(debug_sections_may_be_compressed_and_in_another_file)
{
	static const char *const methods[] = { "none", "zlib", "zlib-gnu", "zstd" };
	uint64_t offset = build("gcc -O2 -g");

	shell_output("strip app -o stripped");
	for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
		shell_output("objcopy --only-keep-debug --compress-debug-sections=%s app debug",
			     methods[i]);
		record_file("stripped", "debug", offset, 1);
		ck_assert_str_eq(chain_in_result(), CHAIN);
	}
	assert_contains(shell_output("readelf -tW debug 2>&1"), "ZSTD");
}

START_TEST(a_discarded_function_lends_its_lines_to_no_other)
{
	uint64_t offset;

	build("gcc");
	shell_output(
		"{ echo 'void unused(void) {'; yes 'asm volatile(\"nop\");' | head -8000; echo '}';"
		"} >>main.c && gcc -O2 -g -ffunction-sections -Wl,--gc-sections,-u,hot main.c -o app");
	offset = offset_of_function("app", "spot");
	ck_assert_uint_lt(offset, 8000);
	record_file("app", NULL, offset, 1);
	ck_assert_str_eq(chain_in_result(), CHAIN);
}

static void record_two_places(void)
{
	struct result_run run = plain_run();
	uint64_t spot = build("gcc -O2 -g");
	struct recording recording;

	recording_start(&recording, &run);
	recording_module(&recording, 1, RESULT_MODULE_FILE, "app");
	recording_content(&recording, 1, "app");
	recording_samples(&recording, 1, spot, 5);
	recording_samples(&recording, 1, offset_of_function("app", "main"), 2);
	recording_samples(&recording, 2, 0, 1);
	recording_finish(&recording);
}

START_TEST(function_is_the_one_called_and_source_function_the_one_inlined)
{
	record_two_places();
	ck_assert_str_eq(samples_by("function", NULL), "hot|5\nmain|2\n[unknown]|1\n");
	ck_assert_str_eq(samples_by("source-function", NULL), "leaf|5\nmain|2\n[unknown]|1\n");
	ck_assert_str_eq(samples_by("function", "source-function=leaf"), "hot|5\n");
}

START_TEST(lines_group_and_filter)
{
	AUTO_FREE char *here = NULL;
	AUTO_FREE char *expected = NULL;

	record_two_places();
	here = get_current_dir_name();
	expected = xasprintf("leaf.h:3|%1$s/include/leaf.h|5\nmain.c:10|%1$s/main.c|2\n"
			     "[unknown]|[unknown]|1\n",
			     here);
	ck_assert_str_eq(samples_by("source-line", NULL), expected);
	assert_contains(shell_output("cat out"), "Source Line,Source File,Samples,");
	ck_assert_str_eq(samples_by("function", "source-line=main.c:10"), "main|2\n");
	ck_assert_str_eq(samples_by("function", "source-line=include/leaf.h:3"), "hot|5\n");
	ck_assert_str_eq(samples_by("function", "source-line=eaf.h:3 source-line=leaf.h:4"), "");
	ck_assert_str_eq(samples_by("function", "source-file!=leaf.h"), "main|2\n[unknown]|1\n");
}

START_TEST(damaged_dwarf_costs_only_lines_and_only_when_they_are_asked_for)
{
	uint64_t offset = build("gcc -O2 -g");

	shell_output("yes | head -c 500 >junk && objcopy --update-section .debug_info=junk app");
	record_file("app", NULL, offset, 1);
	ck_assert_str_eq(samples_by("function", NULL), "hot|1\n");
	ck_assert_str_eq(shell_output("cat err"), "");
	ck_assert_str_eq(samples_by("function,source-file", NULL), "hot|[unknown]|1\n");
	assert_contains(shell_output("cat err"), "app: its DWARF is damaged");
}

START_TEST(any_damage_gives_an_answer_or_a_note)
{
	CLEANUP(buffer_deinit) struct buffer sound = {};
	uint64_t offset = build("gcc -O2 -g -fuse-ld=lld");
	AUTO_CLOSE int fd = open("app", O_RDWR);
	unsigned int seed = 1, whole = 0, noted = 0;

	ck_assert_int_eq(file_read_all(fd, 1 << 20, &sound), 0);
	for (int round = 0; round < 300; round++) {
		AUTO_FREE uint8_t *bytes = xmemdup(sound.items, sound.count);
		struct symbol_answer answer;

		for (int i = 0; i < 30; i++)
			bytes[rand_r(&seed) % sound.count] = rand_r(&seed);
		ck_assert_int_eq(pwrite(fd, bytes, sound.count, 0), sound.count);
		symbol_resolve(&(struct symbol_request){ &fd, 1, &offset, 1, true }, &answer);
		ck_assert(answer.locations.count == 1 || answer.note);
		whole += answer.sources.count == 3;
		noted += answer.note != NULL;
		symbol_answer_deinit(&answer);
	}
	ck_assert_uint_gt(whole, 0);
	ck_assert_uint_gt(noted, 0);
}

/* A table in the layout of Go 1.20 with one function, whose two bytes are on lines 7 and 9. */
static const char go_table[] =
	".text\n.globl start\nstart: nop; nop; nop\n"
	".section .gopclntab, \"aw\"\n"
	"table: .long 0xfffffff1; .byte 0, 0, 1, 8; .quad 1, 1, start\n"
	".quad names - table, units - table, files - table, programs - table, index - table\n"
	"names: .asciz \"main.(*T).work\"\n"
	"units: .long 0\n"
	"files: .asciz \"/src/main.go\"\n"
	"programs: .byte 0, 2, 2, 0, 16, 1, 4, 1, 0\n"
	"index: .long 0, 12, 3\n"
	".long 0, 0, 0, 0, 0, 1, 4, 0, 0, 0, 0\n";

START_TEST(a_stripped_go_program_has_names_and_lines)
{
	static const char *const expected[] = { "main.(*T).work|main.go:7|/src/main.go|1\n",
						"main.(*T).work|main.go:9|/src/main.go|1\n",
						"|[unknown]|[unknown]|1\n" };

	enter_scratch();
	put_file("go.s", go_table);
	shell_output("cc -nostdlib -pie -fuse-ld=lld -e start go.s -o full && strip full -o app");
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		record_file("app", NULL, offset_of_function("full", "start") + i, 1);
		assert_contains(samples_by("function,source-line", NULL), expected[i]);
	}
	assert_contains(samples_by("function", NULL), "func@0x");
}

UNIT_MAIN("source", every_compiler_and_version_gives_the_whole_chain,
	  inlined_functions_are_frames_of_a_stack,
	  debug_sections_may_be_compressed_and_in_another_file,
	  a_discarded_function_lends_its_lines_to_no_other,
	  function_is_the_one_called_and_source_function_the_one_inlined, lines_group_and_filter,
	  damaged_dwarf_costs_only_lines_and_only_when_they_are_asked_for,
	  any_damage_gives_an_answer_or_a_note, a_stripped_go_program_has_names_and_lines)
