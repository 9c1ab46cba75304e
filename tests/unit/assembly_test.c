// SPDX-License-Identifier: GPL-2.0-only
/* The functions in code that has neither sizes nor unwind entries. */
#include <fcntl.h>

#include "symbol/file.h"
#include "tests/unit/recording.h"

/* `at` marks a place by an address in another section, which no symbol or jump gives away. */
#define MACROS                                                                                 \
	".macro fn name\n.type \\name, @function\n\\name:\n.endm\n"                            \
	".macro at\n.Lmark\\@:\n.pushsection .marks\n.long .Lmark\\@ - .Lfirst\n.popsection\n" \
	".endm\n.text\n.Lfirst:\n"

/*
 * For each mark, its function's name; or for one that has none, a number that counts those in order
 * of appearance.
 */
static const char *functions_at_marks(const char *flags, const char *code)
{
	static char text[512];
	AUTO_FREE char *source = xasprintf(MACROS "%s\n", code);
	CLEANUP(map_deinit) struct map numbers = {};
	AUTO_CLOSE int fd = -1;
	struct symbol_file *file;
	GElf_Shdr header;
	char *end = text;

	enter_scratch();
	put_file("a.s", source);
	shell_output("cc -shared -nostdlib -Wl,-Bsymbolic %s a.s -o a.so", flags);
	fd = open("a.so", O_RDONLY);
	file = symbol_file_create(fd, NULL, 0);
	object_find_section(&file->object, ".text", &header);
	for (struct cursor in = object_section(&file->object, ".marks", &(GElf_Shdr){}); in.left;) {
		struct symbol_place place = symbol_file_at(file, header.sh_addr + cursor_u32(&in));

		if (!place.name && !map_get(&numbers, place.address))
			map_put(&numbers, place.address, (void *)(numbers.count + 1));
		end += place.name ? sprintf(end, " %s", place.name) :
				    sprintf(end, " %zu", (size_t)map_get(&numbers, place.address));
	}
	symbol_file_destroy(file);
	return text + 1;
}

#define assert_functions(flags, code, expected) \
	ck_assert_str_eq(functions_at_marks(flags, code), expected)

START_TEST(a_symbol_without_size_or_type_names_all_that_it_leads_to)
{
	assert_functions("",
			 ".globl f\nf: at; jmp 2f; 1: at; dec %rdi; 2: jnz 1b; js 3f; at; ret\n"
			 ".p2align 4; 3: at; push %rbx; jmp 4f; .p2align 5; 4: at; pop %rbx; ret\n"
			 "g: at; nop; at; ret",
			 "f f f f f g g");
}

START_TEST(a_label_is_part_of_its_function)
{
	assert_functions("",
			 "f.top: f: at; inc %eax; again: at; dec %rdi; jnz again; jmp *%rax\n"
			 "f.case: at; ret; fn f.shared; at; ret\n"
			 "\"..@7.macro\": fn g; at; call helper; call abort@plt; helper: at; ret",
			 "f f f f g helper");
}

START_TEST(a_name_never_spills_onto_the_stripped_function_after_it)
{
	static const char *const endings[] = {
		"ret",
		"jmp hot",
		"jmp *%rsi",
		"push %rbx; pop %rbx; jmp hot; .p2align 4",
		"jz later; ret",
		"ud2",
		"call hot",
		"call hot; .p2align 4",
		"call abort@plt; int3",
		"jz 2f; ret; 2: call abort@plt",
	};

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		AUTO_FREE char *code = xasprintf(
			".globl cold\nfn cold; at; test %%edi, %%edi; %s\n"
			"hot: at; mov $9, %%ecx; 1: at; dec %%ecx; jnz 1b; at; ret; later: ret",
			endings[i]);

		assert_functions("-s", code, "cold 1 1 1");
	}
}

START_TEST(stripped_code_has_a_row_for_each_function)
{
	assert_functions(
		"-s",
		"at; jz 1f; at; ret; 1: at; ret; .p2align 4\n"
		"at; push %rbx; jmp *%rax; at; inc %eax; jmp 2f; at; dec %eax; 2: pop %rbx; at; ret\n"
		".zero 7; at; jz 3f; 4: ret; 3: call *%rax; at; jmp 4b",
		"1 1 1 2 2 2 2 3 3");
}

START_TEST(an_unwind_entry_bounds_a_symbol)
{
	assert_functions(
		"-s",
		".globl f, g\nf: .cfi_startproc; at; jmp *%rax; at; ret; .cfi_endproc; at; ret\n"
		"g: at; nop; .cfi_startproc; at; ret; .cfi_endproc",
		"f f 1 g 2");
}

START_TEST(the_edge_of_a_section_names_nothing)
{
	assert_functions("-s", ".globl __start_text\n__start_text: at; ret", "1");
}

UNIT_MAIN("assembly", a_symbol_without_size_or_type_names_all_that_it_leads_to,
	  a_label_is_part_of_its_function, a_name_never_spills_onto_the_stripped_function_after_it,
	  stripped_code_has_a_row_for_each_function, an_unwind_entry_bounds_a_symbol,
	  the_edge_of_a_section_names_nothing)
