/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The segments that a flight recorder keeps. Each can be read alone, so the window moves on by
 * deleting the oldest, and is saved by linking the others into a new result. A segment holds about
 * a tenth of the window, which is therefore up to that much longer than was asked for.
 */
#ifndef FLIGHT_WINDOW_H
#define FLIGHT_WINDOW_H

#include "record/recorder.h"
#include "result/snapshot.h"

struct window {
	struct feature_context *context; /* whose `oldest` it keeps up to date */
	uint64_t length;
	uint64_t data_limit; /* or 0 */
	struct retained_files retained;
	VECTOR(struct segment_start) segments; /* the last is being written */
};

/* Comes before any file has been stored. */
void window_init(struct window *window, struct feature_context *context);
void window_deinit(struct window *window);

/* Whether the segment that is being written has its share of the time or of the data. */
bool window_wants_segment(const struct window *window, uint64_t time);

/* The recorder has just opened a segment, and the context's statistics are up to date. */
void window_open_segment(struct window *window);

/* Drops the segments that ended over a window's length before @time, or exceed the data limit. */
void window_slide(struct window *window, uint64_t time);

/* Right after a segment is opened: fills @snapshot with those before it, and ends it. */
void window_save(const struct window *window, struct result_snapshot *snapshot, const char *note,
		 const char *reason);

#endif
