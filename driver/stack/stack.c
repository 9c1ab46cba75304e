// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/stack.h"

#include <linux/mm_types.h>
#include <linux/nospec.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "driver/base/compat.h"
#include "driver/base/throttle.h"
#include "driver/collection/scope.h"
#include "driver/stack/kernel_stack.h"

#define RED_ZONE 128

/* sub $8,%rsp; call *%rcx; add $8,%rsp; ret */
#define TRAMPOLINE "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"
#define TRAMPOLINE_CALL 4
#define TRAMPOLINE_RETURN 10

/* For a stack whose top is not known: a goroutine's or a fiber's, which may lie in the heap. */
#define BLIND_COPY_SIZE SZ_32K
#define MAX_CHAIN_SIZE (SAMPDRV_MAX_CHAIN_DEPTH * sizeof(u64))

/*
 * A task may point its stack at a device's memory, which is a thousand times slower than RAM, so a
 * walk may read for 4 ms. No read counts for more than a part of that, lest a virtual CPU that
 * stalls lose its stack.
 */
#define READING_LIMIT (4ULL * (tsc_khz ?: SAMPDRV_UNKNOWN_TSC_KHZ))
#define SLOW_READS 4

static __always_inline u32 read_user(struct sampdrv_stack *stack, void *buffer, u64 address,
				     u32 size)
{
	u64 began = rdtsc(), limit = READING_LIMIT, took;

	if (unlikely(address >= TASK_SIZE_MAX || stack->counted_time >= limit))
		return 0;
	address = sampdrv_user_address_nospec(address);
	size -= copy_from_user_nmi(buffer, u64_to_user_ptr(address), size);
	took = rdtsc() - began;
	stack->reading_time += took;
	stack->counted_time += min(took, limit / SLOW_READS);
	return size;
}

bool sampdrv_stack_was_slow_twice(const struct sampdrv_stack *stack)
{
	return stack->counted_time >= 2 * (READING_LIMIT / SLOW_READS);
}

unsigned long sampdrv_walk_read(void *buffer, u64 address, unsigned long size)
{
	return read_user(container_of(buffer, struct sampdrv_stack, walker.window), buffer, address,
			 size);
}

/* What stands for the code where there may be no tables, and where none is known. */
static const struct sampdrv_code_map only_frame_pointers = { .salt = 1 },
				     unknown_code = { .salt = 2 };

/* Python's trampolines may set up no frame, and would then have every stack copied. */
static bool find_generated_rule(struct sampdrv_stack *stack, u64 start, u64 address,
				struct sampdrv_rule *rule)
{
	u32 offset = min_t(u64, address - start, TRAMPOLINE_RETURN);
	u8 code[2 * sizeof(TRAMPOLINE)] = {};
	const u8 *guess = code;

	/* A guess would stay in the cache after the code could be read again. */
	if (read_user(stack, code, address - offset, sizeof(code)) <= offset)
		return false;
	*rule = (struct sampdrv_rule){ .kind = SAMPDRV_RULE_NONE };
	for (; memcmp(guess, TRAMPOLINE, strlen(TRAMPOLINE)); guess++) {
		if (!offset--)
			return true;
	}
	*rule = (struct sampdrv_rule){
		.kind = SAMPDRV_RULE_SP,
		.words = offset >= TRAMPOLINE_CALL && offset < TRAMPOLINE_RETURN ? 2 : 1,
	};
	return true;
}

bool sampdrv_walk_find_rule(struct sampdrv_walker *walker, const void *code, u64 address,
			    struct sampdrv_rule *rule)
{
	const struct sampdrv_range *range = sampdrv_code_map_find(code, address);
	const struct sampdrv_loaded_table *table;

	if (!range) {
		*rule = (struct sampdrv_rule){ .kind = SAMPDRV_RULE_FRAME_POINTER };
		return code == &only_frame_pointers;
	}
	if (!range->file)
		return find_generated_rule(container_of(walker, struct sampdrv_stack, walker),
					   range->start, address, rule);
	table = rcu_dereference_sched(range->file->table);
	if (table)
		*rule = sampdrv_rows_search(table->rows, table->row_count, address - range->bias);
	return table;
}

bool sampdrv_walk_is_code(const void *code, u64 address)
{
	return sampdrv_code_map_find(code, address);
}

bool sampdrv_walk_may_copy(const void *code)
{
	return code != &only_frame_pointers;
}

u64 sampdrv_walk_r14(struct sampdrv_walker *walker)
{
	const struct sampdrv_stack *stack = container_of(walker, struct sampdrv_stack, walker);

	return stack->user_regs->r14;
}

static __always_inline enum sampdrv_stack_end walk_user(struct sampdrv_stack *stack,
							const struct sampdrv_spaces *spaces)
{
	const struct sampdrv_code_map *map = &only_frame_pointers;
	struct sampdrv_walk *walk = &stack->walk;

	walk->frames = stack->frames + stack->kernel_depth;
	if (unlikely(stack->user_regs->cs == __USER32_CS)) {
		walk->frames[walk->depth++] = stack->leaf;
		return SAMPDRV_STACK_32_BIT;
	}
	if (likely(spaces))
		map = sampdrv_spaces_find(spaces, sampdrv_address_space_id(current->mm)) ?:
			      &unknown_code;
	walk->code = map;
	walk->salt = map->salt;
	walk->ip = stack->leaf;
	walk->sp = stack->user_regs->sp;
	walk->bp = stack->user_regs->bp;
	return sampdrv_walk(&stack->walker, walk);
}

/*
 * A switch of tasks turns to the next one's page tables first of all, and from then on nothing can
 * be read. Linux does not tell modules so, but code and stack are seldom both absent otherwise.
 */
static noinline bool has_switched_mm(struct sampdrv_stack *stack, const struct pt_regs *regs)
{
	u8 byte;

	return !(regs->flags & X86_EFLAGS_IF) && !read_user(stack, &byte, stack->leaf, 1) &&
	       !read_user(stack, &byte, stack->user_regs->sp, 1);
}

static __always_inline void walk_both(struct sampdrv_stack *stack,
				      const struct sampdrv_spaces *spaces, struct pt_regs *regs)
{
	stack->reading_time = 0;
	stack->counted_time = 0;
	stack->kernel_depth = 0;
	stack->walk.depth = 0;
	stack->user_regs = regs;
	stack->leaf = instruction_pointer(regs);
	if (!user_mode(regs) && !sampdrv_kernel_stack_walk(stack, regs))
		return;
	stack->end = walk_user(stack, spaces);
	if (unlikely(stack->walk.depth == 1) && has_switched_mm(stack, regs))
		stack->end = SAMPDRV_STACK_IN_KERNEL;
}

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

/* Returns how many bytes it copied. A large frame may have untouched pages, as may the red zone. */
static u32 copy_stack(struct sampdrv_stack *stack, struct sampdrv_stack_copy *copy, u32 size)
{
	u64 start = copy_start(stack);
	u32 holes_end = distance_to_top(start) ?: RED_ZONE, done, piece, last_read = 0;
	u8 *bytes = (u8 *)(copy + 1);

	for (done = 0; done < size; done += piece) {
		piece = min_t(u64, PAGE_SIZE - offset_in_page(start + done), size - done);
		if (read_user(stack, bytes + done, start + done, piece) == piece)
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

/* Follows frame pointers, which may lead to another stack. Returns the size of their chain. */
static u32 add_chain(struct sampdrv_stack *stack, struct sampdrv_stack_copy *copy)
{
	const u8 *bytes = (const u8 *)(copy + 1);
	u64 *chain = (u64 *)(bytes + copy->size), link[2] = { stack->walk.bp };
	bool has_left = false;
	u32 depth;

	for (depth = 0; depth < SAMPDRV_MAX_CHAIN_DEPTH; depth++) {
		u64 bp = link[0], offset = bp - copy->start;

		if (copy->size >= sizeof(link) && offset <= copy->size - sizeof(link))
			memcpy(link, bytes + array_index_nospec(offset, copy->size), sizeof(link));
		else if (bp >= PAGE_SIZE && IS_ALIGNED(bp, sizeof(u64)) &&
			 read_user(stack, link, bp, sizeof(link)) == sizeof(link))
			has_left = true;
		else
			break;
		chain[depth] = link[1];
	}
	return has_left ? depth * sizeof(u64) : 0;
}

/* As the ring fills, copies shrink and then stop, well before samples are lost. */
static noinline void *reserve_with_copy(struct sampdrv_stack *stack, struct sampdrv_ring *ring)
{
	const u32 fixed = stack->record_size + sizeof(struct sampdrv_stack_copy);
	u32 bytes = min_t(u32, distance_to_top(copy_start(stack)) ?: BLIND_COPY_SIZE,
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
	stack->record_size = fixed + copy_stack(stack, copy, bytes);
	stack->record_size += add_chain(stack, copy);
	return record;
}

struct sampdrv_sample *sampdrv_stack_walk_into(struct sampdrv_stack *stack,
					       const struct sampdrv_spaces *spaces,
					       struct pt_regs *regs, struct sampdrv_ring *ring)
{
	struct sampdrv_sample *sample;
	u32 frame_bytes;

	walk_both(stack, spaces, regs);
	frame_bytes = (stack->kernel_depth + stack->walk.depth) * sizeof(u64);
	stack->record_size = sizeof(*sample) + frame_bytes;
	sample = unlikely(stack->end == SAMPDRV_STACK_COPIED) ?
			 reserve_with_copy(stack, ring) :
			 sampdrv_ring_reserve(ring, stack->record_size);
	if (unlikely(!sample))
		return NULL;
	sample->stack_end = stack->end;
	sample->kernel_depth = stack->kernel_depth;
	sample->user_depth = stack->walk.depth;
	memcpy(sample + 1, stack->frames, frame_bytes);
	return sample;
}
