// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/expression.h"

#include <dwarf.h>

struct machine {
	const struct unwind_state *state;
	struct cursor whole;
	struct cursor rest;
	enum sampdrv_stack_end end; /* the first failure, which stays */
	size_t depth;
	uint64_t *stack;
};

static void note(struct machine *machine, enum sampdrv_stack_end end)
{
	machine->end = machine->end ?: end;
}

static uint64_t fail(struct machine *machine)
{
	note(machine, SAMPDRV_STACK_NO_RULE);
	return 0;
}

static void push(struct machine *machine, uint64_t value)
{
	if (machine->depth < UNWIND_MAX_EXPRESSION_DEPTH)
		machine->stack[machine->depth++] = value;
	else
		fail(machine);
}

static uint64_t pop(struct machine *machine)
{
	return machine->depth ? machine->stack[--machine->depth] : fail(machine);
}

static uint64_t pick(struct machine *machine, size_t index)
{
	return index < machine->depth ? machine->stack[machine->depth - 1 - index] : fail(machine);
}

/* Moves the top entry below the next @count. */
static void sink(struct machine *machine, size_t count)
{
	uint64_t top = pick(machine, 0), *place;

	if (count >= machine->depth) {
		fail(machine);
		return;
	}
	place = &machine->stack[machine->depth - 1 - count];
	memmove(place + 1, place, count * sizeof(*place));
	*place = top;
}

/* DW_OP_const1u to DW_OP_const8s come in pairs of one size. */
static uint64_t constant(struct machine *machine, unsigned int index)
{
	size_t size = 1U << index / 2;
	uint64_t value = cursor_fixed(&machine->rest, size);

	return index % 2 ? (uint64_t)extend_sign(value, 8 * size) : value;
}

static uint64_t register_plus_offset(struct machine *machine, uint64_t number)
{
	uint64_t value = 0;

	note(machine, unwind_register(machine->state, number, &value));
	return value + cursor_signed_varint(&machine->rest);
}

static uint64_t load(struct machine *machine, size_t size)
{
	uint64_t value = 0, address = pop(machine);

	if (!size || size > sizeof(value))
		return fail(machine);
	note(machine, unwind_read(machine->state, address, &value, size));
	return value;
}

static void branch(struct machine *machine, bool taken)
{
	uint64_t distance = cursor_signed_fixed(&machine->rest, 2);
	uint64_t target = machine->whole.left - machine->rest.left + distance;

	if (taken && !machine->rest.failed)
		machine->rest = cursor_from(machine->whole, target);
}

static uint64_t combine(struct machine *machine, uint8_t operation)
{
	uint64_t b = pop(machine), a = pop(machine);

	switch (operation) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_div:
		if (b == UINT64_MAX)
			return -a; /* the processor traps on the lowest number */
		return b ? (uint64_t)((int64_t)a / (int64_t)b) : fail(machine);
	case DW_OP_mod:
		return b ? a % b : fail(machine);
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return (int64_t)a >> MIN(b, 63);
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return (int64_t)a < (int64_t)b;
	case DW_OP_le:
		return (int64_t)a <= (int64_t)b;
	case DW_OP_gt:
		return (int64_t)a > (int64_t)b;
	case DW_OP_ge:
		return (int64_t)a >= (int64_t)b;
	default:
		return fail(machine);
	}
}

/* What an operation pushes. */
static uint64_t result_of(struct machine *machine, uint8_t operation)
{
	uint64_t value;

	switch (operation) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return operation - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_const8s:
		return constant(machine, operation - DW_OP_const1u);
	case DW_OP_constu:
		return cursor_varint(&machine->rest);
	case DW_OP_consts:
		return cursor_signed_varint(&machine->rest);
	case DW_OP_breg0 ... DW_OP_breg31:
		return register_plus_offset(machine, operation - DW_OP_breg0);
	case DW_OP_bregx:
		return register_plus_offset(machine, cursor_varint(&machine->rest));
	case DW_OP_dup:
		return pick(machine, 0);
	case DW_OP_over:
		return pick(machine, 1);
	case DW_OP_pick:
		return pick(machine, cursor_fixed(&machine->rest, 1));
	case DW_OP_deref:
		return load(machine, sizeof(value));
	case DW_OP_deref_size:
		return load(machine, cursor_fixed(&machine->rest, 1));
	case DW_OP_plus_uconst:
		return pop(machine) + cursor_varint(&machine->rest);
	case DW_OP_neg:
		return -pop(machine);
	case DW_OP_not:
		return ~pop(machine);
	case DW_OP_abs:
		value = pop(machine);
		return (int64_t)value < 0 ? -value : value;
	default:
		return combine(machine, operation);
	}
}

static void execute(struct machine *machine, uint8_t operation)
{
	if (operation == DW_OP_drop)
		pop(machine);
	else if (operation == DW_OP_swap || operation == DW_OP_rot)
		sink(machine, operation == DW_OP_swap ? 1 : 2);
	else if (operation == DW_OP_skip || operation == DW_OP_bra)
		branch(machine, operation == DW_OP_skip || pop(machine));
	else if (operation != DW_OP_nop)
		push(machine, result_of(machine, operation));
}

enum sampdrv_stack_end unwind_evaluate(const struct unwind_state *state, struct cursor expression,
				       const uint64_t *cfa, uint64_t *value)
{
	uint64_t stack[UNWIND_MAX_EXPRESSION_DEPTH];
	struct machine machine = { state, expression, expression, .stack = stack };

	if (cfa)
		push(&machine, *cfa);
	for (int i = 0; i < UNWIND_MAX_EXPRESSION_STEPS && machine.rest.left && !machine.end; i++)
		execute(&machine, cursor_u8(&machine.rest));
	if (machine.rest.left || machine.rest.failed)
		fail(&machine);
	*value = pop(&machine);
	return machine.end;
}

/* What lies far below the copy is no part of a stack, unless the walk has moved to another one. */
enum sampdrv_stack_end unwind_read_outside(const struct unwind_state *state, uint64_t address,
					   void *out, size_t size)
{
	uint64_t lowest = MIN(state->copy->start, state->registers[SAMPDRV_REGISTER_SP]);

	if (state->memory && state->memory->read(state->memory, address, out, size))
		return UNWIND_OK;
	return address < lowest && lowest - address > UNWIND_RED_ZONE ? SAMPDRV_STACK_BAD_FRAME :
									SAMPDRV_STACK_SHORT_COPY;
}
