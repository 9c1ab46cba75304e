// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/tables.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

#include "unwind/instruction.h"

static struct compiled compile(struct object object)
{
	struct compiled compiled = { object };

	unwind_compile(&compiled.object, &compiled.bytes);
	ck_assert(unwind_table_init(&compiled.table, compiled.bytes.items, compiled.bytes.count));
	return compiled;
}

struct compiled compile_file(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY);
	struct object object;

	ck_assert_msg(object_init(&object, fd), "%s is no ELF file", path);
	return compile(object);
}

struct compiled compile_memory(void *bytes, size_t size)
{
	struct object object;

	ck_assert(object_init_memory(&object, bytes, size));
	return compile(object);
}

void compiled_deinit(struct compiled *compiled)
{
	buffer_deinit(&compiled->bytes);
	object_deinit(&compiled->object);
}

static uint64_t offset_of(const struct compiled *compiled, uint64_t address)
{
	return object_bytes_at(&compiled->object, address).position -
	       compiled->object.bytes.position;
}

const struct unwind_rule *rule_at(const struct compiled *compiled, uint64_t address)
{
	return unwind_table_find(&compiled->table, offset_of(compiled, address));
}

const char *driver_rule_at(const struct compiled *compiled, uint64_t address)
{
	static const char *const kinds[] = { "none",	      "sp",	     "bp",
					     "frame pointer", "other stack", "signal",
					     "outermost",     "beyond",	     "needs registers",
					     "saved context" };
	static char text[32];
	size_t count;
	AUTO_FREE struct sampdrv_row *rows = unwind_table_for_driver(&compiled->table, &count);
	uint64_t offset = offset_of(compiled, address);
	struct sampdrv_rule rule = {};
	int words;

	for (size_t i = 0; i < count && rows[i].offset <= offset; i++)
		rule = rows[i].rule;
	words = rule.words;
	if (rule.kind > SAMPDRV_RULE_FAR_SP) {
		words += (rule.kind - SAMPDRV_RULE_FAR_SP) << 16;
		rule.kind = SAMPDRV_RULE_SP;
	}
	if (!words || rule.kind == SAMPDRV_RULE_SAVED_CONTEXT)
		return kinds[rule.kind];
	snprintf(text, sizeof(text), "%s+%d%s", kinds[rule.kind], words * 8,
		 rule.saved_bp ? " saved" : "");
	return text;
}

uint64_t address_in(const char *path, const char *function, const char *pattern)
{
	return strtoull(shell_output("objdump -d --no-show-raw-insn --disassemble='%s' %s |"
				     "grep -E '^ +[0-9a-f]+:' | grep -E -m1 '%s'",
				     function, path, pattern),
			NULL, 16);
}

void copy_without_sections(const char *path, const char *copy)
{
	Elf64_Ehdr header;
	AUTO_CLOSE int fd = -1;

	shell_output("cp %s %s", path, copy);
	fd = open(copy, O_RDWR);
	ck_assert(pread(fd, &header, sizeof(header), 0) == sizeof(header));
	header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
	ck_assert(pwrite(fd, &header, sizeof(header), 0) == sizeof(header));
}

/* An expression is known by its first operation. */
static struct unwind_place place_from(const Dwarf_Op *ops, size_t count)
{
	bool is_value = count && ops[count - 1].atom == DW_OP_stack_value;

	count -= is_value;
	if (!count)
		return (struct unwind_place){ ops ? UNWIND_UNDEFINED : UNWIND_SAME };
	if (ops->atom == DW_OP_regx || ops->atom == DW_OP_bregx)
		return (struct unwind_place){ UNWIND_REGISTER, ops->number, 0,
					      (int32_t)ops->number2 };
	if (ops->atom == DW_OP_call_frame_cfa && (count == 1 || ops[1].atom == DW_OP_plus_uconst))
		return (struct unwind_place){ is_value ? UNWIND_CFA : UNWIND_AT_CFA,
					      .value = count == 1 ? 0 : (int32_t)ops[1].number };
	return (struct unwind_place){ is_value ? UNWIND_EXPRESSION : UNWIND_AT_EXPRESSION,
				      .value = ops[ops->atom == DW_OP_call_frame_cfa].atom };
}

static struct unwind_place cfa_from(Dwarf_Frame *frame, uint64_t address)
{
	struct unwind_place place;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count))
		abort();
	if (count == 9 && ops[1].atom == DW_OP_breg16) /* a PLT */
		return (struct unwind_place){ UNWIND_REGISTER, SAMPDRV_REGISTER_SP, 0,
					      (int)(address % 16) >= ops[4].atom - DW_OP_lit0 ? 16 :
												8 };
	place = place_from(ops, count);
	if (place.kind == UNWIND_AT_EXPRESSION)
		place.kind = UNWIND_EXPRESSION;
	return place;
}

static struct unwind_rule rule_from(Dwarf_Frame *frame, uint64_t address)
{
	static const int registers[] = { UNWIND_SAVED_REGISTERS };
	struct unwind_rule rule = { UNWIND_PLACES, cfa_from(frame, address) };
	bool is_signal;

	for (size_t i = 0; i < UNWIND_SAVED_COUNT; i++) {
		Dwarf_Op room[3], *ops;
		size_t count;

		if (dwarf_frame_register(frame, registers[i], room, &ops, &count))
			abort();
		rule.saved[i] = place_from(ops, count);
	}
	/* libdw's defaults differ from the ABI's for rbx, and spell out that for rsp. */
	if (rule.saved[0].kind == UNWIND_UNDEFINED)
		rule.saved[0].kind = UNWIND_SAME;
	if (rule.saved[UNWIND_SAVED_SP].kind == UNWIND_CFA && !rule.saved[UNWIND_SAVED_SP].value)
		rule.saved[UNWIND_SAVED_SP].kind = UNWIND_SAME;
	dwarf_frame_info(frame, NULL, NULL, &is_signal);
	if (rule.saved[UNWIND_SAVED_IP].kind == UNWIND_UNDEFINED)
		rule.kind = UNWIND_OUTERMOST;
	else if (is_signal)
		rule.kind = UNWIND_SIGNAL;
	return rule;
}

static bool is_same_place(const struct unwind_table *table, struct unwind_place ours,
			  struct unwind_place theirs)
{
	if (ours.size)
		ours = (struct unwind_place){ ours.kind, .value = table->expressions[ours.value] };
	return !memcmp(&ours, &theirs, sizeof(ours));
}

/* CFI may be late to say that rbp is saved, and late to say that it is restored. */
static bool finds_same_bp(const struct unwind_rule *ours, const struct unwind_rule *theirs)
{
	const struct unwind_place *our = &ours->saved[UNWIND_SAVED_BP],
				  *their = &theirs->saved[UNWIND_SAVED_BP];

	return their->kind == UNWIND_SAME || our->value == their->value ||
	       (our->kind == UNWIND_SAME && -their->value > ours->cfa.value);
}

static bool is_like(const struct unwind_table *table, const struct unwind_rule *ours,
		    const struct unwind_rule *theirs, enum likeness likeness)
{
	/* Code may have the CFA in two registers at once, and then rbp's slot shows the frame. */
	if (likeness == SAME_CALLER && ours->kind == UNWIND_PLACES &&
	    theirs->kind == UNWIND_PLACES &&
	    (ours->cfa.base != theirs->cfa.base || theirs->cfa.size ||
	     theirs->cfa.kind != UNWIND_REGISTER))
		return finds_same_bp(ours, theirs);
	if (ours->kind != UNWIND_PLACES)
		return ours->kind == theirs->kind || likeness != SAME_RULES;
	for (size_t i = 0; i < UNWIND_SAVED_COUNT && likeness == SAME_RULES; i++)
		if (!is_same_place(table, ours->saved[i], theirs->saved[i]))
			return false;
	return theirs->kind == UNWIND_PLACES && is_same_place(table, ours->cfa, theirs->cfa) &&
	       (likeness != SAME_CALLER || finds_same_bp(ours, theirs));
}

struct comparison {
	const struct compiled *compiled;
	enum likeness likeness;
	Dwarf_CFI *sources[2];
	struct agreement agreement;
};

/* Some assembly keeps the rule of its first instruction while it moves rsp. */
static bool is_untrue(const struct compiled *compiled, const struct unwind_rule *rule,
		      uint64_t start, uint64_t end)
{
	struct cursor code = object_bytes_at(&compiled->object, start);

	if (code_starts_with(code, "\x48\x89\xdc")) /* mov %rbx,%rsp, where a fiber ends */
		return true;
	for (uint64_t address = start;
	     rule->cfa.base == SAMPDRV_REGISTER_SP && address < start + 16;) {
		struct instruction instruction =
			instruction_decode(cursor_from(code, address - start));

		address += instruction.size;
		if (instruction.kind == INSTRUCTION_PUSH && rule->cfa.value == 8 && address < end)
			return true;
		if (instruction_ends_flow(&instruction))
			break;
	}
	return false;
}

/* Compares as far as libdw's rule goes, and returns the end of that. */
static uint64_t compare_at(struct comparison *comparison, uint64_t address)
{
	const struct compiled *compiled = comparison->compiled;
	AUTO_FREE Dwarf_Frame *frame = NULL;
	struct unwind_rule theirs;
	Dwarf_Addr start, end;

	if (dwarf_cfi_addrframe(comparison->sources[0], address, &frame) &&
	    dwarf_cfi_addrframe(comparison->sources[1], address, &frame))
		return address + 1;
	dwarf_frame_info(frame, &start, &end, NULL);
	theirs = rule_from(frame, address);
	if (start == address && is_untrue(compiled, &theirs, start, end))
		return end;
	for (; address < end; address++) {
		const struct unwind_rule *ours = rule_at(compiled, address);

		theirs.cfa = cfa_from(frame, address);
		/* Even a file that can be run may describe its entry point as any other function. */
		if (!is_like(&compiled->table, ours, &theirs, comparison->likeness) &&
		    (ours->kind != UNWIND_OUTERMOST ||
		     address - compiled->object.header.e_entry > 64))
			ck_abort_msg("at %#lx, '%s' differs from libdw's r%d%+d", address,
				     driver_rule_at(compiled, address), theirs.cfa.base,
				     theirs.cfa.value);
		comparison->agreement.compared++;
		comparison->agreement.ruled += ours->kind != UNWIND_NONE;
		comparison->agreement.framed += ours->cfa.base == SAMPDRV_REGISTER_BP;
	}
	return end;
}

struct agreement assert_agrees(const struct compiled *compiled, const struct object *reference,
			       enum likeness likeness)
{
	Dwarf *dwarf = dwarf_begin_elf(reference->elf, DWARF_C_READ, NULL);
	struct comparison comparison = {
		compiled, likeness, { dwarf_getcfi_elf(reference->elf), dwarf_getcfi(dwarf) }
	};

	vector_for_each(load, &reference->loads)
		for (uint64_t address = load->p_vaddr;
		     load->p_flags & PF_X && address < load->p_vaddr + load->p_filesz;)
			address = compare_at(&comparison, address);
	dwarf_cfi_end(comparison.sources[0]);
	dwarf_end(dwarf);
	ck_assert_uint_gt(comparison.agreement.compared, 0);
	return comparison.agreement;
}
