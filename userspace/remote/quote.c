// SPDX-License-Identifier: GPL-2.0-only
#include "remote/quote.h"

#include "base/buffer.h"
#include "base/text.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@"

char *quote_for_shell(const char *word)
{
	struct buffer quoted = {};

	if (*word && !word[strspn(word, PLAIN)])
		return xstrdup(word);
	buffer_append_text(&quoted, "'");
	for (; *word; word++)
		text_append(&quoted, "%s%c", *word == '\'' ? "'\\'" : "", *word);
	buffer_string(&quoted, "'");
	return (char *)quoted.items;
}
