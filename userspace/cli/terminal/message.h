/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Prints messages for the user on standard error. Text from containers and results may be quoted in
 * them, so control characters are escaped.
 */
#ifndef CLI_TERMINAL_MESSAGE_H
#define CLI_TERMINAL_MESSAGE_H

#include "base/error.h"

/* One line, after "runsa: ". */
PRINTF_LIKE(1) void message(const char *format, ...);

/* Likewise, for what is neither an error nor a warning. -quiet drops these. */
PRINTF_LIKE(1) void message_info(const char *format, ...);

void message_error(const struct error *error);

/* A line that the next one replaces, shown only on a terminal. An empty @text clears it. */
void message_progress(const char *text);

/* From now on, message_info() and progress print nothing. */
void message_be_quiet(void);

/* From now on, messages and progress go to @sink instead. */
void message_divert(void (*sink)(bool is_progress, const char *text));

#endif
