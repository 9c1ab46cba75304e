// SPDX-License-Identifier: GPL-2.0-only
#include "cli/terminal/message.h"

#include <string.h>

#include "base/text.h"
#include "cli/terminal/terminal.h"

#define CLEAR_LINE "\033[K"

static void (*diversion)(bool is_progress, const char *text);
static bool progress_is_shown;
static bool is_quiet;

void message_be_quiet(void)
{
	is_quiet = true;
}

void message_divert(void (*sink)(bool is_progress, const char *text))
{
	diversion = sink;
}

/* A background job must not write over the shell's prompt. */
static bool has_terminal(void)
{
	return isatty(STDERR_FILENO) && tcgetpgrp(STDERR_FILENO) == getpgrp() &&
	       terminal_is_smart();
}

/* The cursor is left at the line's start, so that a command's own output writes over it. */
void message_progress(const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	if (is_quiet)
		return;
	if (diversion) {
		diversion(true, text);
	} else if (*text && has_terminal()) {
		fprintf(stderr, "runsa: %s" CLEAR_LINE "\r", printable);
		progress_is_shown = true;
	} else if (progress_is_shown) {
		fputs("\r" CLEAR_LINE, stderr);
		progress_is_shown = false;
	}
}

static void print(const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	message_progress("");
	if (diversion)
		diversion(false, text);
	else
		fprintf(stderr, "runsa: %s\n", printable);
}

void message(const char *format, ...)
{
	AUTO_FREE char *text = TEXT_FORMATTED(format);

	print(text);
}

void message_info(const char *format, ...)
{
	AUTO_FREE char *text = TEXT_FORMATTED(format);

	if (!is_quiet)
		print(text);
}

void message_error(const struct error *error)
{
	message("error: %s", error->cause);
	if (error->remedy)
		message("what to do: %s", error->remedy);
}
