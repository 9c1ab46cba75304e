// SPDX-License-Identifier: GPL-2.0-only
/* ELF files: their unwind data and the walks by it, their names and lines; and the kernel's symbols. */
#include <Zydis/Zydis.h>
#include <zstd.h>

#include "symbol/calls.h"
#include "symbol/disassemble.h"
#include "symbol/kernel.h"
#include "symbol/lines.h"
#include "tests/fuzz/sections.h"
#include "tests/walk/walkers.h"
#include "unwind/compile.h"
#include "unwind/expression.h"
#include "unwind/instruction.h"

#define CODE UINT64_C(0x400000)
#define STACK UINT64_C(0x7f0000000000)
#define STACK_WORDS 96
#define MOST_WALKS 24
#define MOST_OFFSETS 48
#define OFFSET_STEP 7

static const char *const specimens[] = { "gcc",	     "clang",	 "stripped", "zlib", "zstd",
					 "old-zlib", "embedded", "32-bit",   "go-2", "go-16",
					 "go-20",    "by-hand",	 "no-tables" };
static uint64_t stack_words[STACK_WORDS];

static size_t read_stack(void *buffer, uint64_t address, size_t size)
{
	uint64_t offset = address - STACK;

	if (offset >= sizeof(stack_words))
		return 0;
	size = MIN(size, sizeof(stack_words) - offset);
	memcpy(buffer, (const char *)stack_words + offset, size);
	return size;
}

/* Most words are return addresses, and the rest lead up the stack. */
static void fill_stack(const struct unwind_table *table)
{
	for (size_t i = 0; i < STACK_WORDS; i++)
		stack_words[i] = i % 3 == 2 ?
					 STACK + sizeof(uint64_t) * (i + 3) :
					 CODE + table->rows[i % table->header.row_count].offset + 1;
}

static void check_stack(const struct stack *stack)
{
	REQUIRE(stack->frames.depth && stack->frames.depth <= SAMPDRV_MAX_USER_DEPTH);
	REQUIRE(stack->end != SAMPDRV_STACK_COPIED);
}

/* Both walkers, from each of the first rows of a sound table. */
static void walk(const struct buffer *bytes)
{
	static struct sampdrv_walker walker;
	static struct stack stack;
	static uint64_t salt;
	CLEANUP(module_deinit) struct module module;
	struct subject subject = { .code = { subject_find, subject_look_ahead },
				   .salt = random_below(&salt, UINT64_MAX),
				   .read = read_stack,
				   .copy_end = STACK + sizeof(stack_words) };

	module_init(&module, bytes);
	fill_stack(&module.table);
	vector_push(&subject.ranges, (struct range){ CODE, CODE + UINT32_MAX, 0, &module });
	for (size_t i = 0; i < SAMPDRV_REGISTER_COUNT; i++)
		subject.registers[i] = STACK + 256 + sizeof(uint64_t) * (i % SAMPDRV_REGISTER_SP);
	for (size_t i = 0; i < MIN(module.table.header.row_count, MOST_WALKS); i++) {
		subject.registers[SAMPDRV_REGISTER_IP] = CODE + module.table.rows[i].offset;
		walk_in_copy(&subject, 0, &stack);
		check_stack(&stack);
		walk_in_driver(&subject, &walker, &stack);
		check_stack(&stack);
	}
	vector_deinit(&subject.ranges);
}

static bool compile(struct cursor file, struct buffer *table)
{
	CLEANUP(object_deinit) struct object object;

	if (!object_init_memory(&object, xmemdup(file.position, file.left), file.left))
		return false;
	unwind_compile(&object, table);
	return true;
}

/* Any file gets a sound table. */
static bool take_file_to_unwind(struct cursor in)
{
	CLEANUP(buffer_deinit) struct buffer bytes = {};
	struct unwind_table table;

	if (!compile(in, &bytes))
		return false;
	REQUIRE(unwind_table_init(&table, bytes.items, bytes.count));
	walk(&bytes);
	return table.header.row_count > 2;
}

static bool take_table(struct cursor in)
{
	CLEANUP(buffer_deinit) struct buffer bytes = { xmemdup(in.position, in.left), in.left };
	struct unwind_table table;

	if (!unwind_table_init(&table, bytes.items, bytes.count))
		return false;
	walk(&bytes);
	return true;
}

/* Rising offsets in the code. */
static size_t choose_offsets(struct cursor file, uint64_t offsets[static MOST_OFFSETS])
{
	CLEANUP(object_deinit) struct object object;
	GElf_Shdr text = {};
	size_t count = 0;

	if (!object_init_memory(&object, xmemdup(file.position, file.left), file.left))
		return 0;
	if (!object_find_section(&object, ".plt", &text) &&
	    !object_find_section(&object, ".text", &text))
		text.sh_offset = object.header.e_entry;
	for (; count < MOST_OFFSETS; count++)
		offsets[count] = MIN(text.sh_offset, file.left) + count * OFFSET_STEP;
	return count;
}

/* The parser's reply always makes sense to its reader. */
static bool take_file_to_name(struct cursor in)
{
	AUTO_CLOSE int fd = fuzz_memory_file(in);
	uint64_t offsets[MOST_OFFSETS];
	struct symbol_request request = { (int[]){ fd, fd }, 1 + in.left % 2, offsets,
					  choose_offsets(in, offsets), true };
	CLEANUP(symbol_listing_deinit) struct symbol_listing listing;
	CLEANUP(symbol_answer_deinit) struct symbol_answer answer;

	symbol_resolve(&request, &answer);
	REQUIRE(!answer.note || !strstr(answer.note, "made no sense"));
	REQUIRE(!answer.locations.count || answer.locations.count == request.count);
	REQUIRE(!strchr(answer.identity.link, '/'));
	request.count = MIN(request.count, 8);
	symbol_disassemble(&request, &listing);
	REQUIRE(!listing.problem || !strstr(listing.problem, "made no sense"));
	return answer.sources.count && listing.instructions.count;
}

/* As the split DWARF of a sound program. Returns whether all of its units were there. */
static bool name_with_split(const char *specimen, int split)
{
	CLEANUP(buffer_deinit) struct buffer program = {};
	CLEANUP(symbol_answer_deinit) struct symbol_answer answer;
	CLEANUP(symbol_calls_deinit) struct symbol_calls calls;
	AUTO_CLOSE int fd = -1;
	uint64_t offsets[MOST_OFFSETS];
	int files[] = { -1, split };
	struct symbol_request request = { files, ARRAY_SIZE(files), offsets, .sources = true };

	fuzz_read_specimen(specimen, &program);
	fd = fuzz_memory_file(fuzz_over(&program));
	files[0] = fd;
	request.count = choose_offsets(fuzz_over(&program), offsets);
	symbol_resolve(&request, &answer);
	symbol_calls_init(&calls, &request);
	REQUIRE(answer.locations.count == request.count);
	return !answer.note;
}

static bool take_split_dwarf(struct cursor in)
{
	AUTO_CLOSE int fd = fuzz_memory_file(in);

	return name_with_split("split-4", fd) || name_with_split("split-5", fd);
}

static bool take_joined(struct cursor in, bool (*take)(struct cursor))
{
	CLEANUP(buffer_deinit) struct buffer file = {};

	sections_join(in, &file);
	return take(fuzz_over(&file));
}

static bool take_sections_to_unwind(struct cursor in)
{
	return take_joined(in, take_file_to_unwind);
}

static bool take_sections_to_name(struct cursor in)
{
	return take_joined(in, take_file_to_name);
}

/* The first Xeon Phi had an encoding of its own. */
static bool zydis_decodes(struct cursor code, ZydisDecodedInstruction *instruction)
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code.position, code.left,
							  instruction)) &&
	       strncmp(ZydisISAExtGetString(instruction->meta.isa_ext), "KNC", 3) != 0;
}

/* Where both know an instruction, its size is the one that Zydis finds. */
static bool take_instructions(struct cursor in)
{
	size_t compared = 0;

	while (in.left) {
		struct instruction ours = instruction_decode(in);
		ZydisDecodedInstruction theirs;

		REQUIRE(ours.size && ours.size <= in.left);
		if (ours.kind != INSTRUCTION_INVALID && zydis_decodes(in, &theirs)) {
			REQUIRE(ours.size == theirs.length);
			compared++;
		}
		cursor_bytes(&in, ours.size);
	}
	return compared;
}

static bool take_expression(struct cursor in)
{
	struct {
		struct sampdrv_stack_copy copy;
		uint64_t words[4];
	} stack = { { .start = STACK, .size = sizeof(stack.words) }, { STACK, INT64_MIN, -1 } };
	struct unwind_state state = { &stack.copy, { [SAMPDRV_REGISTER_SP] = STACK }, UINT16_MAX };
	uint64_t value;

	return unwind_evaluate(&state, in, in.left % 2 ? stack.words : NULL, &value) == UNWIND_OK;
}

static void count_line(void *count, const struct symbol_line *line)
{
	REQUIRE(line->start < line->end);
	++*(size_t *)count;
}

static bool take_lines(struct cursor in)
{
	size_t count = 0;

	symbol_lines_visit(in, count_line, &count);
	return count;
}

static void add_snapshot(struct symbol_kernel *kernel, struct cursor text)
{
	size_t room = ZSTD_compressBound(text.left);
	AUTO_FREE void *packed = xcalloc(room, 1);
	AUTO_CLOSE int fd = fuzz_memory_file(
		cursor_over(packed, ZSTD_compress(packed, room, text.position, text.left, 1)));

	symbol_kernel_add(kernel, fd);
}

/* Two snapshots. A name applies only inside its symbol. */
static bool take_kernel_symbols(struct cursor in)
{
	CLEANUP(symbol_kernel_deinit) struct symbol_kernel kernel = {};
	size_t named = 0;

	add_snapshot(&kernel, fuzz_part(&in));
	add_snapshot(&kernel, in);
	vector_for_each(snapshot, &kernel.snapshots) {
		vector_for_each(symbol, &snapshot->symbols) {
			const struct symbol *found = symbol_kernel_find(&kernel, symbol->end - 1);

			if (!found)
				continue;
			REQUIRE(found->start < symbol->end && symbol->end <= found->end);
			free(symbol_kernel_module_name(found));
			named++;
		}
	}
	return named;
}

static void for_each_specimen(void (*use)(struct buffer *file))
{
	for (size_t i = 0; i < ARRAY_SIZE(specimens); i++) {
		CLEANUP(buffer_deinit) struct buffer file = {};

		fuzz_read_specimen(specimens[i], &file);
		use(&file);
	}
}

static void sow_section_names(void)
{
	fuzz_words(
		".eh_frame .debug_frame .zdebug_frame .gopclntab .noptrdata .plt .plt.got .plt.sec "
		".iplt .gnu_debugdata .gnu_debuglink .gnu_debugaltlink .debug_line .debug_info "
		"zR zPLR zRS runtime.goexit runtime.mcall runtime.clone runtime.sigtramp _start",
		" ");
}

/* As it is, and without section headers. */
static void sow_file(struct buffer *file)
{
	Elf64_Ehdr *header = (Elf64_Ehdr *)file->items;

	fuzz_seed(fuzz_over(file));
	if (header->e_ident[EI_CLASS] != ELFCLASS64)
		return;
	header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	fuzz_seed(fuzz_over(file));
}

static void sow_files(void)
{
	for_each_specimen(sow_file);
	sow_section_names();
}

static void sow_split(struct buffer *file)
{
	CLEANUP(buffer_deinit) struct buffer parts = {};

	sections_split(file, &parts);
	fuzz_seed(fuzz_over(&parts));
}

static void sow_sections(void)
{
	for_each_specimen(sow_split);
	sow_section_names();
}

static void sow_split_dwarf(void)
{
	static const char *const names[] = { "split-4.dwo", "split-4.dwp", "split-5.dwo",
					     "split-5.dwp" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		CLEANUP(buffer_deinit) struct buffer file = {};

		fuzz_read_specimen(names[i], &file);
		fuzz_seed(fuzz_over(&file));
	}
}

static void sow_table(struct buffer *file)
{
	CLEANUP(buffer_deinit) struct buffer table = {};

	REQUIRE(compile(fuzz_over(file), &table));
	fuzz_seed(fuzz_over(&table));
}

static void sow_tables(void)
{
	for_each_specimen(sow_table);
}

static void sow_section(const char *specimen, const char *name)
{
	CLEANUP(object_deinit) struct object object;
	struct buffer file = {};
	GElf_Shdr header;

	fuzz_read_specimen(specimen, &file);
	REQUIRE(object_init_memory(&object, file.items, file.count));
	REQUIRE(object_has_section(&object, name));
	fuzz_seed(object_section(&object, name, &header));
}

static void sow_instructions(void)
{
	sow_section("gcc", ".text");
	sow_section("by-hand", ".text");
	fuzz_words("\xc4 \xc5 \x62 \x8f \x0f\x38 \x0f\x3a \x66 \x67 \xf3 \x48", " ");
}

static void sow_expressions(void)
{
	FUZZ_SEED("\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22"); /* a PLT's */
	FUZZ_SEED("\x77\x08\x06\x77\x10\x06\x1b");
	FUZZ_SEED("\x31\x32\x33\x17\x16\x12\x28\x01\x00\x96\x15\x01\x1d\x94\x01");
}

static void sow_lines(void)
{
	sow_section("gcc", ".debug_line");
	sow_section("clang", ".debug_line");
}

static void sow_kernel_symbols(void)
{
	FUZZ_SEED("ffffffff81000000 T _stext\nffffffff81000000 t alias\nffffffff81000040 W weak\n"
		  "ffffffff81000080 T _etext\nffffffffa0000000 t read\t[ext4]\n"
		  "ffffffffa0002000 t bpf_prog_1\t[bpf]\nffffffffa0002100 a end\t[bpf]\n" FUZZ_BREAK
		  "ffffffff81000000 T _stext\nffffffffa0000000 t other\t[__builtin__ftrace]\n");
	fuzz_words("_einittext _text_start _text_end ffffffffffffffff", " ");
}

void fuzz_prepare(void)
{
	elf_version(EV_CURRENT);
}

const struct fuzz_parser fuzz_parsers[] = {
	{ 'U', "unwinding files", take_file_to_unwind, sow_files },
	{ 'u', "unwinding sections", take_sections_to_unwind, sow_sections },
	{ 'N', "naming files", take_file_to_name, sow_files },
	{ 'n', "naming sections", take_sections_to_name, sow_sections },
	{ 'd', "split DWARF", take_split_dwarf, sow_split_dwarf },
	{ 't', "tables", take_table, sow_tables },
	{ 'i', "instructions", take_instructions, sow_instructions },
	{ 'x', "expressions", take_expression, sow_expressions },
	{ 'l', "line programs", take_lines, sow_lines },
	{ 'k', "kernel symbols", take_kernel_symbols, sow_kernel_symbols },
	{},
};
