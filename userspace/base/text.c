// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"

#include <ctype.h>
#include <errno.h>

#include "base/buffer.h"

size_t text_decode(const char *text, uint32_t *character)
{
	const uint8_t *bytes = (const uint8_t *)text;
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length = __builtin_clz(~((uint32_t)bytes[0] << 24));

	*character = bytes[0];
	if (!length)
		return 1;
	if (length == 1 || length > 4)
		return 0;
	*character &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (bytes[i] & 0x3f);
	}
	if (*character < smallest[length] || *character > 0x10ffff || *character >> 11 == 0x1b)
		return 0;
	return length;
}

static bool steers_terminal(uint32_t character)
{
	return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
	       (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

char *text_printable(const char *text)
{
	const uint8_t *bytes = (const uint8_t *)text;
	struct buffer out = {};

	while (*bytes) {
		uint32_t character = ' ';
		size_t length = 0;
		char escape[5];

		while (bytes[length] >= ' ' && bytes[length] <= '~')
			length++;
		length = length ?: text_decode((const char *)bytes, &character);
		if (length && !steers_terminal(character)) {
			buffer_append(&out, bytes, length);
			bytes += length;
		} else {
			snprintf(escape, sizeof(escape), "\\x%02x", *bytes++);
			buffer_append(&out, escape, sizeof(escape) - 1);
		}
	}
	return buffer_text(&out);
}

void text_append(struct buffer *text, const char *format, ...)
{
	AUTO_FREE char *piece = TEXT_FORMATTED(format);

	buffer_append(text, piece, strlen(piece));
}

void text_split(const char *text, const char *separators, struct strings *pieces)
{
	while (*text) {
		size_t length = strcspn(text, separators);
		AUTO_FREE char *piece = text_trimmed(text, length);

		if (*piece)
			vector_push(pieces, steal(piece));
		text += length + !!text[length];
	}
}

char *text_expand_tabs(const char *line, size_t width)
{
	struct buffer spaced = {};

	for (; *line; line++) {
		do
			vector_push(&spaced, *line == '\t' ? ' ' : *line);
		while (*line == '\t' && spaced.count % width);
	}
	return buffer_text(&spaced);
}

char *text_trimmed(const char *text, size_t length)
{
	const char *end = text + strnlen(text, length);

	while (text < end && isspace((unsigned char)*text))
		text++;
	while (text < end && isspace((unsigned char)end[-1]))
		end--;
	return xstrndup(text, end - text);
}

size_t text_mark_size(const char *text)
{
	static const char mark[] = "\xef\xbb\xbf";

	return text_starts_with(text, mark) ? strlen(mark) : 0;
}

bool text_to_number(const char *text, uint64_t *number)
{
	bool hexadecimal = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	*number = strtoull(text, &end, hexadecimal ? 16 : 10);
	return !errno && !*end;
}

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t text_distance(const char *a, const char *b)
{
	size_t height = strlen(a), width = strlen(b) + 1, distance;
	size_t *rows = xcalloc(3 * width, sizeof(*rows));

	for (size_t i = 0; i <= height; i++) {
		size_t *row = rows + i % 3 * width;
		const size_t *above = rows + (i + 2) % 3 * width;
		const size_t *two_above = rows + (i + 1) % 3 * width;

		for (size_t j = 0; j < width; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			row[j] = MIN(above[j], row[j - 1]) + 1;
			row[j] = MIN(row[j], above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	distance = rows[height % 3 * width + width - 1];
	free(rows);
	return distance;
}

static int compare_nearness(const void *first, const void *second, void *wanted)
{
	const char *a = *(char *const *)first, *b = *(char *const *)second;
	size_t from_a = text_distance(a, wanted), from_b = text_distance(b, wanted);

	return ORDER(from_a, from_b) ?: strcmp(a, b);
}

char *text_list_nearest(struct strings *words, const char *wanted, size_t most)
{
	struct buffer list = {};

	vector_sort_with(words, compare_nearness, (void *)wanted);
	for (size_t i = 0; i < MIN(words->count, most); i++)
		text_append(&list, "%s%s", i ? ", " : "", words->items[i]);
	return buffer_text(&list);
}
