/* SPDX-License-Identifier: GPL-2.0-only */
/* The terminal under -top: drawing a view, and what the keys do. */
#ifndef CLI_TOP_SCREEN_H
#define CLI_TOP_SCREEN_H

#include "report/live.h"

/* A zeroed one is closed. */
struct top_screen {
	struct screen *terminal;
	size_t first_row; /* that is in sight */
	size_t room; /* for rows */
	bool frozen;
};

/* Whether it could be opened, before anything is collected. */
MUST_CHECK struct error *top_screen_check(void);

MUST_CHECK struct error *top_screen_open(struct top_screen *screen);

/* Leaves the terminal as it was. */
void top_screen_close(struct top_screen *screen);

/* @remarks are printable, and the first is the heading. */
void top_screen_draw(struct top_screen *screen, const struct live *live,
		     const struct strings *remarks);

/* Obeys the keys that have been pressed. Returns false if one asks for the end. */
bool top_screen_take_keys(struct top_screen *screen, struct live *live);

#endif
