/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The two caches that make a walk cheap: rules by address, and a window on the stack. This is
 * private to walk.c. It is a header because the walk's loop must be compiled together with it.
 */
#ifndef SAMPDRV_WALK_CACHE_H
#define SAMPDRV_WALK_CACHE_H

#include "driver/stack/walk_env.h"

#define WORD 8
#define PAGE SAMPDRV_WALK_WINDOW
#define GOLDEN_RATIO 0x9e3779b1U

/* In a cached frame size, this puts the frame beyond any window, which ends take_plain_frames(). */
#define NOT_FROM_SP 0x80000000U

/*
 * The frame that a walk has come to. It is meant to live in registers, so its address is passed to
 * no function that is not inlined.
 */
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
 * Looks up a rule that is not in its own slot. A rule that is evicted moves to the neighbouring
 * slot, so two that collide do not cost a search each time. It moves back when it is used, since
 * the walk's loop looks only at its own slot.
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
 * A read costs far more than its bytes, so the rest of a page is read at once. It goes no further,
 * because the next page may be absent, and a fault costs more than a second read. Returns the
 * window's reach.
 */
static noinline __u64 fill_window(struct sampdrv_walker *walker, __u64 address)
{
	unsigned long size = PAGE - address % PAGE;

	if (size < WORD)
		size = SAMPDRV_WALK_WINDOW;
	size = sampdrv_walk_read(walker->window, address, size);
	return size < WORD ? 0 : size - WORD + 1;
}

/*
 * The task controls the offset, so a mask keeps it within the window even after a mispredicted
 * bounds check.
 */
static __always_inline __u64 offset_nospec(__u64 offset)
{
	/* Without this the compiler, which knows of that check, could leave the mask out. */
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
			return false;
		offset = 0;
	}
	*word = word_at(state->walker, offset_nospec(offset));
	return true;
}

#endif
