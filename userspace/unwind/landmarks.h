/* SPDX-License-Identifier: GPL-2.0-only */
/* Code that has no unwind data but is known by its look, with symbols or without. */
#ifndef UNWIND_LANDMARKS_H
#define UNWIND_LANDMARKS_H

#include "unwind/draft.h"

/*
 * Adds a layer with those in the present gaps: the stubs of the procedure linkage table, signal
 * trampolines, glibc's clone, the root of Boost's fibers, and musl's calls of main and of a
 * thread's start routine.
 */
void unwind_add_landmarks(struct unwind_draft *draft);

/* If a signal trampoline starts at @offset, forces its rule, also on the byte before. */
bool unwind_mark_trampoline(struct unwind_draft *draft, uint32_t offset);

/* Likewise if @function is what those of makecontext() return to. */
void unwind_mark_fiber_root(struct unwind_draft *draft, struct unwind_span function);

#endif
