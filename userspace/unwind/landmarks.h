/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Rules for well-known pieces of code that have no unwind data, or wrong data. They are recognised
 * by their bytes, so this works on stripped files too.
 */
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

/* If @function is the one that makecontext()'s fibers return to, makes it an outermost frame. */
void unwind_mark_fiber_root(struct unwind_draft *draft, struct unwind_span function);

#endif
