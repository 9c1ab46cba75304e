// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/cfi.h"

#include <dwarf.h>

#define MAX_REMEMBERED 32
#define OPERAND_MASK 0x3f
#define STUB_SIZE 16

struct state {
	struct unwind_rule rule;
	int32_t cfa_offset; /* outlasts an expression */
};

struct machine {
	struct unwind_draft *draft;
	const struct object_frames *frames;
	const struct object_frame *frame;
	struct cursor in; /* fails at any fault */
	uint32_t start;
	struct unwind_span rest;
	struct state state;
	struct unwind_rule initial;
	struct state *remembered;
	size_t depth;
	struct unwind_place ignored;
};

static void fail(struct machine *machine)
{
	cursor_bytes(&machine->in, SIZE_MAX);
}

static const uint8_t *expression_at(const struct machine *machine, const struct unwind_place *place,
				    enum unwind_place_kind kind, size_t size)
{
	return place->kind == kind && place->size == size ?
		       machine->draft->expressions.bytes.items + place->value :
		       NULL;
}

static bool reads_context(const struct machine *machine, const struct unwind_place *place,
			  enum unwind_place_kind kind, const char *operations, size_t size)
{
	const uint8_t *bytes = expression_at(machine, place, kind, size);

	return bytes && !memcmp(bytes, operations, size);
}

/* In a ucontext at rsp, rbp is at 120, rsp at 160 and rip at 168. */
static bool is_signal_frame(const struct machine *machine, const struct unwind_rule *rule)
{
	return machine->frame->common->is_signal &&
	       reads_context(machine, &rule->saved[UNWIND_SAVED_BP], UNWIND_AT_EXPRESSION,
			     "\x77\xf8\x00", 3) &&
	       reads_context(machine, &rule->cfa, UNWIND_EXPRESSION, "\x77\xa0\x01\x06", 4) &&
	       reads_context(machine, &rule->saved[UNWIND_SAVED_IP], UNWIND_AT_EXPRESSION,
			     "\x77\xa8\x01", 3);
}

/* Linkers describe all of a PLT by rsp + 8 + ((rip & 15) >= N) * 8. Returns that N, or 0. */
static uint32_t stub_push_end(const struct machine *machine, const struct unwind_place *cfa)
{
	static const uint8_t head[] = { DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and };
	static const uint8_t tail[] = { DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus };
	const uint8_t *bytes = expression_at(machine, cfa, UNWIND_EXPRESSION,
					     sizeof(head) + 1 + sizeof(tail));

	if (!bytes || memcmp(bytes, head, sizeof(head)) != 0 ||
	    memcmp(bytes + sizeof(head) + 1, tail, sizeof(tail)) != 0)
		return 0;
	bytes += sizeof(head);
	return *bytes >= DW_OP_lit0 && *bytes <= DW_OP_lit15 ? *bytes - DW_OP_lit0 : 0;
}

static void add_stubs(struct machine *machine, uint32_t end, uint32_t push_end)
{
	struct unwind_rule rule = machine->state.rule;
	uint32_t start = machine->rest.start, before, after;

	rule.cfa = (struct unwind_place){ UNWIND_REGISTER, SAMPDRV_REGISTER_SP, 0, UNWIND_WORD };
	before = unwind_draft_rule(machine->draft, &rule);
	rule.cfa.value += UNWIND_WORD;
	after = unwind_draft_rule(machine->draft, &rule);
	for (uint32_t stub = start - start % STUB_SIZE; stub < end; stub += STUB_SIZE) {
		unwind_draft_add(machine->draft, MAX(start, stub), MIN(end, stub + push_end),
				 before);
		unwind_draft_add(machine->draft, MAX(start, stub + push_end),
				 MIN(end, stub + STUB_SIZE), after);
	}
}

static uint32_t rule_number(struct machine *machine)
{
	const struct unwind_rule *rule = &machine->state.rule;

	if (rule->saved[UNWIND_SAVED_IP].kind == UNWIND_UNDEFINED)
		return UNWIND_OUTERMOST;
	if (rule->saved[UNWIND_SAVED_IP].kind == UNWIND_SAME || rule->cfa.kind == UNWIND_SAME)
		return UNWIND_NONE;
	return is_signal_frame(machine, rule) ? UNWIND_SIGNAL :
						unwind_draft_rule(machine->draft, rule);
}

/* The present rule holds for @size more bytes. */
static void advance(struct machine *machine, uint64_t size)
{
	uint32_t end = machine->rest.start + MIN(size, machine->rest.end - machine->rest.start);
	uint32_t push_end = stub_push_end(machine, &machine->state.rule.cfa);

	if (machine->in.failed || end == machine->rest.start)
		return;
	if (push_end)
		add_stubs(machine, end, push_end);
	else
		unwind_draft_add(machine->draft, machine->rest.start, end, rule_number(machine));
	machine->rest.start = end;
}

static void advance_by_operand(struct machine *machine, size_t size)
{
	advance(machine, cursor_fixed(&machine->in, size) * machine->frame->common->code_alignment);
}

static void set_location(struct machine *machine)
{
	uint64_t now = machine->frame->address + (machine->rest.start - machine->start);
	uint64_t address = object_frames_take_address(machine->frames, &machine->in,
						      machine->frame->common->encoding);

	if (address < now)
		fail(machine);
	advance(machine, address - now);
}

static struct unwind_place *place_in(struct machine *machine, struct unwind_rule *rule,
				     uint64_t number)
{
	static const uint8_t registers[] = { UNWIND_SAVED_REGISTERS };

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		if (registers[i] == number)
			return &rule->saved[i];
	return &machine->ignored;
}

static int32_t scaled(struct machine *machine, int64_t value, int64_t factor)
{
	int32_t product;

	if (__builtin_mul_overflow(value, factor, &product))
		fail(machine);
	return product;
}

static int32_t take_offset(struct machine *machine, bool is_signed)
{
	return scaled(machine,
		      is_signed ? cursor_signed_varint(&machine->in) :
				  (int64_t)cursor_varint(&machine->in),
		      machine->frame->common->data_alignment);
}

static struct unwind_place take_expression(struct machine *machine, enum unwind_place_kind kind)
{
	struct cursor bytes = cursor_take(&machine->in, cursor_varint(&machine->in));
	struct unwind_place place = { kind };

	if (!unwind_draft_expression(machine->draft, bytes, &place))
		fail(machine);
	return place;
}

/* A vector register may hold a value, but none that the walk could get at. */
static struct unwind_place take_register(struct machine *machine, uint64_t saved)
{
	uint64_t number = cursor_varint(&machine->in);

	if (number < SAMPDRV_REGISTER_COUNT)
		return (struct unwind_place){ UNWIND_REGISTER, number };
	return (struct unwind_place){ saved == SAMPDRV_REGISTER_IP ? UNWIND_SAME :
								     UNWIND_UNDEFINED };
}

static struct unwind_place take_place(struct machine *machine, uint8_t operation, uint64_t number)
{
	switch (operation) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		return (struct unwind_place){
			UNWIND_AT_CFA,
			.value = take_offset(machine, operation == DW_CFA_offset_extended_sf)
		};
	case DW_CFA_GNU_negative_offset_extended:
		return (struct unwind_place){
			UNWIND_AT_CFA, .value = scaled(machine, take_offset(machine, false), -1)
		};
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		return (struct unwind_place){
			UNWIND_CFA, .value = take_offset(machine, operation == DW_CFA_val_offset_sf)
		};
	case DW_CFA_restore_extended:
		return *place_in(machine, &machine->initial, number);
	case DW_CFA_undefined:
		return (struct unwind_place){ UNWIND_UNDEFINED };
	case DW_CFA_register:
		return take_register(machine, number);
	case DW_CFA_expression:
		return take_expression(machine, UNWIND_AT_EXPRESSION);
	case DW_CFA_val_expression:
		return take_expression(machine, UNWIND_EXPRESSION);
	case DW_CFA_same_value:
		break;
	default:
		fail(machine);
	}
	return (struct unwind_place){ UNWIND_SAME };
}

static void set_place(struct machine *machine, uint8_t operation, uint64_t number)
{
	*place_in(machine, &machine->state.rule, number) = take_place(machine, operation, number);
}

static void take_cfa_register(struct machine *machine)
{
	uint64_t number = cursor_varint(&machine->in);

	if (number >= SAMPDRV_REGISTER_COUNT)
		fail(machine);
	machine->state.rule.cfa = (struct unwind_place){ UNWIND_REGISTER, number, 0,
							 machine->state.cfa_offset };
}

static void take_cfa_offset(struct machine *machine, bool is_factored)
{
	struct state *state = &machine->state;

	state->cfa_offset = is_factored ? take_offset(machine, true) :
					  scaled(machine, (int64_t)cursor_varint(&machine->in), 1);
	if (state->rule.cfa.kind == UNWIND_REGISTER)
		state->rule.cfa.value = state->cfa_offset;
}

static void execute(struct machine *machine, uint8_t operation)
{
	switch (operation) {
	case DW_CFA_advance_loc ... DW_CFA_advance_loc + OPERAND_MASK:
		return advance(machine,
			       (operation & OPERAND_MASK) * machine->frame->common->code_alignment);
	case DW_CFA_offset ... DW_CFA_offset + OPERAND_MASK:
		return set_place(machine, DW_CFA_offset_extended, operation & OPERAND_MASK);
	case DW_CFA_restore ... DW_CFA_restore + OPERAND_MASK:
		return set_place(machine, DW_CFA_restore_extended, operation & OPERAND_MASK);
	case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
		return advance_by_operand(machine, 1U << (operation - DW_CFA_advance_loc1));
	case DW_CFA_set_loc:
		return set_location(machine);
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
		take_cfa_register(machine);
		return take_cfa_offset(machine, operation == DW_CFA_def_cfa_sf);
	case DW_CFA_def_cfa_register:
		return take_cfa_register(machine);
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
		return take_cfa_offset(machine, operation == DW_CFA_def_cfa_offset_sf);
	case DW_CFA_def_cfa_expression:
		machine->state.rule.cfa = take_expression(machine, UNWIND_EXPRESSION);
		return;
	case DW_CFA_remember_state:
		if (machine->depth == MAX_REMEMBERED)
			return fail(machine);
		machine->remembered[machine->depth++] = machine->state;
		return;
	case DW_CFA_restore_state:
		if (!machine->depth)
			return fail(machine);
		machine->state = machine->remembered[--machine->depth];
		return;
	case DW_CFA_GNU_args_size:
		cursor_varint(&machine->in);
		return;
	case DW_CFA_nop:
		return;
	default:
		return set_place(machine, operation, cursor_varint(&machine->in));
	}
}

static bool run(struct machine *machine, struct cursor program)
{
	for (machine->in = program; machine->in.left;)
		execute(machine, cursor_u8(&machine->in));
	return !machine->in.failed;
}

void unwind_cfi_run(struct unwind_draft *draft, const struct object_frames *frames,
		    const struct object_frame *frame, struct unwind_span span)
{
	struct state remembered[MAX_REMEMBERED];
	struct machine machine = { draft,
				   frames,
				   frame,
				   .start = span.start,
				   .rest = span,
				   .state.rule.kind = UNWIND_PLACES,
				   .remembered = remembered };

	if (frame->common->return_register == SAMPDRV_REGISTER_IP &&
	    run(&machine, frame->common->program)) {
		machine.initial = machine.state.rule;
		run(&machine, frame->program);
		advance(&machine, UINT32_MAX);
	}
	unwind_draft_add(draft, machine.rest.start, span.end, UNWIND_NONE);
}

bool unwind_cfi_is_usual(const struct object_frame_common *common)
{
	static const uint8_t usual[] = { DW_CFA_def_cfa, SAMPDRV_REGISTER_SP, UNWIND_WORD,
					 DW_CFA_offset + SAMPDRV_REGISTER_IP, 1 };
	struct cursor program = common->program;
	const void *head = cursor_bytes(&program, sizeof(usual));

	return head && !memcmp(head, usual, sizeof(usual)) && cursor_u8(&program) == DW_CFA_nop;
}
