/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Single-stepping a program and its new threads, following calls, returns and signals. That
 * tells the true stack without any unwind data, except within a longjmp, a vfork or a throw.
 */
#ifndef TESTS_STEPPER_H
#define TESTS_STEPPER_H

#include "tests/walk/tracee.h"

struct step {
	pid_t tid;
	struct unwind_frames calls;
	unsigned int signals; /* the handlers that are running */
	bool entered_handler; /* just now */
	bool on_other_stack;
};

enum stepping {
	STEP_FROM_EXEC,
	STEP_FROM_MARK, /* its first breakpoint */
	/* Likewise, for Go: other threads stay stopped, and a frame lasts until it is returned to. */
	STEP_GOROUTINE,
};

/* Calls @visit before each instruction of @program, with `tracee` ready for a walk. It gets SIGURG now and then. */
void step_through(const char *program, enum stepping how, void (*visit)(const struct step *step));

#endif
