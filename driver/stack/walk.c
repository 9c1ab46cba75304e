// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/walk.h"

#include "driver/stack/walk_env.h"

#define WORD 8
#define PAGE SAMPDRV_WALK_WINDOW
#define GOLDEN_RATIO 0x9e3779b1U

/* A frame pointer further off than this is some other value. */
#define MAX_FRAME_SIZE (8ULL << 20)

/* How many words a walk may look at, to prove frame pointers. */
#define MAX_SCANNED_WORDS 512

/* Within a ucontext. */
#define CONTEXT_BP 120
#define CONTEXT_SP 160
#define CONTEXT_IP 168

#define NOT_FROM_SP 0x80000000U

/* What a step returns when there is a caller. */
#define GOES_ON SAMPDRV_STACK_LEAF_ONLY

/* Meant to live in registers, so its address goes to no function that is not inlined. */
struct state {
	struct sampdrv_walker *walker;
	__u64 address; /* of the frame */
	__u64 sp;
	__u64 bp;
	__u64 window_start;
	__u64 window_reach; /* a whole word lies at each offset below this */
};

static __always_inline struct sampdrv_cached_rule *slot_of(struct sampdrv_walker *walker, __u64 key)
{
	/* A mask gives the offset at once, which saves scaling an index. */
	__u32 offset = (__u32)key * GOLDEN_RATIO >> 16 &
		       (sizeof(walker->cache) - sizeof(*walker->cache));

	return (void *)((char *)walker->cache + offset);
}

/*
 * A rule that is pushed out moves next door, so two that collide do not cost a search each time.
 * It moves back when it is used, since only its own slot is looked at in the loop.
 */
static noinline const struct sampdrv_cached_rule *
find_rule(struct sampdrv_walker *walker, const struct sampdrv_walk *walk, __u64 key)
{
	static const struct sampdrv_cached_rule no_table = { .kind = SAMPDRV_RULE_BEYOND };
	struct sampdrv_cached_rule *slot = slot_of(walker, key);
	struct sampdrv_cached_rule *neighbour = &walker->cache[(slot - walker->cache) ^ 1];
	struct sampdrv_rule rule;

	if (neighbour->key == key) {
		const struct sampdrv_cached_rule found = *neighbour;

		*neighbour = *slot;
		*slot = found;
		return slot;
	}
	if (!sampdrv_walk_find_rule(walker, walk->code, key - walk->salt, &rule))
		return &no_table;
	*neighbour = *slot;
	*slot = (struct sampdrv_cached_rule){ key, rule.words * WORD, rule.saved_bp * WORD,
					      rule.kind };
	if (rule.kind >= SAMPDRV_RULE_FAR_SP) {
		slot->frame_size += (rule.kind - SAMPDRV_RULE_FAR_SP) * WORD << 16;
		slot->kind = SAMPDRV_RULE_SP;
	} else if (rule.kind != SAMPDRV_RULE_SP) {
		slot->frame_size |= NOT_FROM_SP;
	}
	return slot;
}

/*
 * A read costs far more than its bytes, so the rest of a page is read at once. The next page may be
 * absent, and a fault costs more than a second read. Returns the window's reach.
 */
static noinline __u64 fill_window(struct sampdrv_walker *walker, __u64 address)
{
	unsigned long size = PAGE - address % PAGE;

	if (size < WORD)
		size = SAMPDRV_WALK_WINDOW;
	size = sampdrv_walk_read(walker->window, address, size);
	return size < WORD ? 0 : size - WORD + 1;
}

/* The task chooses the offset, so a mask bounds it where a mispredicted branch would not. */
static __always_inline __u64 offset_nospec(__u64 offset)
{
	/* Or the compiler, which knows of the branch, could leave the mask out. */
	__asm__("" : "+r"(offset));
	return offset % SAMPDRV_WALK_WINDOW;
}

/* @offset is from offset_nospec(). */
static __always_inline __u64 word_at(const struct sampdrv_walker *walker, __u64 offset)
{
	__u64 word;

	__builtin_memcpy(&word, walker->window + offset, WORD);
	return word;
}

static __always_inline bool read_word(struct state *state, __u64 address, __u64 *word)
{
	__u64 offset = address - state->window_start;

	if (unlikely(offset >= state->window_reach)) {
		state->window_start = address;
		state->window_reach = fill_window(state->walker, address);
		if (!state->window_reach)
			return 0;
		offset = 0;
	}
	*word = word_at(state->walker, offset_nospec(offset));
	return 1;
}

/* The frame's registers are changed only if it returns GOES_ON. */
static __always_inline enum sampdrv_stack_end step_to(struct state *state, __u64 cfa,
						      __u64 saved_bp)
{
	__u64 bp = state->bp, ip;

	if (saved_bp && unlikely(!read_word(state, cfa - saved_bp, &bp)))
		return SAMPDRV_STACK_UNREADABLE;
	if (unlikely(!read_word(state, cfa - WORD, &ip)))
		return SAMPDRV_STACK_UNREADABLE;
	/* Some fibers end on a return address of 0. The reader tells those from wrong rules. */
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

/* The interrupted code may be on another stack, and was not calling. */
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
 * Code that has set up no frame has its caller's rbp, and a step by that would skip the caller.
 * Its return address then lies between rsp and rbp.
 */
static bool has_own_frame(struct state *state, struct sampdrv_walk *walk)
{
	__u64 words = (state->bp - state->sp) / WORD, slot, word;

	if (words > MAX_SCANNED_WORDS - walk->scanned_words)
		return 0;
	walk->scanned_words += words;
	for (slot = state->sp; words--; slot += WORD) {
		if (!read_word(state, slot, &word) || sampdrv_walk_is_code(walk->code, word))
			return 0;
	}
	return 1;
}

/* What holds for a call holds each time, so its proof is kept. */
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

/* A kernel may zero each local variable, so only the steps that need this one have it. */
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
	__u64 *interrupted = frame; /* the last frame whose address is no return address less one */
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
			frame[-1] += frame - 1 != interrupted;
			interrupted = frame;
		}
		end = step(&state, walk, rule, frame - 1 != interrupted);
	} while (end == GOES_ON && frame != limit);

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
