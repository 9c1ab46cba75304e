/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Go's runtime moves between a goroutine's stack and its thread's system stack. This finds, in a
 * program's own code, what a walk needs to cross those switches where a frame pointer is not
 * enough.
 */
#ifndef UNWIND_GO_SWITCH_H
#define UNWIND_GO_SWITCH_H

#include "object/go.h"
#include "unwind/draft.h"

/* Whether this function comes back to its caller's stack, and leaves rbp alone meanwhile. */
bool unwind_go_is_switcher(const char *name);

/*
 * Up to Go 1.20 the switchers have no frame. This adds a layer of UNWIND_CALL_SITES, which tell
 * their caller by its own caller, or by the closure that it had them run.
 */
void unwind_go_add_call_sites(struct unwind_draft *draft, const struct object_go *go);

/* The path from r14 to the current goroutine's context, as UNWIND_SAVED_CONTEXT has it; or 0. */
int32_t unwind_go_context_path(const struct unwind_draft *draft, const struct object_go *go);

/* What may move a goroutine's stack while the goroutine is away on the system stack. */
struct unwind_go_moves {
	bool by_callbacks; /* C can call Go, here or in a plugin */
	bool by_shrinking; /* the garbage collector does, in this release of Go */
};

struct unwind_go_moves unwind_go_find_moves(const struct object_go *go);

/* The call that asmcgocall or systemstack makes on the system stack, and the way back from it. */
struct unwind_go_call {
	struct unwind_span away; /* from the call until rsp is the goroutine's again */
	uint32_t after; /* the instruction that follows the call */
	uint32_t return_at; /* the ret that follows */
};

/* @rest is the function's code after its switch of stack. All is 0 if it is not as expected. */
struct unwind_go_call unwind_go_find_call(const struct unwind_draft *draft,
					  struct unwind_span rest);

/* Where asmcgocall keeps its goroutine's depth, as SAMPDRV_RULE_MOVABLE_STACK has it in `words`. */
bool unwind_go_find_saved_depth(const struct unwind_draft *draft, const struct unwind_go_call *call,
				uint32_t *words);

#endif
