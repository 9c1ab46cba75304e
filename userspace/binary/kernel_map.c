// SPDX-License-Identifier: GPL-2.0-only
#include "binary/kernel_map.h"

#include <sys/auxv.h>
#include <sys/random.h>

#include "symbol/kernel.h"

/*
 * With KASLR the image ends below the modules' area. Without it that area begins lower, but further
 * from the text than any image is long.
 */
#define MODULES_START UINT64_C(0xffffffffc0000000)
#define MAX_IMAGE_SIZE (256 << 20)

/* A BPF program whose end is unknown seems to reach the next, which may be very far away. */
#define MAX_FUNCTION_SIZE (16 << 20)

#define XTEA_CYCLES 32
#define XTEA_DELTA 0x9e3779b9

/* The list is in order, and only per-CPU variables come before the text. */
static uint64_t find_text(FILE *symbols)
{
	AUTO_FREE char *line = NULL;
	size_t capacity;

	while (symbols && getline(&line, &capacity, symbols) > 0) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);

		if (!strncasecmp(rest, " t ", 3))
			return symbol_is_kernel_address(address) ? address : 0;
	}
	return 0;
}

void kernel_map_init(struct kernel_map *map, FILE *symbols)
{
	*map = (struct kernel_map){ .layout.text = find_text(symbols) };
	/* Where that call is filtered out, there are the 16 random bytes that every program is given. */
	if (getrandom(map->layout.key, sizeof(map->layout.key), GRND_NONBLOCK) < 0)
		memcpy(map->layout.key, (const void *)getauxval(AT_RANDOM),
		       sizeof(map->layout.key));
}

/* This is XTEA. A plain hash would not do: it could be undone, with so few pages to try. */
static uint64_t encipher(const uint32_t key[static 4], uint64_t block)
{
	uint32_t low = block, high = block >> 32, sum = 0;

	for (int cycle = 0; cycle < XTEA_CYCLES; cycle++) {
		low += ((high << 4 ^ high >> 5) + high) ^ (sum + key[sum % 4]);
		sum += XTEA_DELTA;
		high += ((low << 4 ^ low >> 5) + low) ^ (sum + key[(sum >> 11) % 4]);
	}
	return (uint64_t)high << 32 | low;
}

static uint64_t alias_of(const struct kernel_layout *layout, uint64_t address)
{
	uint64_t page = encipher(layout->key, address / KERNEL_PAGE_SIZE) * KERNEL_PAGE_SIZE;

	return KERNEL_ALIAS_START + page % KERNEL_ALIAS_START + address % KERNEL_PAGE_SIZE;
}

static bool is_in_image(const struct kernel_layout *layout, uint64_t address)
{
	return layout->text && address - layout->text < MAX_IMAGE_SIZE && address < MODULES_START;
}

uint64_t kernel_map_offset(struct kernel_map *map, uint64_t address)
{
	uint64_t page = address / KERNEL_PAGE_SIZE;
	struct page_alias *recent = &map->recent[page % KERNEL_MAP_RECENT_PAGES];

	if (is_in_image(&map->layout, address))
		return address - map->layout.text;
	if (recent->page != page || !recent->alias)
		*recent = (struct page_alias){ page,
					       alias_of(&map->layout, page * KERNEL_PAGE_SIZE) };
	return recent->alias + address % KERNEL_PAGE_SIZE;
}

/* These two run for each of some 150,000 symbols, where strtoull() and printf() are slow. */
static uint64_t take_hex(const char **text)
{
	uint64_t number = 0;

	for (unsigned int digit;; ++*text) {
		digit = **text >= 'a' ? **text - 'a' + 10 : **text - '0';
		if (digit >= 16)
			return number;
		number = number * 16 + digit;
	}
}

static void append_hex(struct buffer *text, uint64_t number)
{
	char digits[16];
	size_t first = sizeof(digits);

	do
		digits[--first] = "0123456789abcdef"[number % 16];
	while (number /= 16);
	buffer_append(text, digits + first, sizeof(digits) - first);
}

void kernel_listing_add(struct kernel_listing *listing, const char *line, size_t size)
{
	const char *rest = line;
	uint64_t address = take_hex(&rest);

	if (is_in_image(listing->layout, address)) {
		append_hex(&listing->ready, address - listing->layout->text);
		buffer_append(&listing->ready, rest, size - (rest - line));
	} else if (symbol_is_kernel_address(address)) {
		buffer_append(&listing->held, line, size);
	}
}

/* Neighbouring pages have unrelated aliases, so a function is listed once in each that it touches. */
static void add_pieces(const struct kernel_layout *layout, const struct symbol *function,
		       struct symbol_table *pieces)
{
	uint64_t size = MIN(function->end - function->start, MAX_FUNCTION_SIZE);

	for (uint64_t done = 0, length; done < size; done += length) {
		uint64_t address = function->start + done;
		struct symbol piece = *function;

		length = MIN(size - done, KERNEL_PAGE_SIZE - address % KERNEL_PAGE_SIZE);
		piece.start = alias_of(layout, address);
		piece.end = piece.start + length;
		piece.offset += done;
		symbol_table_add(pieces, &piece);
	}
}

static void append_line(struct buffer *text, uint64_t start, const char *type, const char *name,
			const struct symbol *piece)
{
	append_hex(text, start);
	buffer_append_text(text, type);
	buffer_append_text(text, name);
	buffer_append_text(text, "\t[");
	buffer_append_text(text, piece->module);
	buffer_append_text(text, "] ");
	append_hex(text, piece->offset + (start - piece->start));
	buffer_append_text(text, "\n");
}

/* In the order of the aliases, since that of the addresses would tell the layout. */
void kernel_listing_finish(struct kernel_listing *listing)
{
	CLEANUP(symbol_table_deinit) struct symbol_table functions = {};
	CLEANUP(symbol_table_deinit) struct symbol_table pieces = {};

	buffer_string(&listing->held, "");
	symbol_kernel_parse((char *)listing->held.items, &functions);
	vector_for_each(function, &functions.symbols)
		add_pieces(listing->layout, function, &pieces);
	symbol_table_seal(&pieces);
	for (size_t i = 0; i < pieces.symbols.count; i++) {
		const struct symbol *piece = &pieces.symbols.items[i];

		append_line(&listing->ready, piece->start, " t ", piece->name, piece);
		if (i + 1 == pieces.symbols.count || piece[1].start != piece->end)
			append_line(&listing->ready, piece->end, " a ", "end", piece);
	}
}

void kernel_listing_deinit(struct kernel_listing *listing)
{
	buffer_deinit(&listing->ready);
	buffer_deinit(&listing->held);
}
