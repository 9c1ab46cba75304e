// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/walk.h"

#include "driver/stack/walk_cache.h"

/* A frame pointer further off than this is some other value. */
#define MAX_FRAME_SIZE (8ULL << 20)

/* How many words of the stack a walk may scan, to check frame pointers. */
#define MAX_SCANNED_WORDS 512

/* Offsets in a ucontext. */
#define CONTEXT_BP 120
#define CONTEXT_SP 160
#define CONTEXT_IP 168

/* What a step returns when there is a caller. */
#define GOES_ON SAMPDRV_STACK_LEAF_ONLY

/*
 * Steps to the caller whose stack pointer is @cfa, and whose rbp is @saved_bp bytes below that, or
 * unchanged if that is 0. The frame's registers change only if it returns GOES_ON.
 */
static __always_inline enum sampdrv_stack_end step_to(struct state *state, __u64 cfa,
						      __u64 saved_bp)
{
	__u64 bp = state->bp, ip;

	if (saved_bp && unlikely(!read_word(state, cfa - saved_bp, &bp)))
		return SAMPDRV_STACK_UNREADABLE;
	if (unlikely(!read_word(state, cfa - WORD, &ip)))
		return SAMPDRV_STACK_UNREADABLE;
	/* Some fibers end on a return address of 0. User space can tell that from a wrong rule. */
	if (unlikely((__s64)ip <= PAGE))
		return ip ? SAMPDRV_STACK_BAD_FRAME : SAMPDRV_STACK_COPIED;
	state->address = ip - 1;
	state->sp = cfa;
	state->bp = bp;
	return GOES_ON;
}

static __always_inline bool step_by_frame_pointer(struct state *state)
{
	return state->bp >= PAGE && !(state->bp % WORD) &&
	       step_to(state, state->bp + 2ULL * WORD, 2ULL * WORD) == GOES_ON;
}

/*
 * Steps to the code that a signal interrupted. That may be on another stack, and its address is no
 * return address.
 */
static __always_inline enum sampdrv_stack_end step_out_of_signal(struct state *state)
{
	__u64 bp, sp, ip;

	if (!read_word(state, state->sp + CONTEXT_BP, &bp) ||
	    !read_word(state, state->sp + CONTEXT_SP, &sp) ||
	    !read_word(state, state->sp + CONTEXT_IP, &ip))
		return SAMPDRV_STACK_UNREADABLE;
	if ((__s64)ip <= PAGE)
		return SAMPDRV_STACK_BAD_FRAME;
	state->address = ip;
	state->sp = sp;
	state->bp = bp;
	return GOES_ON;
}

/*
 * Whether rbp can be trusted. Code that has set up no frame still has its caller's rbp, and a step
 * by that would skip the caller. Its return address would then lie between rsp and rbp.
 */
static bool has_own_frame(struct state *state, struct sampdrv_walk *walk)
{
	__u64 words = (state->bp - state->sp) / WORD, slot, word;

	if (words > MAX_SCANNED_WORDS - walk->scanned_words)
		return false;
	walk->scanned_words += words;
	for (slot = state->sp; words--; slot += WORD) {
		if (!read_word(state, slot, &word) || sampdrv_walk_is_code(walk->code, word))
			return false;
	}
	return true;
}

/*
 * Steps by the frame pointer from code that has no rule. A function that has a frame at some call
 * has one there every time, so a check that has passed at a call is cached.
 */
static enum sampdrv_stack_end step_unruled(struct state *state, struct sampdrv_walk *walk,
					   __u16 kind, bool is_calling)
{
	const __u64 key = state->address + walk->salt;
	struct state caller;

	if (state->bp - state->sp > MAX_FRAME_SIZE ||
	    (sampdrv_walk_may_copy(walk->code) && !has_own_frame(state, walk)))
		return SAMPDRV_STACK_COPIED;
	caller = *state;
	if (!step_by_frame_pointer(&caller) ||
	    (kind == SAMPDRV_RULE_NONE && !sampdrv_walk_is_code(walk->code, caller.address)))
		return SAMPDRV_STACK_COPIED;
	if (is_calling && slot_of(state->walker, key)->key == key)
		slot_of(state->walker, key)->kind = SAMPDRV_RULE_FRAME_POINTER;
	*state = caller;
	return GOES_ON;
}

/*
 * Only the leaf's r14 is known here, and C or the vDSO may have put something else in it. A call
 * always has a context, so failing to find one means that the reader must take over.
 */
static enum sampdrv_stack_end step_to_context(struct state *state,
					      const struct sampdrv_cached_rule *rule)
{
	const __u64 path = (rule->frame_size & ~NOT_FROM_SP) / WORD;
	const __u64 flags = rule->saved_bp / WORD & SAMPDRV_CONTEXT_FLAGS;
	const enum sampdrv_stack_end lost = flags ? SAMPDRV_STACK_COPIED : SAMPDRV_STACK_BAD_FRAME;
	__u64 pointer = sampdrv_walk_r14(state->walker), sp, ip;

	if (!read_word(state, pointer + (path >> 8) * WORD, &pointer) ||
	    !read_word(state, pointer + (path & 0xff) * WORD, &pointer))
		return lost;
	if (!pointer)
		return flags ? lost : SAMPDRV_STACK_WHOLE;
	pointer += rule->saved_bp - flags * WORD;
	if (!read_word(state, pointer, &sp))
		return lost;
	if (flags) {
		const __u64 saved_bp = flags & SAMPDRV_CONTEXT_HAS_FRAME ? 2ULL * WORD : 0;

		return step_to(state, sp + (saved_bp ?: WORD), saved_bp) == GOES_ON ? GOES_ON :
										      lost;
	}
	if (!read_word(state, pointer + WORD, &ip) || (__s64)ip <= PAGE)
		return lost;
	state->address = ip - 1;
	state->sp = sp;
	return GOES_ON;
}

static enum sampdrv_stack_end step_to_movable_stack(struct state *state,
						    const struct sampdrv_cached_rule *rule)
{
	const __u64 slot = state->sp + (rule->frame_size & ~NOT_FROM_SP);
	__u64 distance, bounds, top;

	if (!read_word(state, slot, &distance) || !read_word(state, slot + WORD, &bounds))
		return SAMPDRV_STACK_UNREADABLE;
	if (!read_word(state, bounds + WORD, &top))
		return SAMPDRV_STACK_BAD_FRAME;
	return step_to(state, top - distance + (rule->saved_bp ?: WORD), rule->saved_bp);
}

static noinline enum sampdrv_stack_end step_rarely(struct state *state, struct sampdrv_walk *walk,
						   const struct sampdrv_cached_rule *rule,
						   bool is_calling)
{
	switch (rule->kind) {
	case SAMPDRV_RULE_NONE:
	case SAMPDRV_RULE_FRAME_POINTER:
		return step_unruled(state, walk, rule->kind, is_calling);
	case SAMPDRV_RULE_OTHER_STACK:
		return step_by_frame_pointer(state) ? GOES_ON : SAMPDRV_STACK_NO_RULE;
	case SAMPDRV_RULE_SIGNAL:
		return step_out_of_signal(state);
	case SAMPDRV_RULE_SAVED_CONTEXT:
		return step_to_context(state, rule);
	case SAMPDRV_RULE_MOVABLE_STACK:
		return step_to_movable_stack(state, rule);
	default:
		return SAMPDRV_STACK_COPIED;
	}
}

/*
 * Gives step_rarely() a copy of the state, so that the original can stay in registers. The copy is
 * declared here because a kernel may zero each local variable, which only these steps should pay
 * for.
 */
static __always_inline enum sampdrv_stack_end step_on_copy(struct state *state,
							   struct sampdrv_walk *walk,
							   const struct sampdrv_cached_rule *rule,
							   bool is_calling)
{
	struct state copy = *state;
	enum sampdrv_stack_end end = step_rarely(&copy, walk, rule, is_calling);

	*state = copy;
	return end;
}

static __always_inline enum sampdrv_stack_end step(struct state *state, struct sampdrv_walk *walk,
						   const struct sampdrv_cached_rule *rule,
						   bool is_calling)
{
	if (likely(rule->kind == SAMPDRV_RULE_SP))
		return step_to(state, state->sp + rule->frame_size, rule->saved_bp);
	if (rule->kind == SAMPDRV_RULE_BP) {
		__u64 cfa = state->bp + (rule->frame_size & ~NOT_FROM_SP);

		return cfa > state->sp ? step_to(state, cfa, rule->saved_bp) :
					 SAMPDRV_STACK_BAD_FRAME;
	}
	if (rule->kind == SAMPDRV_RULE_OUTERMOST)
		return SAMPDRV_STACK_WHOLE;
	if (rule->kind == SAMPDRV_RULE_FRAME_POINTER && is_calling &&
	    state->bp - state->sp <= MAX_FRAME_SIZE && step_by_frame_pointer(state))
		return GOES_ON;
	return step_on_copy(state, walk, rule, is_calling);
}

/*
 * Most frames have a cached rule from rsp, and lie in the window. This takes such frames as step()
 * would, at half the cost, and stops before any other and before @last. Returns the next frame.
 */
static __always_inline __u64 *take_plain_frames(struct state *state, __u64 salt, __u64 *frame,
						const __u64 *last)
{
	__u64 top = state->sp - WORD - state->window_start; /* where the last return address was */

	if (top >= state->window_reach)
		return frame;
	while (frame != last) {
		const __u64 key = state->address + salt;
		const struct sampdrv_cached_rule *rule = slot_of(state->walker, key);
		__u64 next, ip;

		if (unlikely(rule->key != key))
			break;
		next = top + rule->frame_size;
		if (unlikely(next >= state->window_reach))
			break;
		next = offset_nospec(next);
		ip = word_at(state->walker, next);
		if (unlikely((__s64)ip <= PAGE))
			break;
		if (rule->saved_bp) {
			__u64 offset = next + WORD - rule->saved_bp;

			if (unlikely(offset >= state->window_reach))
				break;
			state->bp = word_at(state->walker, offset_nospec(offset));
		}
		*frame++ = state->address;
		state->address = ip - 1;
		top = next;
	}
	state->sp = state->window_start + top + WORD;
	return frame;
}

enum sampdrv_stack_end sampdrv_walk(struct sampdrv_walker *walker, struct sampdrv_walk *walk)
{
	struct state state = { walker, walk->ip, walk->sp, walk->bp };
	__u64 *frame = walk->frames, *const limit = frame + SAMPDRV_MAX_USER_DEPTH;
	__u64 *interrupted = frame; /* the latest frame that was interrupted, and not calling */
	const struct sampdrv_cached_rule *rule;
	enum sampdrv_stack_end end;

	walk->scanned_words = 0;
	do {
		__u64 key;

		frame = take_plain_frames(&state, walk->salt, frame, limit - 1);
		key = state.address + walk->salt;
		rule = slot_of(walker, key);
		if (unlikely(rule->key != key))
			rule = find_rule(walker, walk, key);
		*frame++ = state.address;
		if (unlikely(rule->kind == SAMPDRV_RULE_SIGNAL)) {
			/*
			 * A signal's trampoline is returned to at its start, and not after a call.
			 */
			frame[-1] += frame - 1 != interrupted;
			interrupted = frame;
		}
		end = step(&state, walk, rule, frame - 1 != interrupted);
	} while (end == GOES_ON && frame != limit);

	/* Only the leaf has all of its registers, so user space must start over from there. */
	if (rule->kind == SAMPDRV_RULE_NEEDS_REGISTERS) {
		walk->frames[0] = walk->ip;
		walk->depth = 1;
		return end;
	}
	walk->ip = state.address + (frame - 1 != interrupted);
	walk->sp = state.sp;
	walk->bp = state.bp;
	walk->depth = frame - walk->frames;
	return end == GOES_ON ? SAMPDRV_STACK_TOO_DEEP : end;
}
