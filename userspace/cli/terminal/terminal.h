/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether text goes to a terminal, and what that can take. */
#ifndef CLI_TERMINAL_TERMINAL_H
#define CLI_TERMINAL_TERMINAL_H

#include "base/error.h"
#include "output/text.h"

/* Whether TERM names one that takes escape sequences. */
bool terminal_is_smart(void);

/* For the output @path, where NULL is standard output. @width is as terminal_read_width() sets it. */
struct text_terminal terminal_of(const char *path, uint64_t width);

/* Reads -report-width. Without it, the width is 0; and UINT64_MAX stands for any. */
MUST_CHECK struct error *terminal_read_width(const char *text, uint64_t *width);

/* Flushes standard output, and returns an error if any write to it has failed. */
MUST_CHECK struct error *terminal_flush(void);

#endif
