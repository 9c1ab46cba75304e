// SPDX-License-Identifier: GPL-2.0-only
#include "output/xml.h"

#include <string.h>

#include "base/text.h"

/* U+FFFE and U+FFFF are valid UTF-8, and yet end an XML parser. */
static bool is_no_character(const char *text)
{
	return text_starts_with(text, "\xef\xbf\xbe") || text_starts_with(text, "\xef\xbf\xbf");
}

void xml_write_text(FILE *out, const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	for (const char *at = printable; *at; at++) {
		if (is_no_character(at)) {
			at += 2;
			fprintf(out, "\\xef\\xbf\\x%02x", (uint8_t)*at);
		} else if (strchr("<>&\"'", *at)) {
			fprintf(out, "&#%d;", *at);
		} else {
			fputc_unlocked(*at, out);
		}
	}
}
