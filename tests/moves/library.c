// SPDX-License-Identifier: GPL-2.0-only
/*
 * A library for tests/workloads/moves.c. Its function NAME has a frame of FRAME bytes and no frame
 * pointer, so only its own unwind table finds its caller. It runs wherever it is moved to.
 */
#include "tests/workloads/spin.h"

#ifndef NAME
#define NAME first
#define FRAME 24
#define ALIGNMENT 4096
#endif

void NAME(void (*callee)(unsigned long), unsigned long turns);

__attribute__((aligned(ALIGNMENT))) void NAME(void (*callee)(unsigned long), unsigned long turns)
{
	volatile char frame[FRAME];

	frame[0] = 0;
	spin(turns);
	callee(turns);
	frame[1] = frame[0];
}

/* The text goes on to the end of the function's page. */
static __attribute__((used, aligned(ALIGNMENT))) void last(void)
{
}
