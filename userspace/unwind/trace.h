/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Rules for code without unwind data, from following its flow and what each instruction does to
 * the stack. Whatever is in doubt gets none.
 */
#ifndef UNWIND_TRACE_H
#define UNWIND_TRACE_H

#include "unwind/draft.h"

/* Adds rules within @span. @functions, in order, are those in it that are known; there may be more. */
void unwind_trace(struct unwind_draft *draft, struct unwind_span span,
		  const struct unwind_span *functions, size_t function_count);

#endif
