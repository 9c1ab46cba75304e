// SPDX-License-Identifier: GPL-2.0-only
/* Unwind tables from damaged files, and damaged tables. */
#include "driver/code/rows.h"
#include "tests/unit/tables.h"

#define SEED 5

static bool place_is_safe(const struct unwind_table *table, const struct unwind_place *place)
{
	return place->kind <= UNWIND_EXPRESSION && place->base < SAMPDRV_REGISTER_COUNT &&
	       (place->kind < UNWIND_AT_EXPRESSION ||
		(place->value >= 0 && place->size <= UNWIND_MAX_EXPRESSION_SIZE &&
		 (int64_t)place->value + place->size <= table->header.expressions_size));
}

static void assert_usable(const struct unwind_table *table)
{
	size_t count;
	AUTO_FREE struct sampdrv_row *rows = unwind_table_for_driver(table, &count);
	bool is_safe = sampdrv_rows_are_valid(rows, count);

	for (size_t i = 0; i < table->header.row_count; i++) {
		const struct unwind_rule *rule = unwind_table_find(table, table->rows[i].offset);

		is_safe &= rule == &table->rules[table->rows[i].rule] &&
			   rule < table->rules + table->header.rule_count &&
			   rule->kind <= UNWIND_RUN_BY_SWITCHER && place_is_safe(table, &rule->cfa);
		for (size_t j = 0; j < UNWIND_SAVED_COUNT; j++)
			is_safe &= place_is_safe(table, &rule->saved[j]);
	}
	for (size_t i = 1; i < count; i++)
		is_safe &= memcmp(&rows[i].rule, &rows[i - 1].rule, sizeof(rows->rule)) != 0;
	ck_assert(is_safe);
}

static void damage(uint8_t *bytes, size_t size, long times)
{
	static const uint8_t edges[] = { 0, 1, 0x7f, 0x80, 0xff };

	while (times--)
		bytes[random() % size] = random() % 2 ? edges[random() % sizeof(edges)] : random();
}

static void compile_damaged(const struct object *object, struct cursor part, long times)
{
	uint8_t *bytes = xmemdup(object->bytes.position, object->bytes.left);
	COMPILED file = {};

	ck_assert_uint_gt(part.left, 0);
	damage(bytes + (part.position - object->bytes.position), part.left, 1 + random() % times);
	file = compile_memory(bytes, object->bytes.left);
	assert_usable(&file.table);
}

static void damage_section(const struct compiled *file, const char *name, int rounds, long times)
{
	GElf_Shdr header;
	struct cursor section = object_section(&file->object, name, &header);

	while (rounds--)
		compile_damaged(&file->object, section, times);
}

START_TEST(a_damaged_file_gets_a_sound_table)
{
	enter_scratch();
	put_file(
		"a.c",
		"int main(int n) { _Alignas(64) char a[64]; char b[n]; return n > 1 ? puts(a, b) : 0; }\n");
	shell_output(
		"cc -w -O2 a.c -o a && musl-gcc -w -O2 -g -static -fno-asynchronous-unwind-tables a.c -o b");
	COMPILED usual = compile_file("a");
	COMPILED bare = compile_file("b");
	const GElf_Ehdr *header = &usual.object.header;

	srandom(SEED);
	damage_section(&usual, ".eh_frame", 4000, 6);
	damage_section(&usual, ".symtab", 500, 40);
	damage_section(&bare, ".debug_frame", 300, 6);
	damage_section(&bare, ".text", 300, 2000);
	for (int round = 0; round < 2000; round++) {
		const uint8_t *bytes = usual.object.bytes.position;

		compile_damaged(&usual.object,
				cursor_over(bytes + header->e_phoff,
					    header->e_phnum * sizeof(GElf_Phdr)),
				20);
		compile_damaged(&usual.object,
				cursor_over(bytes + header->e_shoff,
					    header->e_shnum * sizeof(GElf_Shdr)),
				40);
	}
}

START_TEST(so_does_a_damaged_go_program)
{
	enter_scratch();
	put_file("a.go", "package main\nfunc main() {}\n");
	shell_output("GOCACHE=$PWD/cache GOPATH=$PWD/path go build -ldflags=-s -o a a.go");
	COMPILED file = compile_file("a");

	srandom(SEED);
	damage_section(&file, ".gopclntab", 50, 200);
}

START_TEST(a_damaged_table_is_refused_or_still_sound)
{
	COMPILED file = compile_file(SYSTEM_LIBRARIES "ld-linux-x86-64.so.2");
	size_t size = file.bytes.count, rounds = 4000, refused = 0;
	struct unwind_table table;

	srandom(SEED);
	for (size_t round = 0; round < rounds; round++) {
		AUTO_FREE uint8_t *bytes = xmemdup(file.bytes.items, size);

		damage(bytes, round % 16 ? size : sizeof(struct unwind_header), 1);
		refused += !unwind_table_init(&table, bytes, size);
		assert_usable(&table);
	}
	ck_assert(refused > rounds / 4 && refused < rounds);
	ck_assert(!unwind_table_init(&table, file.bytes.items, size - 1));
	ck_assert(!unwind_table_init(&table, NULL, 0));
	ck_assert(!unwind_table_init(&table, &(struct unwind_header){}, sizeof(table.header)));
}

START_TEST(the_constant_table_holds_everywhere)
{
	assert_usable(&unwind_table_none);
	ck_assert_int_eq(unwind_table_find(&unwind_table_none, 1)->kind, UNWIND_NONE);
}

UNIT_MAIN("table", a_damaged_file_gets_a_sound_table, so_does_a_damaged_go_program,
	  a_damaged_table_is_refused_or_still_sound, the_constant_table_holds_everywhere)
