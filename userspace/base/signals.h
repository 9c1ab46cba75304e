/* SPDX-License-Identifier: GPL-2.0-only */
/* Signals during a collection: those that ask it to stop become readable, and none kills it. */
#ifndef BASE_SIGNALS_H
#define BASE_SIGNALS_H

#include <signal.h>

#include "base/error.h"

struct signals {
	int fd;
	bool have_come; /* signals_take() has found one */
	sigset_t former_mask;
};

MUST_CHECK struct error *signals_init(struct signals *signals);

/* Drops those that came meanwhile. */
void signals_deinit(struct signals *signals);

/* Takes all that have come, and returns the first, or 0. */
int signals_take(struct signals *signals);

#endif
