/* SPDX-License-Identifier: GPL-2.0-only */
/* The switches of stack in Go's runtime that no frame pointer crosses by itself. */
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

/* Whether C can call Go, here or in a plugin. Only then can a stack move during a call of C. */
bool unwind_go_has_callbacks(const struct object_go *go);

/* Where asmcgocall runs C on the system stack. All is 0 if its code is not as expected. */
struct unwind_go_c_call {
	struct unwind_span away; /* from the call until rsp is the goroutine's again */
	uint32_t words; /* as SAMPDRV_RULE_MOVABLE_STACK has them */
	uint32_t return_at; /* the ret that follows */
};

/* @rest is asmcgocall's code after its switch of stack. */
struct unwind_go_c_call unwind_go_find_c_call(const struct unwind_draft *draft,
					      struct unwind_span rest);

#endif
