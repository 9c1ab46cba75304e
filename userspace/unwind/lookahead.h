/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finding the frame at an instruction by following the code forwards to a return. That path shows
 * how much the function takes off the stack before it returns, so neither symbols nor the
 * function's start are needed.
 */
#ifndef UNWIND_LOOKAHEAD_H
#define UNWIND_LOOKAHEAD_H

#include "unwind/frame.h"

struct lookahead {
	/* The bytes at @address: an instruction's worth if there are that many. */
	struct cursor (*code)(struct lookahead *lookahead, uint64_t address);
	/* Optional: the frame that is known to hold at @address, or NULL. */
	const struct frame *(*known)(struct lookahead *lookahead, uint64_t address);
	/* Optional: false if @call is known not to return to @end. */
	bool (*may_return)(struct lookahead *lookahead, const struct instruction *call,
			   uint64_t end);
	uint64_t steps_left; /* for all searches together; each instruction takes one */
	bool may_guess; /* that an indirect jump is a tail call, since the stack will show if it is not */
	uint64_t bias; /* an address plus this is aligned as the code is */
};

/* Returns an unknown frame if no path within its bounds tells. */
struct frame lookahead_find_frame(struct lookahead *lookahead, uint64_t address);

#endif
