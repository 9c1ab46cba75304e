// SPDX-License-Identifier: GPL-2.0-only
#include "output/text.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "base/text.h"

#define LABEL_WIDTH 11
#define LABEL_GAP 2
#define ELLIPSIS "..."

static struct text_terminal terminal;

void text_set_terminal(struct text_terminal chosen)
{
	terminal = chosen;
}

struct text_terminal text_get_terminal(void)
{
	return terminal;
}

void text_write_styled(FILE *out, enum text_style style, const char *text)
{
	static const char *const codes[] = {
		[TEXT_BOLD] = "1", [TEXT_FAINT] = "2", [TEXT_WARM] = "33", [TEXT_HOT] = "31"
	};

	if (terminal.colour && style && *text)
		fprintf(out, "\033[%sm%s\033[m", codes[style], text);
	else
		fputs(text, out);
}

struct extent {
	size_t bytes;
	size_t width;
};

/* Where this locale is not installed, each byte counts as one cell. */
static locale_t utf8_locale(void)
{
	static locale_t locale;

	if (!locale)
		locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	return locale;
}

/* The longest start of @text that fits in @limit cells of a terminal. */
static struct extent measure(const char *text, size_t limit)
{
	locale_t previous = uselocale(utf8_locale());
	struct extent extent = {};

	while (text[extent.bytes]) {
		wchar_t character = L'?';
		size_t length = mbrtowc(&character, text + extent.bytes, MB_LEN_MAX,
					&(mbstate_t){});
		size_t width = abs(wcwidth(character));

		if (extent.width + width > limit)
			break;
		extent.bytes += length <= MB_LEN_MAX ? length : 1;
		extent.width += width;
	}
	uselocale(previous);
	return extent;
}

size_t text_width(const char *text)
{
	return measure(text, SIZE_MAX).width;
}

/* A path keeps its end, and anything else its start. */
char *text_cut(const char *text, size_t width)
{
	size_t kept = width - MIN(width, strlen(ELLIPSIS)), whole = text_width(text);

	if (whole <= width)
		return xstrdup(text);
	if (*text != '/' || strchr(text, ' '))
		return xasprintf("%.*s" ELLIPSIS, (int)measure(text, kept).bytes, text);
	/* One more, in case a wide character lies across the cut. */
	return xasprintf(ELLIPSIS "%s", text + measure(text, whole - kept + 1).bytes);
}

/* How much of @text goes on one line. A word longer than the line is left whole. */
static size_t line_length(const char *text)
{
	size_t fits = measure(text,
			      MIN(terminal.width ?: TEXT_PAGE_WIDTH, TEXT_PAGE_WIDTH) - LABEL_WIDTH)
			      .bytes;
	const char *space = text[fits] ? memrchr(text, ' ', fits + 1) : text + fits;

	return (space ?: strchrnul(text, ' ')) - text;
}

void text_write_field(FILE *out, const char *label, const char *format, ...)
{
	AUTO_FREE char *raw = TEXT_FORMATTED(format);
	AUTO_FREE char *value = text_printable(raw);

	for (const char *rest = value; *rest; rest += strspn(rest, " "), label = "") {
		size_t length = line_length(rest);

		text_write_styled(out, strcmp(label, "Warning") ? TEXT_BOLD : TEXT_WARM, label);
		fprintf(out, "%*s%.*s\n", MAX(LABEL_WIDTH - (int)strlen(label), LABEL_GAP), "",
			(int)length, rest);
		rest += length;
	}
}
