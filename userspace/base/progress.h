/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A progress line for work that may take long. Any layer can say what it is doing, and the command
 * line decides how to show that. Work that ends within half a second shows nothing.
 */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include "base/clock.h"
#include "base/memory.h"

#define PROGRESS_INTERVAL (100 * MILLISECOND)
#define PROGRESS_DELAY (500 * MILLISECOND)

/* Until progress_end(), @show is called with a line now and then, and last with an empty one. */
void progress_begin(void (*show)(const char *line));
void progress_end(void);

/* Says what is being done now. */
PRINTF_LIKE(1) void progress_note(const char *format, ...);

/* Call this while waiting, so that the last note is shown when it is due. */
void progress_tick(void);

#endif
