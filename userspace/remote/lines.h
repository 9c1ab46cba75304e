/* SPDX-License-Identifier: GPL-2.0-only */
/* Splits untrusted output of a remote host into lines, and makes it safe to show on a terminal. */
#ifndef REMOTE_LINES_H
#define REMOTE_LINES_H

#include "base/buffer.h"

#define LINE_MAX_LENGTH 4096

/*
 * Removes the first line from @bytes, and returns it without its newline, to be freed; or NULL if
 * none is whole yet. A longer line comes in pieces. If @has_ended, what is left is a line too.
 */
char *lines_take(struct buffer *bytes, bool has_ended);

/*
 * Moves @bytes to @text as text_printable() would, but keeps tabs and newlines. Unless @has_ended,
 * the start of a character whose end is still to come stays behind.
 */
void lines_make_printable(struct buffer *bytes, bool has_ended, struct buffer *text);

#endif
