// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/lookahead.h"

#define MAX_STEPS 16384
#define MAX_PATHS 2048
#define MAX_PATH_LENGTH 64 /* instructions; a longer one goes on as another */
#define SEEN_BITS 12
#define NO_PATH (-1)

/* mov %rbp,%rsp in both its forms; pop %rbp */
#define EPILOGUE "\x48\x89\xec\x5d"
#define OTHER_EPILOGUE "\x48\x8b\xe5\x5d"

/* A place on a path, which is a straight run of code. */
struct place {
	int16_t path;
	uint16_t length; /* the instructions before it */
};

struct path {
	uint64_t address;
	struct place origin;
};

struct search {
	struct lookahead *lookahead;
	uint64_t steps_left;
	struct frame by_epilogue; /* these two are second and third best */
	struct frame by_tail_call;
	uint64_t seen[(1 << SEEN_BITS) / 64]; /* a bit for each path, by a hash of its address */
	int path_count;
	int direct_count;
	int after_call_count;
	int resumed_count;
	/* The rest is too large to clear each time. */
	struct path paths[MAX_PATHS];
	int16_t direct[MAX_PATHS];
	int16_t after_calls[MAX_PATHS];
};

static bool is_new(struct search *search, uint64_t address)
{
	size_t bit = address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SEEN_BITS);
	bool may_be_old = search->seen[bit / 64] >> bit % 64 & 1;

	search->seen[bit / 64] |= UINT64_C(1) << bit % 64;
	for (int i = search->path_count; may_be_old && i--;)
		if (search->paths[i].address == address)
			return false;
	return true;
}

static void add_path(struct search *search, uint64_t address, struct place origin,
		     bool follows_call)
{
	if (search->path_count == MAX_PATHS || !is_new(search, address))
		return;
	if (follows_call)
		search->after_calls[search->after_call_count++] = (int16_t)search->path_count;
	else
		search->direct[search->direct_count++] = (int16_t)search->path_count;
	search->paths[search->path_count++] = (struct path){ address, origin };
}

/* A call may not return, so the way through the fewest is the surest. */
static int16_t next_path(struct search *search)
{
	if (search->direct_count)
		return search->direct[--search->direct_count];
	if (search->resumed_count < search->after_call_count)
		return search->after_calls[search->resumed_count++];
	return NO_PATH;
}

static bool may_start_function(const struct search *search, uint64_t address)
{
	return instruction_may_start_function(search->lookahead->code(search->lookahead, address),
					      address + search->lookahead->bias);
}

/*
 * A call with a function after it does not return. Only assembly calls without room on the stack.
 * From @frame at @place, this goes to the frame where the search began.
 */
static struct frame go_back(struct search *search, struct place place, struct frame frame)
{
	struct instruction run[MAX_PATH_LENGTH];

	for (; place.path != NO_PATH; place = search->paths[place.path].origin) {
		uint64_t address = search->paths[place.path].address;

		search->steps_left -= MIN(search->steps_left, place.length);
		for (size_t i = 0; i < place.length; address += run[i++].size)
			run[i] = instruction_decode(
				search->lookahead->code(search->lookahead, address));
		if (place.length && instruction_is_call(&run[place.length - 1]) &&
		    frame_equals(&frame, &frame_at_entry) && may_start_function(search, address))
			return (struct frame){};
		for (size_t i = place.length; i--;)
			if (!frame_ignores(&frame, &run[i]) &&
			    (!frame_retreat(&frame, &run[i]) || !frame_is_known(&frame)))
				return (struct frame){};
	}
	return frame;
}

static const struct frame *landmark_at(struct lookahead *lookahead, uint64_t address,
				       struct cursor code, const struct instruction *instruction)
{
	const struct frame *known = lookahead->known ? lookahead->known(lookahead, address) : NULL;

	if (!known && (instruction->kind == INSTRUCTION_RETURN ||
		       code_starts_with(code, INSTRUCTION_PROLOGUE)))
		return &frame_at_entry;
	return known;
}

/* Code may go on to drop any number of arguments, or to jump anywhere, and neither can be followed. */
static void note_hints(struct search *search, struct place place, struct cursor code,
		       const struct instruction *instruction, uint64_t end, bool follows_pop)
{
	if ((instruction->kind == INSTRUCTION_LEAVE || code_starts_with(code, EPILOGUE) ||
	     code_starts_with(code, OTHER_EPILOGUE)) &&
	    !frame_is_known(&search->by_epilogue))
		search->by_epilogue = go_back(search, place, frame_standard);
	/* A jump out of sight is a tail call if a frame has just been taken down. */
	if (follows_pop && instruction->kind == INSTRUCTION_JUMP &&
	    !frame_is_known(&search->by_epilogue) &&
	    !search->lookahead->code(search->lookahead, end + instruction->amount).left)
		search->by_epilogue = go_back(search, place, frame_at_entry);
	if (instruction->kind == INSTRUCTION_INDIRECT_JUMP && search->lookahead->may_guess &&
	    !frame_is_known(&search->by_tail_call))
		search->by_tail_call = go_back(search, place, frame_at_entry);
}

static struct frame follow(struct search *search, int16_t path)
{
	struct lookahead *lookahead = search->lookahead;
	uint64_t address = search->paths[path].address;
	struct place place = { path };
	bool is_leaving = false, is_popping = false;

	while (search->steps_left && place.length < MAX_PATH_LENGTH) {
		struct cursor code = lookahead->code(lookahead, address);
		struct instruction instruction = instruction_decode(code);
		const struct frame *landmark = landmark_at(lookahead, address, code, &instruction);
		bool is_trap = instruction_is_breakpoint(code);

		search->steps_left--;
		if (landmark)
			return go_back(search, place, *landmark);
		address += instruction.size;
		note_hints(search, place, code, &instruction, address, is_popping);
		is_popping = instruction.kind == INSTRUCTION_POP &&
			     instruction.operand != INSTRUCTION_CX;
		place.length++;
		if (instruction.kind == INSTRUCTION_BRANCH || instruction.kind == INSTRUCTION_JUMP)
			add_path(search, address + instruction.amount, place, false);
		if (instruction_is_call(&instruction) &&
		    (!lookahead->may_return ||
		     lookahead->may_return(lookahead, &instruction, address)))
			add_path(search, address, place, true);
		/* What follows the jump of a switch is one of its cases. */
		if (instruction.kind == INSTRUCTION_INDIRECT_JUMP && !is_leaving)
			add_path(search, address, place, true);
		is_leaving |= instruction.kind == INSTRUCTION_POP ||
			      instruction.kind == INSTRUCTION_LEAVE ||
			      instruction.operand == INSTRUCTION_SP;
		if (instruction_ends_flow(&instruction) || instruction_is_call(&instruction) ||
		    is_trap)
			return (struct frame){};
	}
	add_path(search, address, place, false);
	return (struct frame){};
}

struct frame lookahead_find_frame(struct lookahead *lookahead, uint64_t address)
{
	uint64_t steps = MIN(lookahead->steps_left, MAX_STEPS);
	struct frame frame = {};
	struct search search;

	memset(&search, 0, offsetof(struct search, paths));
	search.lookahead = lookahead;
	search.steps_left = steps;
	add_path(&search, address, (struct place){ NO_PATH }, false);
	for (int16_t path; !frame_is_known(&frame) && search.steps_left &&
			   (path = next_path(&search)) != NO_PATH;)
		frame = follow(&search, path);
	lookahead->steps_left -= steps - search.steps_left;
	if (frame_is_known(&frame))
		return frame;
	return frame_is_known(&search.by_epilogue) ? search.by_epilogue : search.by_tail_call;
}
