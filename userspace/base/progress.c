// SPDX-License-Identifier: GPL-2.0-only
#include "base/progress.h"

static struct {
	void (*show)(const char *line);
	uint64_t due;
	bool has_shown;
	char line[72]; /* which leaves room for a prefix in 80 columns */
} progress;

void progress_begin(void (*show)(const char *line))
{
	progress.show = show;
	progress.due = clock_now() + PROGRESS_DELAY;
	progress.has_shown = false;
	*progress.line = 0;
}

void progress_end(void)
{
	if (progress.show && progress.has_shown)
		progress.show("");
	progress.show = NULL;
}

void progress_note(const char *format, ...)
{
	va_list list;

	if (!progress.show)
		return;
	va_start(list, format);
	vsnprintf(progress.line, sizeof(progress.line), format, list);
	va_end(list);
	progress_tick();
}

void progress_tick(void)
{
	if (!progress.show || clock_now() < progress.due)
		return;
	progress.due = clock_now() + PROGRESS_INTERVAL;
	progress.has_shown = true;
	progress.show(progress.line);
}
