// SPDX-License-Identifier: GPL-2.0-only
/* Containers, binary input and text. */
#include <errno.h>
#include <fcntl.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "tests/unit/recording.h"

START_TEST(a_cursor_reads_what_a_buffer_wrote)
{
	CLEANUP(buffer_deinit) struct buffer buffer = {};
	struct cursor cursor;

	for (int shift = 0; shift < 64; shift++)
		buffer_varint(&buffer, UINT64_MAX >> shift);
	buffer_string(&buffer, "text");
	buffer_string(&buffer, NULL);
	cursor = cursor_over(buffer.items, buffer.count);
	for (int shift = 0; shift < 64; shift++)
		ck_assert_uint_eq(cursor_varint(&cursor), UINT64_MAX >> shift);
	ck_assert_str_eq(cursor_string(&cursor), "text");
	ck_assert_str_eq(cursor_string(&cursor), "");
	ck_assert(!cursor.failed && !cursor.left);
}

START_TEST(a_cursor_fails_for_good)
{
	struct cursor unended = cursor_over("abc", 3), cut = cursor_over("\1\2\3", 3);
	struct cursor endless = cursor_over("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\1", 11);

	ck_assert_str_eq(cursor_string(&unended), "");
	ck_assert_uint_eq(cursor_varint(&endless), 0);
	ck_assert_uint_eq(cursor_u32(&cut), 0);
	ck_assert_uint_eq(cursor_varint(&cut), 0);
	ck_assert(unended.failed && endless.failed && cut.failed && cursor_take(&cut, 1).failed);
}

START_TEST(a_map_is_visited_once_while_entries_are_removed)
{
	CLEANUP(map_deinit) struct map map = {};

	/* Each round leaves a third of the keys, so the runs of full slots take many shapes. */
	for (uint64_t round = 0; round < 500; round++) {
		size_t count, visits = 0;

		for (uint64_t key = 0; key < round % 50; key++)
			map_put(&map, key * key * round, &map);
		count = map.count;
		map_for_each_safe(slot, &map) {
			visits++;
			if (slot->key % 3 != round % 3)
				ck_assert_ptr_nonnull(map_remove(&map, slot->key));
		}
		ck_assert_uint_eq(visits, count);
		map_for_each(slot, &map)
			ck_assert_uint_eq(slot->key % 3, round % 3);
	}
}

START_TEST(a_map_agrees_with_an_array)
{
	CLEANUP(map_deinit) struct map map = {};
	void *model[300] = {};
	unsigned int seed = 1;
	size_t walked = 0, held = 0;

	for (int step = 0; step < 20000; step++) {
		uint64_t index = rand_r(&seed) % ARRAY_SIZE(model), key = index * index << 40;
		void *value = rand_r(&seed) % 2 ? &model[step % ARRAY_SIZE(model)] : NULL;

		ck_assert_ptr_eq(map_get(&map, key), model[index]);
		ck_assert_ptr_eq(value ? map_put(&map, key, value) : map_remove(&map, key),
				 model[index]);
		model[index] = value;
	}
	map_for_each(slot, &map)
		walked++;
	for (size_t i = 0; i < ARRAY_SIZE(model); i++)
		held += !!model[i];
	ck_assert(walked == held && map.count == held);
}

START_TEST(a_pool_numbers_keys_in_order_of_arrival)
{
	CLEANUP(pool_deinit) struct pool pool = {};
	static const char zeroes[500];

	for (size_t i = 0; i < 2 * sizeof(zeroes); i++) {
		size_t size = i % sizeof(zeroes);
		bool added;

		ck_assert_uint_eq(pool_intern(&pool, zeroes, size, &added), size);
		ck_assert(added == (i == size));
		ck_assert_uint_eq(pool_key_size(&pool, size), size);
		ck_assert_uint_eq((uintptr_t)pool_key(&pool, size) % 8, 0);
	}
}

START_TEST(printable_text_escapes_what_is_not_plain_utf8)
{
	static const char *const cases[][2] = {
		{ "é日😀", "é日😀" },
		{ "\033\n\x7f", "\\x1b\\x0a\\x7f" },
		{ "\xc2\x9b", "\\xc2\\x9b" },
		{ "\xc0\xaf", "\\xc0\\xaf" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" },
		{ "\xe2\x80\xa8", "\\xe2\\x80\\xa8" },
		{ "\xff\xe6\x97", "\\xff\\xe6\\x97" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *printable = text_printable(cases[i][0]);

		ck_assert_str_eq(printable, cases[i][1]);
	}
}

START_TEST(words_and_numbers_are_read_strictly)
{
	static const char *const bad[] = { "", "-1", " 1", "1x", "0x", "18446744073709551616" };
	CLEANUP(strings_deinit) struct strings pieces = {};
	uint64_t number;

	ck_assert(text_to_number("010", &number) && number == 10);
	ck_assert(text_to_number("0xFf", &number) && number == 255);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		ck_assert_msg(!text_to_number(bad[i], &number), "took '%s'", bad[i]);
	text_split(" a b ,, c;", ",;", &pieces);
	ck_assert_uint_eq(pieces.count, 2);
	ck_assert_str_eq(pieces.items[0], "a b");
	ck_assert_uint_eq(text_distance("cylces", "CYCLES"), 1);
	ck_assert_uint_eq(text_distance("kitten", "sitting"), 3);
}

START_TEST(files_are_read_whole_and_within_a_limit)
{
	CLEANUP(buffer_deinit) struct buffer bytes = {};
	AUTO_FREE char *text = NULL;
	AUTO_CLOSE int fd = -1;

	enter_scratch();
	put_file("number", "42 kB\n");
	text = file_read_text("num%s", "ber");
	ck_assert_str_eq(text, "42 kB");
	ck_assert_int_eq(file_read_number("number", -1), 42);
	ck_assert_int_eq(file_read_number("absent", -1), -1);
	ck_assert_int_eq(file_write_text("absent", "1"), -ENOENT);
	fd = open("number", O_RDONLY);
	ck_assert_int_eq(file_read_all(fd, 5, &bytes), -EFBIG);
}

START_TEST(the_first_error_is_kept_with_its_usual_remedy)
{
	struct error *error = error_first(error_errno(ENOSPC, "step %d", 1), error_new("second"));

	ck_assert_int_eq(error->code, ENOSPC);
	assert_error(error_first(NULL, error), "step 1: No space left");
}

START_TEST(min_and_max_evaluate_each_argument_once)
{
	int calls = 0;

	ck_assert_int_eq(MAX(++calls, -1), 1);
	ck_assert_int_eq(MIN(MAX(0, ++calls), 5), 2);
	ck_assert_int_eq(calls, 2);
}

UNIT_MAIN("base", min_and_max_evaluate_each_argument_once, a_cursor_reads_what_a_buffer_wrote,
	  a_cursor_fails_for_good, a_map_agrees_with_an_array,
	  a_map_is_visited_once_while_entries_are_removed, a_pool_numbers_keys_in_order_of_arrival,
	  printable_text_escapes_what_is_not_plain_utf8, words_and_numbers_are_read_strictly,
	  files_are_read_whole_and_within_a_limit, the_first_error_is_kept_with_its_usual_remedy)
