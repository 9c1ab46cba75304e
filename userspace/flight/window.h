/* SPDX-License-Identifier: GPL-2.0-only */
/* A flight recorder's segments: dropping the old ones, and saving those that are kept. */
#ifndef FLIGHT_WINDOW_H
#define FLIGHT_WINDOW_H

#include "record/recorder.h"
#include "record/stats.h"
#include "result/snapshot.h"

struct kept_segment {
	uint32_t number;
	uint64_t bytes_before;
	struct stats before;
};

struct window {
	uint64_t length;
	uint64_t data_limit; /* or 0 */
	struct recorder *recorder;
	struct retained_files retained;
	VECTOR(struct kept_segment) segments; /* the last is being written */
};

/* Before @recorder has stored anything. A zeroed window keeps everything, and needs only deinit. */
void window_init(struct window *window, struct recorder *recorder, uint64_t length,
		 uint64_t data_limit);
void window_deinit(struct window *window);

/* The totals at its start. */
const struct stats *window_start(const struct window *window);

/* The time that it holds at @time, or 0 if it keeps everything. */
uint64_t window_span(const struct window *window, uint64_t time);

/* Whether the segment that is being written has its share of the time or of the data. */
bool window_wants_segment(const struct window *window, uint64_t time);

/* The recorder has just begun a segment, and @stats is up to date. */
void window_open_segment(struct window *window, const struct stats *stats);

/* Drops the segments that ended over a window's length before @time, or exceed the data limit. */
void window_slide(struct window *window, uint64_t time);

/* The bytes of the segments that @writer has written and the window has not dropped. */
uint64_t window_size(const struct window *window, const struct result_writer *writer);

/* Right after a segment is opened: fills @snapshot with those before it, and ends it. */
void window_save(const struct window *window, struct result_snapshot *snapshot, const char *note,
		 const char *reason);

#endif
