// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/copy.h"

#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/sizes.h>

#include "driver/stack/walk_env.h"
#include "uapi/sampdrv.h"

/* A function may keep data this far below its stack pointer. */
#define RED_ZONE 128

/* For a stack whose top is not known: a goroutine's or a fiber's, which may lie in the heap. */
#define BLIND_COPY_SIZE SZ_32K
#define MAX_CHAIN_SIZE (sizeof(struct sampdrv_section) + SAMPDRV_MAX_CHAIN_DEPTH * sizeof(u64))

static u64 copy_start(const struct sampdrv_stack *stack)
{
	return round_down(stack->walk.sp - RED_ZONE, sizeof(u64));
}

/*
 * The bytes up to the stack's top, or 0 if that is not in sight. The main thread's frames end at
 * its arguments, and C libraries put another thread's descriptor above its frames.
 */
static u32 distance_to_top(u64 start)
{
	u64 distance = min(current->mm->start_stack - start, (u64)current->thread.fsbase - start);

	return distance < SAMPDRV_MAX_STACK_COPY - RED_ZONE ?
		       round_down(distance, sizeof(u64)) + RED_ZONE :
		       0;
}

/* All registers are known in the leaf. Further up, only those that the walk keeps track of are. */
static void copy_registers(const struct sampdrv_stack *stack, struct sampdrv_stack_copy *copy)
{
	const struct pt_regs *regs = stack->user_regs;

	if (stack->walk.depth == 1) {
		*copy = (struct sampdrv_stack_copy){
			.registers = { regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di,
				       regs->bp, regs->sp, regs->r8, regs->r9, regs->r10, regs->r11,
				       regs->r12, regs->r13, regs->r14, regs->r15, stack->leaf },
			.known = BIT(SAMPDRV_REGISTER_COUNT) - 1,
		};
		return;
	}
	*copy = (struct sampdrv_stack_copy){
		.registers = { [SAMPDRV_REGISTER_BP] = stack->walk.bp,
			       [SAMPDRV_REGISTER_SP] = stack->walk.sp,
			       [SAMPDRV_REGISTER_IP] = stack->walk.ip },
		.known = BIT(SAMPDRV_REGISTER_BP) | BIT(SAMPDRV_REGISTER_SP) |
			 BIT(SAMPDRV_REGISTER_IP),
	};
}

/*
 * Returns how many bytes it copied. A large frame may have untouched pages, as may the red zone, so
 * an absent page within the first @holes_end bytes reads as zero. A later one ends the copy.
 */
static u32 copy_stack(struct sampdrv_stack *stack, struct sampdrv_stack_copy *copy, u32 size,
		      u32 holes_end)
{
	u64 start = copy_start(stack);
	u32 done, piece, last_read = 0;
	u8 *bytes = (u8 *)(copy + 1);

	for (done = 0; done < size; done += piece) {
		piece = min_t(u64, PAGE_SIZE - offset_in_page(start + done), size - done);
		if (sampdrv_stack_read(stack, bytes + done, start + done, piece) == piece)
			last_read = done + piece;
		else if (done < holes_end)
			memset(bytes + done, 0, piece);
		else
			break;
	}
	copy_registers(stack, copy);
	copy->start = start;
	copy->size = last_read;
	return last_read;
}

/*
 * Follows frame pointers from the last frame, and appends their return addresses to the copy if
 * they lead out of it, as to another stack. Returns the size of what it appended.
 */
static u32 add_chain(struct sampdrv_stack *stack, struct sampdrv_stack_copy *copy)
{
	const u8 *bytes = (const u8 *)(copy + 1);
	struct sampdrv_section *section = (void *)(bytes + copy->size);
	u64 *chain = (u64 *)(section + 1), link[2] = { stack->walk.bp };
	bool has_left = false;
	u32 depth, size;

	for (depth = 0; depth < SAMPDRV_MAX_CHAIN_DEPTH; depth++) {
		u64 bp = link[0], offset = bp - copy->start;

		if (copy->size >= sizeof(link) && offset <= copy->size - sizeof(link))
			memcpy(link, bytes + array_index_nospec(offset, copy->size), sizeof(link));
		else if (bp >= PAGE_SIZE && IS_ALIGNED(bp, sizeof(u64)) &&
			 sampdrv_stack_read(stack, link, bp, sizeof(link)) == sizeof(link))
			has_left = true;
		else
			break;
		chain[depth] = link[1];
	}
	if (!has_left)
		return 0;
	size = sizeof(*section) + depth * sizeof(u64);
	*section = (struct sampdrv_section){ .type = SAMPDRV_SECTION_CHAIN, .size = size };
	return size;
}

/* As the ring fills, copies shrink and then stop, well before samples are lost. */
void *sampdrv_stack_reserve_with_copy(struct sampdrv_stack *stack, struct sampdrv_ring *ring)
{
	const u32 fixed = stack->record_size + sizeof(struct sampdrv_stack_copy);
	const u32 to_top = distance_to_top(copy_start(stack));
	u32 bytes = min_t(u32, to_top ?: BLIND_COPY_SIZE,
			  round_down(sampdrv_ring_spare(ring) / 4, sizeof(u64)));
	const bool may_copy = sampdrv_walk_may_copy(stack->walk.code);
	struct sampdrv_stack_copy *copy;
	void *record = NULL;

	if (may_copy && bytes > RED_ZONE)
		record = sampdrv_ring_reserve(ring, fixed + bytes + MAX_CHAIN_SIZE);
	if (!record) {
		stack->end = may_copy ? SAMPDRV_STACK_SHORT_COPY : SAMPDRV_STACK_NO_RULE;
		return sampdrv_ring_reserve(ring, stack->record_size);
	}
	copy = record + stack->record_size;
	stack->record_size = fixed + copy_stack(stack, copy, bytes, to_top ?: RED_ZONE);
	stack->record_size += add_chain(stack, copy);
	return record;
}
