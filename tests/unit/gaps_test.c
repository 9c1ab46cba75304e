// SPDX-License-Identifier: GPL-2.0-only
/* Unwind tables for code that has no CFI: C, assembly, stubs, musl and Go. */
#include "tests/unit/tables.h"
#include "unwind/instruction.h"

#define WITHOUT_CFI "objcopy -R .eh_frame -R .eh_frame_hdr"
#define MUSL_LIBRARY "/lib/ld-musl-x86_64.so.1"

/* Checks the rule of the first instruction of @function in the file "a" that matches @pattern. */
#define assert_rule(file, function, pattern, rule) \
	ck_assert_str_eq(driver_rule_at(file, address_in("a", function, pattern)), rule)

static const char c_program[] =
	"#include <stdio.h>\n"
	"#include <stdlib.h>\n"
	"volatile int v;\n"
	"void fatal(int n) { printf(\"%d\", n); exit(n); }\n"
	"int leaf(int n) { while (n--) v += n; return v; }\n"
	"int early(int n) { if (n < 3) return n; return leaf(n) + leaf(v) + n; }\n"
	"int guarded(void) { char a[80]; fgets(a, 80, stdin); return leaf(*a) + 1; }\n"
	"int cases(int n) { switch (n) { case 0: return leaf(1) + 1; case 1: return early(2) * 3;\n"
	"  case 2: puts(\"a\"); case 3: v++; break; case 4: fatal(4); case 5: return guarded() - 1; }\n"
	"  return leaf(n) ^ n; }\n"
	"int tail(int n) { v = leaf(n); return cases(n); }\n"
	"int main(int n, char **words) { if (n > 9) abort(); return tail(n) + !words; }\n";

/* The unwind data that was taken out of @path says what is right. */
static struct agreement trace(const char *path, const char *strip)
{
	COMPILED reference = compile_file(path);
	COMPILED file = {};

	shell_output(WITHOUT_CFI " %s %s traced 2>&1", strip, path);
	file = compile_file("traced");
	return assert_agrees(&file, &reference.object, SAME_CALLER);
}

static void build_c(const char *command, const char *flags)
{
	put_file("a.c", c_program);
	shell_output("%s %s -fno-inline -fstack-protector-strong a.c -o a", command, flags);
}

static size_t count_rows(const struct compiled *file, enum unwind_rule_kind kind)
{
	size_t count = 0;

	for (size_t i = 0; i < file->table.header.row_count; i++)
		count += file->table.rules[file->table.rows[i].rule].kind == kind;
	return count;
}

START_TEST(instructions_have_the_sizes_that_objdump_gives_them)
{
	COMPILED file = compile_file(SYSTEM_LIBRARIES "libc.so.6");
	char *rest = (char *)shell_output(
		"objdump -d -j .text --insn-width=15 " SYSTEM_LIBRARIES "libc.so.6 |"
		"awk -F'\\t' 'NF == 3 { print $1, split($2, bytes, \" \") }'");
	size_t count = 0;

	for (uint64_t address; (address = strtoull(rest, &rest, 16)); count++) {
		struct cursor code = object_bytes_at(&file.object, address);
		size_t size = strtoul(rest + 1, &rest, 10);

		/* objdump takes fwait as a prefix. */
		if (instruction_decode(code).size != size && *code.position != 0x9b)
			ck_abort_msg("the instruction at %#lx has %zu bytes", address, size);
	}
	ck_assert_uint_gt(count, 100000);
}

START_TEST(code_with_frame_pointers_is_covered_stripped_or_not)
{
	static const char *const commands[] = { "gcc -O0", "gcc -O2 -fcf-protection", "clang -O2" };

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(commands) * 2; i++) {
		struct agreement agreement;

		if (i % 2 == 0)
			build_c(commands[i / 2], "-fno-omit-frame-pointer");
		agreement = trace("a", i % 2 ? "-S" : "");
		ck_assert_msg(agreement.ruled > agreement.compared * 85 / 100 &&
				      agreement.framed > agreement.compared / 3,
			      "%s: %zu of %zu", commands[i / 2], agreement.ruled,
			      agreement.compared);
	}
}

START_TEST(so_is_code_without_them)
{
	static const char *const commands[] = { "gcc -O2", "gcc -Os", "clang -O2" };

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(commands) * 2; i++) {
		struct agreement agreement;

		if (i % 2 == 0)
			build_c(commands[i / 2], "");
		agreement = trace("a", i % 2 ? "-S" : "");
		ck_assert_msg(agreement.ruled > agreement.compared * 85 / 100 && !agreement.framed,
			      "%s: %zu of %zu", commands[i / 2], agreement.ruled,
			      agreement.compared);
	}
}

START_TEST(no_rule_that_is_traced_in_real_libraries_is_wrong)
{
	static const char *const paths[] = { SYSTEM_LIBRARIES "libzstd.so.1",
					     SYSTEM_LIBRARIES "libdw.so.1",
					     SYSTEM_LIBRARIES "libsqlite3.so.0" };

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct agreement agreement = trace(paths[i], "");

		ck_assert_uint_gt(agreement.ruled, agreement.compared * 9 / 10);
	}
}

START_TEST(huge_code_goes_by_frame_pointers_but_for_its_assembly)
{
	enter_scratch();
	put_file("a.s", "framed: .rept 9000; push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret\n"
			"  .fill 1000, 1, 0xcc; .endr\n"
			"assembly: push %rbx; .fill 20000, 1, 0xfc; call *%rdi; pop %rbx; ret\n");
	shell_output("cc -shared -nostdlib a.s -o a 2>&1");
	COMPILED file = compile_file("a");

	ck_assert_str_eq(driver_rule_at(&file,
					strtoull(shell_output("nm a | grep framed"), NULL, 16) + 5),
			 "frame pointer");
	assert_rule(&file, "assembly", "call", "sp+16");
}

START_TEST(assembly_gets_a_frame_only_where_it_makes_one)
{
	enter_scratch();
	put_file(
		"a.s",
		"framed: push %rbp; xor %eax, %eax; mov %rsp, %rbp; and $-32, %rsp\n"
		"  call *%rdi; leave; ret\n"
		"inherits: sub $8, %rsp; call *%rdi; add $8, %rsp; ret\n"
		"dies: push %rbp; mov %rsp, %rbp; call *%rdi; .p2align 4\n"
		"follows: push %rbx; call *%rdi; pop %rbx; jmp *%rax\n"
		"buffer: push %rbp; push %rbx; mov %rsp, %rbp; call *%rdi; pop %rbx; pop %rbp; ret\n"
		"reuses: push %rbp; mov %rsp, %rbp; mov %rsi, %rbp; call *%rdi; pop %rbp; ret\n");
	shell_output("cc -shared -nostdlib a.s -o a 2>&1");
	COMPILED file = compile_file("a");

	assert_rule(&file, "framed", "push", "sp+8");
	assert_rule(&file, "framed", "xor", "sp+16 saved");
	assert_rule(&file, "framed", "mov", "sp+16 saved");
	assert_rule(&file, "framed", "call", "bp+16 saved");
	assert_rule(&file, "framed", "ret", "sp+8");
	assert_rule(&file, "inherits", "call", "sp+16");
	assert_rule(&file, "dies", "call", "bp+16 saved");
	assert_rule(&file, "follows", "call", "sp+16");
	assert_rule(&file, "buffer", "call", "sp+24 saved");
	assert_rule(&file, "reuses", "call", "sp+16 saved");
}

START_TEST(stubs_and_start_files_are_covered)
{
	enter_scratch();
	build_c("clang -O2", "-fuse-ld=lld -Wl,-z,lazy");
	copy_without_sections("a", "bare");
	for (int i = 0; i < 2; i++) {
		COMPILED file = compile_file(i ? "bare" : "a");
		uint64_t head = strtoull(
			shell_output("objdump -h a | awk '$2 == \".plt\" { print $4 }'"), NULL, 16);

		ck_assert_str_eq(driver_rule_at(&file, head), "sp+16");
		ck_assert_str_eq(driver_rule_at(&file, head + 6), "sp+24");
		ck_assert_str_eq(driver_rule_at(&file, head + 32), "sp+8");
		ck_assert_str_eq(driver_rule_at(&file, head + 32 + 6), "sp+8");
		ck_assert_str_eq(driver_rule_at(&file, head + 32 + 11), "sp+16");
		assert_rule(&file, "_init", "test", "sp+16");
		assert_rule(&file, "_fini", "ret", "sp+8");
		assert_rule(&file, "frame_dummy", "jmp", "sp+8");
		assert_rule(&file, "__do_global_dtors_aux", "call", "bp+16 saved");
	}
}

START_TEST(a_static_programs_stubs_and_clone_are_covered)
{
	enter_scratch();
	build_c("gcc -O2", "-static");
	COMPILED file = compile_file("a");

	ck_assert_str_eq(
		driver_rule_at(&file,
			       strtoull(shell_output("objdump -dj .plt a | grep jmp | tail -1"),
					NULL, 16)),
		"sp+8");
	assert_rule(&file, "_start", "call", "outermost");
	put_file("a.c", "int clone(); int main(void) { return clone(); }\n");
	shell_output("cc -static a.c -o a");
	COMPILED cloning = compile_file("a");

	assert_rule(&cloning, "__clone", "syscall", "needs registers");
	assert_rule(&cloning, "__clone", "ret", "needs registers");
	assert_rule(&cloning, "__clone", "call +\\*", "outermost");
}

START_TEST(a_loaders_entry_point_is_outermost_and_a_librarys_is_not)
{
	COMPILED loader = compile_file(SYSTEM_LIBRARIES "ld-linux-x86-64.so.2");

	/* These are the calls of _dl_start and of _dl_init. */
	ck_assert_str_eq(driver_rule_at(&loader, loader.object.header.e_entry + 7), "outermost");
	ck_assert_str_eq(driver_rule_at(&loader, loader.object.header.e_entry + 56), "outermost");
	enter_scratch();
	build_c("gcc -O2", "-shared -fPIC -fno-asynchronous-unwind-tables -Wl,-e,early");
	COMPILED library = compile_file("a");

	ck_assert_uint_eq(count_rows(&library, UNWIND_OUTERMOST), 0);
}

START_TEST(musl_is_outermost_only_where_it_calls_main_and_starts_threads)
{
	COMPILED library = compile_file(MUSL_LIBRARY);

	ck_assert_uint_eq(count_rows(&library, UNWIND_OUTERMOST), 5);
	ck_assert_uint_eq(count_rows(&library, UNWIND_SIGNAL), 1);
	enter_scratch();
	put_file("a.c", "void exit(), pthread_exit(), qsort(), signal(), pthread_create();\n"
			"void quit(int (*f)(void)) { exit(f()); }\n"
			"void end(void *(*f)(void)) { pthread_exit(f()); }\n"
			"int main(void) { qsort(); signal(); pthread_create(); }\n");
	shell_output(
		"musl-gcc -w -O2 -static -fno-asynchronous-unwind-tables a.c -o a && strip a -o stripped");
	for (int i = 0; i < 2; i++) {
		static const char *const callers[] = { "libc_start_main_stage2", "start",
						       "start_c11" };
		COMPILED file = compile_file(i ? "stripped" : "a");

		for (size_t j = 0; j < ARRAY_SIZE(callers); j++) {
			uint64_t call = address_in("a", callers[j], "call +\\*");

			call += instruction_decode(object_bytes_at(&file.object, call)).size - 1;
			ck_assert_str_eq(driver_rule_at(&file, call), "outermost");
		}
		ck_assert_uint_eq(count_rows(&file, UNWIND_OUTERMOST), 5);
		assert_rule(&file, "_start", "call", "outermost");
		assert_contains(driver_rule_at(&file, address_in("a", "sift", "call +\\*")), "sp+");
		ck_assert_str_eq(driver_rule_at(&file, address_in("a", "__restore_rt", "mov") - 1),
				 "signal");
	}
}

static void check_go(const char *source)
{
	put_file("a.go", source);
	shell_output(
		"GOCACHE=$PWD/cache GOPATH=$PWD/path go build -o a a.go && strip a -o stripped");
	COMPILED reference = compile_file("a");
	COMPILED file = compile_file("stripped");
	struct agreement agreement = assert_agrees(&file, &reference.object, SAME_CFA);

	ck_assert_uint_gt(agreement.ruled, agreement.compared * 99 / 100);
	assert_rule(&file, "main.main", "cmp", "sp+8");
	assert_rule(&file, "main.main", "ret", "sp+8");
	ck_assert(!strstr(driver_rule_at(&file, address_in("a", "main.main", "mov +%rbp,")),
			  "saved"));
	assert_contains(driver_rule_at(&file, address_in("a", "main.main", "call")), "saved");
	assert_contains(driver_rule_at(&file, address_in("a", "runtime.sigtramp.abi0", "call")),
			"saved");
	assert_rule(&file, "runtime.goexit.abi0", "nop", "outermost");
	assert_rule(&file, "runtime.mstart.abi0", "call", "outermost");
	assert_rule(&file, "runtime.mcall", "call +\\*", "outermost");
	assert_rule(&file, "runtime.systemstack.abi0", "cmp", "sp+8");
	assert_rule(&file, "runtime.systemstack.abi0", "call +\\*", "saved context");
	assert_rule(&file, "runtime.morestack.abi0", "call.*newstack", "saved context");
	assert_rule(&file, "runtime.nanotime1.abi0", "call +\\*", "other stack");
	assert_rule(&file, "runtime.nanotime1.abi0", "ret", "sp+8");
	ck_assert_str_eq(driver_rule_at(&file,
					address_in("a", "runtime.sigreturn.abi0", "mov") - 1),
			 "signal");
}

START_TEST(stripped_go_has_exact_rules)
{
	enter_scratch();
	check_go("package main\nfunc main() { println(1) }\n");
}

START_TEST(so_has_go_that_is_linked_with_c)
{
	enter_scratch();
	check_go("package main\n// int twice(int n) { return 2 * n; }\nimport \"C\"\n"
		 "func main() { println(C.twice(1)) }\n");
}

UNIT_MAIN("gaps", instructions_have_the_sizes_that_objdump_gives_them,
	  code_with_frame_pointers_is_covered_stripped_or_not, so_is_code_without_them,
	  no_rule_that_is_traced_in_real_libraries_is_wrong,
	  huge_code_goes_by_frame_pointers_but_for_its_assembly,
	  assembly_gets_a_frame_only_where_it_makes_one, stubs_and_start_files_are_covered,
	  a_static_programs_stubs_and_clone_are_covered,
	  a_loaders_entry_point_is_outermost_and_a_librarys_is_not,
	  musl_is_outermost_only_where_it_calls_main_and_starts_threads,
	  stripped_go_has_exact_rules, so_has_go_that_is_linked_with_c)
