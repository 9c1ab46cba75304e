/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Handles signals during a collection. Those that ask runsa to stop are blocked and can be read
 * from a descriptor, so that it ends in good order. SIGPIPE and SIGXFSZ become failed writes.
 */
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

/* Discards the signals that are pending, and restores the former mask. */
void signals_deinit(struct signals *signals);

/* Takes all that have come, and returns the first, or 0. */
int signals_take(struct signals *signals);

#endif
