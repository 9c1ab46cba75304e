// SPDX-License-Identifier: GPL-2.0-only
#include "tests/walk/walkers.h"

#include "tests/unit/unit.h"
#include "unwind/lookahead.h"

#define RED_ZONE 128
#define LARGEST_COPY (1 << 20)
#define BLIND_COPY (16 << 10)
#define LOOKAHEAD_STEPS 4096

static struct subject *walked;

void module_init(struct module *module, const struct buffer *table)
{
	*module = (struct module){};
	if (!unwind_table_init(&module->table, table->items, table->count))
		ck_abort_msg("a table is unsound");
	module->rows = unwind_table_for_driver(&module->table, &module->row_count);
	if (!sampdrv_rows_are_valid(module->rows, module->row_count))
		ck_abort_msg("the driver refuses a table");
}

void module_deinit(struct module *module)
{
	free(module->rows);
}

static const struct range *range_at(const struct subject *subject, uint64_t address)
{
	vector_for_each(range, &subject->ranges)
		if (range->start <= address && address < range->end)
			return range;
	return NULL;
}

enum unwind_finding subject_find(struct unwind_code *code, uint64_t address,
				 const struct unwind_table **table, uint64_t *offset)
{
	const struct range *range = range_at(container_of(code, struct subject, code), address);

	if (!range)
		return UNWIND_NO_CODE;
	if (!range->module)
		return UNWIND_NO_TABLE;
	*table = &range->module->table;
	*offset = address - range->start + range->offset;
	return UNWIND_FOUND;
}

static struct cursor code_at(struct lookahead *lookahead __attribute__((unused)), uint64_t address)
{
	static uint8_t bytes[INSTRUCTION_MAX_SIZE];

	return cursor_over(bytes, walked->read(bytes, address, sizeof(bytes)));
}

struct frame subject_look_ahead(struct unwind_code *code __attribute__((unused)), uint64_t address)
{
	return lookahead_find_frame(
		&(struct lookahead){ code_at, .steps_left = LOOKAHEAD_STEPS, true }, address);
}

bool sampdrv_walk_is_code(const void *code, __u64 address)
{
	return range_at(code, address);
}

bool sampdrv_walk_may_copy(const void *code)
{
	return code;
}

__u64 sampdrv_walk_r14(struct sampdrv_walker *walker __attribute__((unused)))
{
	return walked->registers[SAMPDRV_REGISTER_R14];
}

unsigned long sampdrv_walk_read(void *buffer, __u64 address, unsigned long size)
{
	return walked->read(buffer, address, size);
}

bool sampdrv_walk_find_rule(struct sampdrv_walker *walker __attribute__((unused)), const void *code,
			    __u64 address, struct sampdrv_rule *rule)
{
	const struct range *range = range_at(code, address);

	if (!range || !range->module || range->module->withheld)
		return false;
	*rule = sampdrv_rows_search(range->module->rows, range->module->row_count,
				    address - range->start + range->offset);
	return true;
}

static bool read_live(struct unwind_memory *memory __attribute__((unused)), uint64_t address,
		      void *out, size_t size)
{
	return walked->read(out, address, size) == size;
}

static size_t follow_chain(uint64_t bp, uint64_t chain[static SAMPDRV_MAX_CHAIN_DEPTH])
{
	uint64_t link[2] = { bp };
	size_t depth = 0;

	while (depth < SAMPDRV_MAX_CHAIN_DEPTH && read_live(NULL, link[0], link, sizeof(link)))
		chain[depth++] = link[1];
	return depth;
}

/* The copy has no byte to spare, so that a sanitizer sees a read beyond it. */
static void finish(struct subject *subject, struct sampdrv_stack_copy state, size_t red_zone,
		   struct stack *stack)
{
	static uint8_t bytes[LARGEST_COPY];
	AUTO_FREE struct sampdrv_stack_copy *copy = NULL;
	uint64_t size, chain[SAMPDRV_MAX_CHAIN_DEPTH];
	struct unwind_memory live = { read_live };
	struct unwind_source source;

	walked = subject;
	state.start = state.registers[SAMPDRV_REGISTER_SP] - red_zone;
	size = subject->copy_end - state.start;
	state.size = subject->read(bytes, state.start, size > LARGEST_COPY ? BLIND_COPY : size) &
		     ~7;
	copy = xreallocarray(NULL, 1, sizeof(*copy) + state.size);
	*copy = state;
	memcpy(copy + 1, bytes, state.size);
	source = (struct unwind_source){ copy, chain,
					 follow_chain(state.registers[SAMPDRV_REGISTER_BP], chain),
					 subject->has_live_memory ? &live : NULL };
	stack->end = unwind_walk(&source, &subject->code, &stack->frames);
}

void walk_in_copy(struct subject *subject, size_t red_zone, struct stack *stack)
{
	struct sampdrv_stack_copy state = { .known = (1U << SAMPDRV_REGISTER_COUNT) - 1 };

	memcpy(state.registers, subject->registers, sizeof(state.registers));
	stack->frames.depth = 1;
	stack->frames.addresses[0] = subject->registers[SAMPDRV_REGISTER_IP];
	finish(subject, state, red_zone, stack);
}

static struct sampdrv_stack_copy state_after(const struct sampdrv_walk *walk)
{
	return (struct sampdrv_stack_copy){
		.registers = { [SAMPDRV_REGISTER_BP] = walk->bp,
			       [SAMPDRV_REGISTER_SP] = walk->sp,
			       [SAMPDRV_REGISTER_IP] = walk->ip },
		.known = 1U << SAMPDRV_REGISTER_BP | 1U << SAMPDRV_REGISTER_SP |
			 1U << SAMPDRV_REGISTER_IP,
	};
}

size_t walk_in_driver(struct subject *subject, struct sampdrv_walker *walker, struct stack *stack)
{
	__u64 frames[SAMPDRV_MAX_USER_DEPTH];
	struct sampdrv_walk walk = {
		.code = subject,
		.salt = subject->salt,
		.ip = subject->registers[SAMPDRV_REGISTER_IP],
		.sp = subject->registers[SAMPDRV_REGISTER_SP],
		.bp = subject->registers[SAMPDRV_REGISTER_BP],
		.frames = frames,
	};

	walked = subject;
	stack->end = sampdrv_walk(walker, &walk);
	stack->frames.depth = walk.depth;
	memcpy(stack->frames.addresses, frames, walk.depth * sizeof(*frames));
	if (stack->end != SAMPDRV_STACK_COPIED)
		return 0;
	if (walk.depth == 1)
		walk_in_copy(subject, RED_ZONE, stack);
	else
		finish(subject, state_after(&walk), RED_ZONE, stack);
	return walk.depth;
}

bool frames_start_with(const struct unwind_frames *frames, const struct unwind_frames *start)
{
	return start->depth <= frames->depth &&
	       !memcmp(frames->addresses, start->addresses, start->depth * sizeof(uint64_t));
}

bool frames_equal(const struct unwind_frames *a, const struct unwind_frames *b)
{
	return a->depth == b->depth && frames_start_with(a, b);
}

/* SplitMix64. */
uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	uint64_t value = *seed += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return (value ^ value >> 31) % limit;
}
