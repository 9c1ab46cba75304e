// SPDX-License-Identifier: GPL-2.0-only
/* Split DWARF: reading .dwo and .dwp files, and finding them. */
#include <fcntl.h>

#include "base/file.h"
#include "object/split_search.h"
#include "symbol/resolve.h"
#include "tests/unit/recording.h"

#define MAX_FILES 4

/* Its inlined calls have ranges of several pieces. */
static const char source[] =
	"#define INLINE static inline __attribute__((always_inline))\n"
	"struct pair { long a, b; }; extern volatile struct pair sink;\n"
	"INLINE void leaf(long n) { if (__builtin_expect(n == VALUE, 0)) __builtin_abort(); sink.a = n * n; }\n"
	"INLINE void middle(long n) { while (n--) leaf(n ^ sink.b); }\n"
	"void NAME(long n) { middle(n); sink.b = n; middle(n + 5); }\n"
	"void OTHER(long n) { leaf(n); }\n";

static void build(const char *compiler, const char *split, const char *output)
{
	put_file("a.c", source);
	put_file(
		"main.c",
		"struct pair { long a, b; }; volatile struct pair sink; int main(void) { return 0; }");
	shell_output("%1$s -O2 %2$s -c a.c -DNAME=one -DOTHER=uno -DVALUE=7 -o one.o &&"
		     "%1$s -O2 %2$s -c a.c -DNAME=two -DOTHER=dos -DVALUE=9 -o two.o &&"
		     "cc main.c one.o two.o -o %3$s",
		     compiler, split, output);
}

static void put_chain(FILE *out, const struct symbol_answer *answer,
		      const struct symbol_location *location)
{
	for (size_t i = 0; i < location->depth; i++) {
		const struct symbol_source *at = &answer->sources.items[location->first_source + i];

		fprintf(out, "%s:%s:%u ", answer->texts.items[at->function],
			basename(answer->texts.items[at->file]), at->line);
	}
	fputc('\n', out);
}

/* The note, and the chain at each byte of the code. @paths are the program and its debug files. */
static char *describe(const char *const *paths)
{
	CLEANUP(symbol_answer_deinit) struct symbol_answer answer;
	uint64_t offsets[1024];
	int files[MAX_FILES];
	size_t count = 0, size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++)
		offsets[i] = 0x1000 + i;
	for (; paths[count]; count++)
		files[count] = open(paths[count], O_RDONLY);
	symbol_resolve(&(struct symbol_request){ files, count, offsets, ARRAY_SIZE(offsets), true },
		       &answer);
	fputs(answer.note ?: "", out);
	vector_for_each(location, &answer.locations)
		put_chain(out, &answer, location);
	while (count)
		close(files[--count]);
	fclose(out);
	return text;
}

#define DESCRIBE(...) describe((const char *const[]){ __VA_ARGS__, NULL })

static void assert_same(char *split, const char *plain, const char *compiler)
{
	ck_assert_msg(!strcmp(split, plain), "%s: %.200s", compiler, split);
	free(split);
}

START_TEST(split_units_say_what_whole_ones_do)
{
	static const char *const builds[][2] = {
		{ "gcc -gdwarf-4", "dwp" },
		{ "gcc -gdwarf-5 -fdebug-types-section -gz" },
		{ "clang -gdwarf-4 -ffunction-sections", "llvm-dwp" },
		{ "clang -gdwarf-5", "llvm-dwp" },
	};

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(builds); i++) {
		AUTO_FREE char *plain = NULL;

		build(builds[i][0], "", "whole");
		plain = DESCRIBE("whole");
		assert_contains(plain, "leaf:a.c:3 middle:a.c:4 two:a.c:5");
		build(builds[i][0], "-gsplit-dwarf", "app");
		assert_same(DESCRIBE("app", "two.dwo", "one.dwo"), plain, builds[i][0]);
		if (!builds[i][1])
			continue;
		shell_output("%s one.dwo two.dwo -o app.dwp", builds[i][1]);
		assert_same(DESCRIBE("app", "app.dwp"), plain, builds[i][1]);
	}
}

START_TEST(split_units_may_stay_in_the_object_files)
{
	AUTO_FREE char *plain = NULL;

	enter_scratch();
	build("clang -g", "", "whole");
	plain = DESCRIBE("whole");
	build("clang -g", "-gsplit-dwarf=single", "app");
	assert_same(DESCRIBE("app", "one.o", "two.o"), plain, "clang");
}

static bool append_to_file(void *archive, const char *header, int fd, const struct stat *status)
{
	CLEANUP(buffer_deinit) struct buffer bytes = {};

	buffer_append(&bytes, header, strlen(header));
	return !file_read_all(fd, 2 * status->st_size, &bytes) &&
	       !file_write_all(*(int *)archive, bytes.items, bytes.count);
}

/* Searches "root" for the units of its "/bin/app", into "found.a". Says what is missing, and why. */
static const char *search_root(void)
{
	static char text[512];
	CLEANUP(object_split_search_deinit) struct object_split_search search;
	AUTO_CLOSE int archive = open("found.a", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	AUTO_CLOSE int file = open("app", O_RDONLY);
	AUTO_CLOSE int root = open("root", O_PATH);

	object_split_search_init(&search, file, append_to_file, &archive);
	object_split_search_root(&search, root, "/bin/app", UINT64_MAX);
	snprintf(text, sizeof(text), "%zu%s", search.missing.count, search.note ?: "");
	return text;
}

START_TEST(they_are_found_only_inside_the_root)
{
	static const char *const placings[] = {
		"install -Dt root$PWD one.dwo two.dwo",
		"echo >>one.dwo; install -Dt root/bin one.dwo two.dwo",
		"dwp one.dwo two.dwo -o root/bin/app.dwp",
		"dwp one.dwo -o root/bin/app.dwp; cp two.dwo root/bin",
	};
	AUTO_FREE char *expected = NULL;

	enter_scratch();
	build("gcc -gdwarf-4", "-gsplit-dwarf", "app");
	expected = DESCRIBE("app", "one.dwo", "two.dwo");
	shell_output("mkdir -p root/bin; ln -s $PWD/one.dwo root/bin; mkfifo root/bin/two.dwo");
	ck_assert_str_eq(search_root(), "2");
	for (size_t i = 0; i < ARRAY_SIZE(placings); i++) {
		shell_output("rm -r root; mkdir -p root/bin; %s", placings[i]);
		ck_assert_str_eq(search_root(), "0");
		assert_same(DESCRIBE("app", "found.a"), expected, placings[i]);
	}
}

START_TEST(a_stale_file_is_neither_taken_nor_read)
{
	AUTO_FREE char *text = NULL;

	enter_scratch();
	build("gcc -g", "-gsplit-dwarf", "app");
	shell_output(
		"gcc -g -O2 -gsplit-dwarf -c a.c -Dleaf=stale -DNAME=one -DOTHER=uno -DVALUE=7 -o one.o;"
		"install -Dt root/bin one.dwo two.dwo");
	ck_assert_str_eq(
		search_root(),
		"1stale or damaged split DWARF was rejected, as its id differs: /bin/one.dwo");
	text = DESCRIBE("app", "one.dwo", "two.dwo");
	assert_contains(text, "can add its split DWARF (a .dwp file, or one.dwo");
	assert_contains(text, "middle:a.c:4 two:");
	ck_assert_ptr_null(strstr(text, "stale"));
}

START_TEST(a_damaged_package_never_crashes_the_parser)
{
	CLEANUP(buffer_deinit) struct buffer sound = {};
	AUTO_CLOSE int fd = -1;
	unsigned int seed = 1, sound_rounds = 0;

	enter_scratch();
	build("clang -gdwarf-5", "-gsplit-dwarf", "app");
	shell_output("llvm-dwp one.dwo two.dwo -o app.dwp");
	fd = open("app.dwp", O_RDWR);
	ck_assert_int_eq(file_read_all(fd, 1 << 20, &sound), 0);
	for (int round = 0; round < 200; round++) {
		AUTO_FREE uint8_t *bytes = xmemdup(sound.items, sound.count);
		AUTO_FREE char *text = NULL;

		for (int i = 0; i < 8; i++)
			bytes[rand_r(&seed) % sound.count] = rand_r(&seed);
		ck_assert_int_eq(pwrite(fd, bytes, sound.count, 0), sound.count);
		text = DESCRIBE("app", "app.dwp");
		ck_assert_ptr_null(strstr(text, "the parser"));
		sound_rounds += !!strstr(text, "middle:a.c:4 two:");
	}
	ck_assert_uint_gt(sound_rounds, 0);
	ck_assert_uint_lt(sound_rounds, 200);
}

UNIT_MAIN("split", split_units_say_what_whole_ones_do, split_units_may_stay_in_the_object_files,
	  they_are_found_only_inside_the_root, a_stale_file_is_neither_taken_nor_read,
	  a_damaged_package_never_crashes_the_parser)
