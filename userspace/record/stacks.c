// SPDX-License-Identifier: GPL-2.0-only
#include "record/stacks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define CACHE_BITS 15
#define KERNEL_VERSION UINT64_MAX /* stands where a space's version would */

/* What lies outside some frames is a stack's number or, far above any of those, an ending. */
#define ENDING(end) (RESULT_NO_CALLERS - (uint32_t)(end))
#define IS_ENDING(outer) ((outer) > ENDING(SAMPDRV_STACK_COPIED))

#define SAME_NUMBER(name) _Static_assert((int)SAMPDRV_STACK_##name == RESULT_STACK_##name, #name)
SAME_NUMBER(LEAF_ONLY);
SAME_NUMBER(WHOLE);
SAME_NUMBER(TOO_DEEP);
SAME_NUMBER(NO_RULE);
SAME_NUMBER(UNREADABLE);
SAME_NUMBER(BAD_FRAME);
SAME_NUMBER(SHORT_COPY);
SAME_NUMBER(NO_TABLE);
SAME_NUMBER(IN_KERNEL);
SAME_NUMBER(32_BIT);
SAME_NUMBER(OTHER_STACK);

/* Some frames that are in this segment. */
struct known_part {
	uint64_t digest; /* a leaf's address, or a hash of callers' */
	uint64_t version;
	uint32_t outer;
	uint32_t number;
};

struct part {
	const struct sampdrv_sample *sample;
	struct space *space; /* NULL in the kernel */
	const uint64_t *addresses;
	size_t depth;
	bool is_leaf;
};

void stacks_init(struct stacks *stacks, struct contents *contents)
{
	*stacks = (struct stacks){ contents, xcalloc(1 << CACHE_BITS, sizeof(*stacks->cache)) };
}

void stacks_deinit(struct stacks *stacks)
{
	free(stacks->cache);
}

void stacks_forget(struct stacks *stacks)
{
	memset(stacks->cache, 0, sizeof(*stacks->cache) << CACHE_BITS);
}

/* A broken walk can end in values that are no return addresses. Those are left out. */
static size_t valid_depth(struct part part, uint32_t outer)
{
	size_t depth = 0;

	if (!part.space || part.is_leaf || outer == ENDING(SAMPDRV_STACK_WHOLE))
		return part.depth;
	while (depth < part.depth && space_find(part.space, part.addresses[depth]))
		depth++;
	return depth;
}

static uint32_t write_frames(struct stacks *stacks, const struct result_frame *frames, size_t depth,
			     uint32_t outer)
{
	struct result_stack stack = { outer, .depth = depth, .frames = frames };

	if (IS_ENDING(outer)) {
		stack.callers = RESULT_NO_CALLERS;
		stack.end = RESULT_NO_CALLERS - outer;
	}
	return depth ? result_intern_stack(stacks->contents->writer, &stack) : outer;
}

static __attribute__((noinline)) uint32_t define(struct stacks *stacks, struct part part,
						 uint32_t outer)
{
	struct result_frame frames[SAMPDRV_MAX_USER_DEPTH];
	const size_t depth = valid_depth(part, outer);

	for (size_t i = 0; i < depth; i++)
		frames[i] = part.space ? contents_user_frame(stacks->contents, part.space,
							     part.addresses[i], part.sample) :
					 contents_kernel_frame(stacks->contents, part.addresses[i]);
	return write_frames(stacks, frames, depth,
			    depth < part.depth ? ENDING(SAMPDRV_STACK_BAD_FRAME) : outer);
}

static inline __attribute__((always_inline)) uint32_t intern(struct stacks *stacks,
							     struct part part, uint32_t outer)
{
	uint64_t version = part.space ? part.space->version : KERNEL_VERSION;
	uint64_t digest = part.is_leaf ? *part.addresses :
					 XXH3_64bits(part.addresses, part.depth * sizeof(uint64_t));
	uint64_t mixed = (digest + (version << 44) + ((uint64_t)outer << 24)) *
			 UINT64_C(0x9e3779b97f4a7c15);
	struct known_part *known = &stacks->cache[mixed >> (64 - CACHE_BITS)];

	if (unlikely(known->digest != digest || known->version != version || known->outer != outer))
		*known = (struct known_part){ digest, version, outer, define(stacks, part, outer) };
	return known->number;
}

/* At least one frame, all in one mode. */
static inline __attribute__((always_inline)) uint32_t intern_frames(
	struct stacks *stacks, const struct sampdrv_sample *sample, struct space *space,
	const uint64_t *frames, size_t depth, uint32_t outer)
{
	if (depth > 1)
		outer = intern(stacks, (struct part){ sample, space, frames + 1, depth - 1 },
			       outer);
	return intern(stacks, (struct part){ sample, space, frames, 1, true }, outer);
}

/*
 * The user's frames, with the typed frames of @sample between them. This goes from the outermost,
 * and alternates between a run of native frames and the typed ones that are just inside it.
 */
static __attribute__((noinline)) uint32_t interleave(struct stacks *stacks,
						     const struct sampdrv_sample *sample,
						     const struct user_stack *user, uint32_t outer)
{
	const struct cursor section = sample_section(sample, SAMPDRV_SECTION_FRAMES);
	const struct sampdrv_frame *typed = (const void *)section.position;
	size_t count = MIN(section.left / sizeof(*typed), SAMPDRV_MAX_TYPED_FRAMES);
	struct result_frame frames[SAMPDRV_MAX_TYPED_FRAMES];
	size_t depth = user->depth;

	while (count) {
		const size_t inner = MIN(typed[count - 1].native_depth, depth), end = count;

		if (inner < depth)
			outer = intern_frames(stacks, sample, user->space, user->frames + inner,
					      depth - inner, outer);
		for (depth = inner; count && typed[count - 1].native_depth >= depth; count--)
			frames[count - 1] = contents_typed_frame(stacks->contents, user->space,
								 &typed[count - 1], sample);
		outer = write_frames(stacks, frames + count, end - count, outer);
	}
	return depth ? intern_frames(stacks, sample, user->space, user->frames, depth, outer) :
		       outer;
}

/* An event of user mode whose interrupt came late belongs where the thread entered the kernel. */
static bool has_skidded(const struct stacks *stacks, const struct sampdrv_sample *sample)
{
	return sample->header.type == SAMPDRV_RECORD_SAMPLE &&
	       stacks->user_events >> sample->event & 1;
}

static bool has_kernel_gap(const struct sampdrv_sample *sample)
{
	for (size_t i = 0; i < sample->kernel_depth; i++)
		if (sample_frames(sample)[i] == SAMPDRV_FRAME_GAP)
			return true;
	return false;
}

uint32_t stacks_intern(struct stacks *stacks, const struct sampdrv_sample *sample,
		       const struct user_stack *user)
{
	uint32_t outer = ENDING(user->end);
	bool shows_kernel = sample->kernel_depth && !(user->depth && has_skidded(stacks, sample));

	if (shows_kernel && user->end == SAMPDRV_STACK_WHOLE && has_kernel_gap(sample))
		outer = ENDING(SAMPDRV_STACK_IN_KERNEL);
	if (!user->depth && !sample->kernel_depth)
		return intern(stacks,
			      (struct part){ sample, user->space, (const uint64_t *)&sample->ip, 1,
					     true },
			      outer);
	if (user->depth && unlikely(sample_has_more(sample)))
		outer = interleave(stacks, sample, user, outer);
	else if (user->depth)
		outer = intern_frames(stacks, sample, user->space, user->frames, user->depth,
				      outer);
	if (shows_kernel)
		outer = intern_frames(stacks, sample, NULL, sample_frames(sample),
				      sample->kernel_depth, outer);
	return outer;
}
