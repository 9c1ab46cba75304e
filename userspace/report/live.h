/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The views of -top: containers, processes, functions and their callers. Each view is a table of
 * the latest samples. Entering a row opens the next view, for the samples of that row alone. Rows
 * are remembered by name, so the samples can be replaced at any time.
 */
#ifndef REPORT_LIVE_H
#define REPORT_LIVE_H

#include "query/sequence.h"

enum live_level {
	LIVE_CONTAINERS,
	LIVE_PROCESSES,
	LIVE_FUNCTIONS,
	LIVE_CALLERS,
};

enum live_part {
	LIVE_CONTAINER,
	LIVE_PROCESS,
	LIVE_MODULE,
	LIVE_FUNCTION,
	LIVE_PARTS,
};

/* What a row is about. A part that it does not have is NULL. */
struct live_key {
	const char *names[LIVE_PARTS];
	uint64_t pid;
};

struct live_row {
	struct live_key key;
	uint64_t self;
	uint64_t total;
	size_t last_step; /* that counted towards the total, plus one */
};

struct live_view {
	enum live_level level;
	struct live_key selected; /* it owns the names; without any, the first row is selected */
};

/* Zero it, then call live_show(). */
struct live {
	/* a stack: each view was entered from the selected row of the one before */
	VECTOR(struct live_view) path;
	bool by_total;
	const struct profile_sequence *sequence;
	DICT(struct live_row) rows; /* of the last view, heaviest first */
	size_t selected;
	uint64_t weight; /* of all but the idle tasks */
	uint64_t samples; /* of those too */
	uint64_t view_weight; /* of the samples that the last view is about */
};

void live_deinit(struct live *live);

/* Makes the rows from @sequence, which is merged and by function, and lasts until the next call. */
void live_show(struct live *live, const struct profile_sequence *sequence);

/* The user's commands: select another row, enter it, go back, change the view, sort otherwise. */
void live_move(struct live *live, long rows);
void live_enter(struct live *live);
void live_leave(struct live *live);
void live_switch(struct live *live, enum live_level level);
void live_toggle_order(struct live *live);

/* "Callers of f, in process app (812)"; printable, and to be freed. */
NEVER_NULL char *live_describe(const struct live *live);

/* @weight as a percentage of one CPU, or NAN if weights do not measure time. */
double live_cpu_use(const struct live *live, uint64_t weight);

/* Writes a text table of up to @count rows, from @first on. */
void live_write_table(const struct live *live, size_t first, size_t count, FILE *out);

#endif
