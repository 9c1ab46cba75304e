// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/instruction.h"

#define REX_B 1
#define REX_X 2
#define REX_R 4
#define REX_W 8
#define KEPT_REGISTERS 0xf028 /* rbx, rbp, and r12 to r15 */

/* An opcode's map is its upper byte. */
#define MAP_0F 0x100
#define MAP_0F38 0x200
#define MAP_0F3A 0x300
#define MAP_XOP8 0x800
#define MAP_XOPA 0xa00

/*
 * What follows each opcode of the first two maps, 16 to a row:
 *   . nothing          m a ModRM             x it is invalid        p it is a prefix
 *   1 2 3 4 so many bytes     a an address     z 2 or 4               v 2, 4 or 8
 *   B a ModRM and 1    Z a ModRM and z       t, T as B, Z if the ModRM says test, or else as m
 */
/* clang-format off */
static const char forms[] =
	"mmmm1zxxmmmm1zxx" "mmmm1zxxmmmm1zxx" "mmmm1zpxmmmm1zpx" "mmmm1zpxmmmm1zpx"
	"pppppppppppppppp" "................" "xxxmppppzZ1B...." "1111111111111111"
	"BZxBmmmmmmmmmmmm" "..........x....." "aaaa....1z......" "11111111vvvvvvvv"
	"BB2.xxBZ3.2..1x." "mmmmxxx.mmmmmmmm" "1111111144x1...." "p.pp..tT......mm"

	"mmmmx.....x.xm.B" "mmmmmmmmmmmmmmmm" "1111xxxxmmmmmmmm" "......x.xxxxxxxx"
	"mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmxxmmmm"
	"4444444444444444" "mmmmmmmmmmmmmmmm" "...mBmmm...mBmmm" "mmmmmmmmmmBmmmmm"
	"mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
/* clang-format on */

struct fields {
	unsigned int opcode;
	uint8_t rex;
	bool is_narrow; /* operands are of 16 bits */
	bool has_short_address; /* of 32 bits */
	bool picks_bits; /* it has a prefix that makes 0f 78 extrq or insertq */
	bool is_vector;
	int extension; /* the ModRM's middle, as part of the opcode */
	int middle; /* likewise, as a register */
	int direct; /* its last field, if that is a register */
	int base; /* if memory is at just this register plus the displacement */
	int64_t displacement;
	int64_t immediate;
};

/* VEX, EVEX and XOP. */
static void take_vector_opcode(struct cursor *in, uint8_t prefix, struct fields *fields)
{
	uint8_t first = cursor_u8(in);
	unsigned int map = prefix == 0xc5 ? 1 : first & (prefix == 0x8f ? 0x1f : 7);

	fields->is_vector = true;
	fields->rex = (uint8_t)~first >> 5 & (prefix == 0xc5 ? REX_R : REX_R | REX_B);
	cursor_bytes(in, prefix == 0xc5 ? 0 : prefix == 0x62 ? 2 : 1);
	fields->opcode = map << 8 | cursor_u8(in);
}

/* After 0x8f comes the ModRM of a pop, or one of AMD's maps. */
static bool is_xop(struct cursor in)
{
	return (cursor_u8(&in) & 0x1f) >= MAP_XOP8 >> 8;
}

static void take_opcode(struct cursor *in, struct fields *fields)
{
	uint8_t byte;

	while (forms[byte = cursor_u8(in)] == 'p') {
		fields->rex = (byte & 0xf0) == 0x40 ? byte : 0;
		fields->is_narrow |= byte == 0x66;
		fields->has_short_address |= byte == 0x67;
		fields->picks_bits |= byte == 0x66 || byte == 0xf2;
	}
	fields->is_narrow &= !(fields->rex & REX_W);
	fields->opcode = byte;
	if (byte == 0xc4 || byte == 0xc5 || byte == 0x62 || (byte == 0x8f && is_xop(*in)))
		return take_vector_opcode(in, byte, fields);
	if (byte != 0x0f)
		return;
	byte = cursor_u8(in);
	if (byte == 0x38 || byte == 0x3a)
		fields->opcode = (byte == 0x38 ? MAP_0F38 : MAP_0F3A) | cursor_u8(in);
	else
		fields->opcode = MAP_0F | byte;
}

static void take_modrm(struct cursor *in, struct fields *fields)
{
	uint8_t modrm = cursor_u8(in), mode = modrm >> 6, base = modrm & 7;
	bool has_index = false;

	fields->extension = modrm >> 3 & 7;
	fields->middle = fields->extension | (fields->rex & REX_R ? 8 : 0);
	if (mode == 3) {
		fields->direct = base | (fields->rex & REX_B ? 8 : 0);
		return;
	}
	if (base == 4) {
		uint8_t scaled = cursor_u8(in);

		has_index = (scaled >> 3 & 7) != 4 || fields->rex & REX_X;
		base = scaled & 7;
	}
	if (!has_index && !fields->has_short_address && (mode || base != 5))
		fields->base = base | (fields->rex & REX_B ? 8 : 0);
	fields->displacement = cursor_signed_fixed(in, mode == 1	      ? 1 :
						       mode == 2 || base == 5 ? 4 :
										0);
}

static int form_of(const struct fields *fields)
{
	unsigned int map = fields->opcode & ~0xffU;

	if (map >= MAP_0F38)
		return map == MAP_0F3A || map == MAP_XOP8 ? 'B' : map == MAP_XOPA ? 'Z' : 'm';
	if (fields->is_vector && fields->opcode != (MAP_0F | 0x77))
		return forms[fields->opcode] == 'B' ? 'B' : 'm';
	return forms[fields->opcode];
}

static bool take_operands(struct cursor *in, struct fields *fields)
{
	size_t full = fields->is_narrow ? 2 : 4, size = 0;
	int form = form_of(fields);

	if (form == 'm' || form == 'B' || form == 'Z' || form == 't' || form == 'T')
		take_modrm(in, fields);
	if (form == 'B' || (form == 't' && fields->extension < 2))
		size = 1;
	else if (form == 'Z' || form == 'z' || (form == 'T' && fields->extension < 2))
		size = full;
	else if (form == 'v')
		size = fields->rex & REX_W ? 8 : full;
	else if (form == 'a')
		size = fields->has_short_address ? 4 : 8;
	else if (form >= '1' && form <= '4')
		size = form - '0';
	else if (fields->opcode == (MAP_0F | 0x78) && fields->picks_bits)
		size = 2;
	fields->immediate = cursor_signed_fixed(in, size);
	return form != 'x' && !in->failed;
}

/* Leaves out writes to a byte, and what nobody would aim at rsp or rbp. */
static int destination_of(const struct fields *fields)
{
	unsigned int opcode = fields->opcode;

	if (fields->is_vector)
		return (opcode & 0xf0) == 0xf0 && opcode >= MAP_0F38 ? fields->middle :
								       INSTRUCTION_NO_REGISTER;
	switch (opcode) {
	case 0x00 ... 0x37: /* arithmetic, without cmp */
		return opcode % 8 == 1 ? fields->direct :
		       opcode % 8 == 3 ? fields->middle :
					 INSTRUCTION_NO_REGISTER;
	case 0x50 ... 0x5f: /* push, pop */
	case 0x91 ... 0x97: /* xchg */
	case 0xb8 ... 0xbf: /* mov */
		return (int)(opcode % 8) | (fields->rex & REX_B ? 8 : 0);
	case 0x81:
	case 0x83:
		return fields->extension == 7 ? INSTRUCTION_NO_REGISTER : fields->direct;
	case 0x87: /* xchg */
		return fields->direct == INSTRUCTION_SP || fields->direct == INSTRUCTION_BP ?
			       fields->direct :
			       fields->middle;
	case 0x89: /* mov */
	case 0x8f: /* pop */
	case 0xc1: /* shifts */
	case 0xc7: /* mov */
	case 0xd1:
	case 0xd3:
		return fields->direct;
	case 0xf7: /* not, neg */
		return fields->extension / 2 == 1 ? fields->direct : INSTRUCTION_NO_REGISTER;
	case 0xff: /* inc, dec, push */
		return fields->extension < 2 || fields->extension == 6 ? fields->direct :
									 INSTRUCTION_NO_REGISTER;
	case 0x63: /* movslq */
	case 0x69: /* imul */
	case 0x6b:
	case 0x8b: /* mov */
	case 0x8d: /* lea */
	case MAP_0F + 0x40 ... MAP_0F + 0x4f: /* cmov */
	case MAP_0F + 0xb6 ... MAP_0F + 0xb8: /* movz, popcnt */
	case MAP_0F + 0xbc ... MAP_0F + 0xbf: /* bit scans, movs */
		return fields->middle;
	case 0xc8: /* enter */
		return INSTRUCTION_BP;
	default:
		return INSTRUCTION_NO_REGISTER;
	}
}

static enum instruction_kind kind_of(const struct fields *fields)
{
	static const enum instruction_kind group[] = {
		INSTRUCTION_OTHER, INSTRUCTION_OTHER,	      INSTRUCTION_INDIRECT_CALL,
		INSTRUCTION_TRAP,  INSTRUCTION_INDIRECT_JUMP, INSTRUCTION_TRAP,
		INSTRUCTION_PUSH,  INSTRUCTION_TRAP,
	};

	switch (fields->opcode) {
	case 0x50 ... 0x57:
	case 0x68:
	case 0x6a:
	case 0x9c:
		return INSTRUCTION_PUSH;
	case 0x58 ... 0x5f:
	case 0x8f:
	case 0x9d:
		return INSTRUCTION_POP;
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
	case MAP_0F + 0x80 ... MAP_0F + 0x8f:
		return INSTRUCTION_BRANCH;
	case 0x90:
		return fields->rex & REX_B ? INSTRUCTION_OTHER : INSTRUCTION_PADDING;
	case 0xcc:
	case MAP_0F + 0x1f:
		return INSTRUCTION_PADDING;
	case 0xc2:
	case 0xc3:
		return INSTRUCTION_RETURN;
	case 0xc9:
		return INSTRUCTION_LEAVE;
	case 0xe8:
		return INSTRUCTION_CALL;
	case 0xe9:
	case 0xeb:
		return INSTRUCTION_JUMP;
	case 0xca: /* far returns */
	case 0xcb:
	case 0xcf:
	case 0xf4: /* hlt */
	case MAP_0F + 0x0b: /* ud2, ud1 and ud0 */
	case MAP_0F + 0xb9:
	case MAP_0F + 0xff:
		return INSTRUCTION_TRAP;
	case 0xff:
		return group[fields->extension];
	case MAP_0F + 0x05:
		return INSTRUCTION_SYSCALL;
	default:
		return INSTRUCTION_OTHER;
	}
}

static void set_move(struct instruction *instruction, enum instruction_kind kind, int base,
		     int64_t amount)
{
	bool grows = kind == INSTRUCTION_COPY && base == INSTRUCTION_SP &&
		     instruction->operand == INSTRUCTION_SP;

	if (base == INSTRUCTION_NO_REGISTER)
		return;
	instruction->kind = grows ? INSTRUCTION_GROW_STACK : kind;
	instruction->base = (int16_t)base;
	instruction->amount = grows ? -amount : amount;
}

/* Picks out the moves of whole words, and the adding of constants to rsp. */
static void refine(const struct fields *fields, struct instruction *instruction)
{
	bool is_direct = fields->direct != INSTRUCTION_NO_REGISTER;

	switch (fields->opcode) {
	case 0x81:
	case 0x83:
		if (fields->direct == INSTRUCTION_SP && fields->extension % 5 == 0)
			set_move(instruction, INSTRUCTION_COPY, INSTRUCTION_SP,
				 fields->extension ? -fields->immediate : fields->immediate);
		break;
	case 0x89:
		instruction->source = (int16_t)fields->middle;
		set_move(instruction, is_direct ? INSTRUCTION_COPY : INSTRUCTION_STORE,
			 is_direct ? fields->middle : fields->base, fields->displacement);
		break;
	case 0x8b:
		set_move(instruction, is_direct ? INSTRUCTION_COPY : INSTRUCTION_LOAD,
			 is_direct ? fields->direct : fields->base, fields->displacement);
		break;
	case 0x8d:
		set_move(instruction, INSTRUCTION_COPY, fields->base, fields->displacement);
		break;
	}
}

struct instruction instruction_decode(struct cursor code)
{
	struct cursor in = cursor_over(code.position, MIN(code.left, INSTRUCTION_MAX_SIZE));
	struct fields fields = { .direct = INSTRUCTION_NO_REGISTER,
				 .base = INSTRUCTION_NO_REGISTER };
	struct instruction instruction = { INSTRUCTION_INVALID, 1, INSTRUCTION_NO_REGISTER };

	take_opcode(&in, &fields);
	if (!take_operands(&in, &fields))
		return instruction;
	instruction = (struct instruction){ fields.is_vector ? INSTRUCTION_OTHER : kind_of(&fields),
					    in.position - code.position, destination_of(&fields),
					    .amount = fields.immediate };
	if (fields.rex & REX_W)
		refine(&fields, &instruction);
	return instruction;
}

/* Arguments are pushed too, but seldom from the registers that a function has to keep. */
bool instruction_is_prologue(struct cursor code)
{
	struct instruction first = instruction_decode(instruction_skip_endbr64(code));

	if (first.kind == INSTRUCTION_PUSH)
		return first.operand != INSTRUCTION_NO_REGISTER &&
		       KEPT_REGISTERS >> first.operand & 1;
	return first.kind == INSTRUCTION_GROW_STACK && first.amount > (int)sizeof(uint64_t);
}

bool instruction_may_start_function(struct cursor code, uint64_t address)
{
	return !(address % INSTRUCTION_FUNCTION_ALIGNMENT) ||
	       instruction_decode(code).kind == INSTRUCTION_PADDING ||
	       code_starts_with(code, INSTRUCTION_ENDBR64) || instruction_is_prologue(code);
}
