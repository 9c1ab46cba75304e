// SPDX-License-Identifier: GPL-2.0-only
#include "remote/lines.h"

#include "base/text.h"

char *lines_take(struct buffer *bytes, bool has_ended)
{
	size_t most = MIN(bytes->count, LINE_MAX_LENGTH);
	const uint8_t *newline = most ? memchr(bytes->items, '\n', most) : NULL;
	size_t length = newline ? (size_t)(newline - bytes->items) : most;
	char *line;

	if (!most || (!newline && !has_ended && most < LINE_MAX_LENGTH))
		return NULL;
	line = xstrndup((const char *)bytes->items, length);
	buffer_drop(bytes, length + !!newline);
	return line;
}

/* How many of the last bytes can only be judged with those that follow. */
static size_t count_unfinished(const struct buffer *bytes)
{
	for (size_t back = 1; back <= MIN(bytes->count, 3); back++) {
		uint8_t byte = bytes->items[bytes->count - back];
		size_t length = __builtin_clz(~((uint32_t)byte << 24));

		if (length != 1)
			return length > back || (byte == '\r' && back == 1) ? back : 0;
	}
	return 0;
}

static void append_printable(struct buffer *text, const uint8_t *bytes, size_t size)
{
	AUTO_FREE char *piece = xstrndup((const char *)bytes, size);
	AUTO_FREE char *printable = text_printable(piece);

	buffer_append_text(text, printable);
}

void lines_make_printable(struct buffer *bytes, bool has_ended, struct buffer *text)
{
	size_t count = bytes->count - (has_ended ? 0 : count_unfinished(bytes)), start = 0;

	for (size_t i = 0; i < count; i++) {
		uint8_t byte = bytes->items[i];
		bool ends_line = byte == '\r' && i + 1 < count && bytes->items[i + 1] == '\n';

		if (byte && byte != '\n' && byte != '\t' && !ends_line)
			continue;
		append_printable(text, bytes->items + start, i - start);
		buffer_append(text, byte ? (const void *)&byte : "\\x00", byte ? 1 : 4);
		start = i + 1;
	}
	if (start < count)
		append_printable(text, bytes->items + start, count - start);
	buffer_drop(bytes, count);
}
