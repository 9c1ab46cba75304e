/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Rules for code without unwind data, such as hand-written assembly. They come from following the
 * control flow of each function and what each instruction does to the stack. Where that leaves any
 * doubt, the code gets no rule.
 */
#ifndef UNWIND_TRACE_H
#define UNWIND_TRACE_H

#include "unwind/draft.h"

/* Adds rules within @span. @functions, in order, are those in it that are known; there may be more. */
void unwind_trace(struct unwind_draft *draft, struct unwind_span span,
		  const struct unwind_span *functions, size_t function_count);

#endif
