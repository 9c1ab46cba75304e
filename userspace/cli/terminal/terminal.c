// SPDX-License-Identifier: GPL-2.0-only
#include "cli/terminal/terminal.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "cli/options/values.h"

#define MOST_WIDTH 100000

bool terminal_is_smart(void)
{
	return strcmp(getenv("TERM") ?: "dumb", "dumb") != 0;
}

struct text_terminal terminal_of(const char *path, uint64_t width)
{
	bool is_terminal = !strcmp(path ?: "-", "-") && isatty(STDOUT_FILENO);
	struct winsize size = {};

	if (!width && is_terminal && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_col)
		width = MAX(size.ws_col, TEXT_LEAST_WIDTH);
	return (struct text_terminal){
		.width = MIN(width, MOST_WIDTH),
		.colour = is_terminal && !*(getenv("NO_COLOR") ?: "") && terminal_is_smart(),
	};
}

struct error *terminal_read_width(const char *text, uint64_t *width)
{
	*width = text ? UINT64_MAX : 0;
	if (!text || value_is_zero(text))
		return NULL;
	return value_whole("-report-width", text, TEXT_LEAST_WIDTH, MOST_WIDTH, width);
}

struct error *terminal_flush(void)
{
	if (fflush(stdout) || ferror(stdout))
		return error_errno(errno, "cannot write to standard output");
	return NULL;
}
