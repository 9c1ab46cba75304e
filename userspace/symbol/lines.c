// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/lines.h"

#include <dwarf.h>

#define LAST_OPCODE 255

struct machine {
	struct cursor program;
	uint8_t instruction_size;
	int8_t line_base;
	uint8_t line_range;
	uint8_t opcode_base;
	const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
	symbol_line_visitor *visit;
	void *context;
	struct symbol_line row; /* the one being made */
	struct symbol_line previous;
	bool in_sequence; /* there is a previous row */
	bool discarded; /* this sequence */
};

static bool read_header(struct machine *machine, struct cursor bytes)
{
	uint32_t length = cursor_u32(&bytes);
	bool wide = length == UINT32_MAX;
	struct cursor unit = cursor_take(&bytes, wide ? cursor_u64(&bytes) : length), header;
	uint64_t version = cursor_fixed(&unit, 2);

	cursor_bytes(&unit, version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
	header = cursor_take(&unit, cursor_fixed(&unit, wide ? 8 : 4));
	machine->program = unit;
	machine->instruction_size = cursor_fixed(&header, 1);
	cursor_bytes(&header, version >= 4 ? 2 : 1); /* about long instructions and statements */
	machine->line_base = (int8_t)cursor_fixed(&header, 1);
	machine->line_range = cursor_fixed(&header, 1);
	machine->opcode_base = cursor_fixed(&header, 1);
	machine->operand_counts = cursor_bytes(&header, machine->opcode_base - 1);
	return !header.failed && version >= 2 && version <= 5 && machine->line_range;
}

static void start_sequence(struct machine *machine)
{
	machine->row = (struct symbol_line){ .file = 1, .line = 1 };
	machine->in_sequence = false;
}

static void add_row(struct machine *machine)
{
	machine->previous.end = machine->row.start;
	if (!machine->in_sequence) {
		machine->discarded = symbol_is_discarded(machine->row.start);
		machine->row.first_line = machine->row.line;
	} else if (!machine->discarded && machine->previous.start < machine->previous.end) {
		machine->visit(machine->context, &machine->previous);
	}
	machine->previous = machine->row;
	machine->in_sequence = true;
}

static void advance(struct machine *machine, uint64_t instructions)
{
	machine->row.start += instructions * machine->instruction_size;
}

static void run_special(struct machine *machine, unsigned int step)
{
	advance(machine, step / machine->line_range);
	machine->row.line += machine->line_base + step % machine->line_range;
	add_row(machine);
}

static void run_extended(struct machine *machine)
{
	struct cursor in = cursor_take(&machine->program, cursor_varint(&machine->program));
	uint8_t opcode = cursor_fixed(&in, 1);

	if (opcode == DW_LNE_set_address) {
		machine->row.start = cursor_fixed(&in, in.left);
	} else if (opcode == DW_LNE_end_sequence) {
		add_row(machine);
		start_sequence(machine);
	}
}

static void run_standard(struct machine *machine, uint8_t opcode)
{
	struct cursor *in = &machine->program;

	switch (opcode) {
	case DW_LNS_copy:
		add_row(machine);
		break;
	case DW_LNS_advance_pc:
		advance(machine, cursor_varint(in));
		break;
	case DW_LNS_advance_line:
		machine->row.line += cursor_signed_varint(in);
		break;
	case DW_LNS_set_file:
		machine->row.file = cursor_varint(in);
		break;
	case DW_LNS_const_add_pc:
		advance(machine, (LAST_OPCODE - machine->opcode_base) / machine->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		machine->row.start += cursor_fixed(in, 2);
		break;
	default:
		for (size_t i = 0; i < machine->operand_counts[opcode - 1]; i++)
			cursor_varint(in);
	}
}

void symbol_lines_visit(struct cursor bytes, symbol_line_visitor *visit, void *context)
{
	struct machine machine = { .visit = visit, .context = context };

	if (!read_header(&machine, bytes))
		return;
	start_sequence(&machine);
	while (machine.program.left) {
		uint8_t opcode = cursor_fixed(&machine.program, 1);

		if (opcode >= machine.opcode_base)
			run_special(&machine, opcode - machine.opcode_base);
		else if (opcode)
			run_standard(&machine, opcode);
		else
			run_extended(&machine);
	}
}
