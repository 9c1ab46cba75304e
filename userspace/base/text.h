/* SPDX-License-Identifier: GPL-2.0-only */
/* Text from users and containers: arbitrary bytes, which must stay text wherever they are shown. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buffer.h"

/*
 * A copy that is valid UTF-8 and cannot steer a terminal: each byte of a control character, of a
 * change of writing direction or of a bad sequence becomes \xNN.
 */
NEVER_NULL char *text_printable(const char *text);

/* Decodes one UTF-8 character, and returns its length, or 0 if it is malformed. */
size_t text_decode(const char *text, uint32_t *character);

/* In a function like printf(): the text that its arguments make, to be freed. */
#define TEXT_FORMATTED(format)                          \
	({                                              \
		char *formatted;                        \
		va_list list;                           \
		va_start(list, format);                 \
		formatted = xvasprintf((format), list); \
		va_end(list);                           \
		formatted;                              \
	})

/* Appends to @text, without a NUL. buffer_text() gives the whole. */
PRINTF_LIKE(2) void text_append(struct buffer *text, const char *format, ...);

/* Appends the pieces of @text between any of @separators, trimmed, leaving out empty ones. */
void text_split(const char *text, const char *separators, struct strings *pieces);

/* A copy of at most @length bytes of @text, without the white space around them. */
NEVER_NULL char *text_trimmed(const char *text, size_t length);

/* A line of source with spaces for its tabs, which stop at every @width columns. To be freed. */
NEVER_NULL char *text_expand_tabs(const char *line, size_t width);

/* The size of the byte order mark that some editors put first in a file, or 0. */
size_t text_mark_size(const char *text);

/* Reads all of @text as a whole number, in decimal or with 0x. */
bool text_to_number(const char *text, uint64_t *number);

/* The number of edits between two words, ignoring letter case; a swap of neighbours is one. */
size_t text_distance(const char *a, const char *b);

/* Sorts @words by their distance from @wanted, and lists the first @most with commas. To be freed. */
NEVER_NULL char *text_list_nearest(struct strings *words, const char *wanted, size_t most);

static inline bool text_starts_with(const char *text, const char *prefix)
{
	return !__builtin_strncmp(text, prefix, __builtin_strlen(prefix));
}

static inline bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);

	return length >= strlen(suffix) && !strcmp(text + length - strlen(suffix), suffix);
}

#endif
