/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * musl has neither unwind data nor frame pointers, so a walk cannot go through its start-up code.
 * Its calls of main and of a thread's start routine are marked as outermost frames instead.
 */
#ifndef UNWIND_MUSL_H
#define UNWIND_MUSL_H

#include "unwind/draft.h"

/* Adds UNWIND_OUTERMOST for the calls in @gap of main and of a thread's start routine. */
void unwind_add_musl_roots(struct unwind_draft *draft, struct unwind_span gap);

#endif
