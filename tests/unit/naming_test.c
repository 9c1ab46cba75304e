// SPDX-License-Identifier: GPL-2.0-only
/* From frames in real ELF files, and in the kernel, to names. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "base/file.h"
#include "symbol/demangle.h"
#include "symbol/file.h"
#include "tests/unit/recording.h"

#define KERNEL_TEXT UINT64_C(0xffffffff81000000)
#define MODULE_TEXT UINT64_C(0xffffffffc0000000)

static const char burn[] = "#include <stdio.h>\n"
			   "int hot_a(int x) { return x * 3 + puts(\"a\"); }\n"
			   "static int hot_b(int x) { return x * 5; }\n"
			   "int main(int count, char **words) { return hot_a(hot_b(count)); }\n";

static struct recording recording;

static void start(void)
{
	struct result_run run = plain_run();

	recording_start(&recording, &run);
}

static void compile(const char *source, const char *flags, const char *output)
{
	put_file("source.c", source);
	shell_output("cc -O0 source.c %s -o %s", flags, output);
}

static void add_file(uint32_t id, const char *label, const char *path)
{
	recording_module(&recording, id, RESULT_MODULE_FILE, label);
	recording_content(&recording, id, path);
}

START_TEST(every_linker_and_layout_gives_the_same_names)
{
	static const char *const layouts[] = {
		"-fuse-ld=bfd -fPIE -pie",    "-fuse-ld=bfd -fno-pie -no-pie",
		"-fuse-ld=bfd -fPIC -shared", "-fuse-ld=bfd -Wl,-z,ibtplt",
		"-fuse-ld=lld -fPIE -pie",    "-fuse-ld=lld -fno-pie -no-pie",
		"-fuse-ld=lld -fPIC -shared",
	};

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		compile(burn, layouts[i], "burn");
		start();
		add_file(1, "/app/burn", "burn");
		recording_samples(&recording, 1, offset_of_function("burn", "hot_a") + 4, 75);
		recording_samples(&recording, 1, offset_of_function("burn", "hot_b"), 25);
		recording_samples(&recording, 1, offset_of_function("burn", "puts@plt") + 1, 2);
		recording_finish(&recording);
		ck_assert_str_eq(samples_by(NULL, NULL),
				 "hot_a|burn|75\nhot_b|burn|25\nputs@plt|burn|2\n");
	}
}

START_TEST(a_stripped_function_never_takes_its_neighbours_name)
{
	AUTO_FREE char *expected = NULL;
	uint64_t hot, address;

	enter_scratch();
	compile("static int hot(int);\n"
		"int cold(int x) { return hot(x); }\n"
		"static int hot(int x) { return x * x + 7; }\n",
		"-fPIC -shared -fuse-ld=lld", "full.so");
	shell_output("strip full.so -o lib.so");
	hot = offset_of_function("full.so", "hot");
	address = strtoull(shell_output("nm full.so | grep ' hot$'"), NULL, 16);
	expected = xasprintf("func@0x%" PRIx64 "|lib.so|9\ncold|lib.so|1\n", address);
	ck_assert_uint_ne(hot, address);
	start();
	add_file(1, "/lib/lib.so", "lib.so");
	recording_samples(&recording, 1, hot - 1, 1);
	recording_samples(&recording, 1, hot, 4);
	recording_samples(&recording, 1, hot + 8, 5);
	recording_finish(&recording);
	ck_assert_str_eq(samples_by(NULL, NULL), expected);
	ck_assert_str_eq(json_query("summary", "j['named_percent']"), "10.0");
	assert_contains(json_query("summary", "j['unnamed_modules'][0]['reason']"), "stripped");
}

START_TEST(a_file_without_section_headers_keeps_exports_stubs_and_unwind_entries)
{
	static const char *const layouts[] = { "-Wl,--hash-style=gnu", "-Wl,--hash-style=sysv",
					       "-fuse-ld=lld", "-Wl,-z,ibtplt" };

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		AUTO_FREE char *flags = xasprintf("-fPIC -shared %s", layouts[i]);
		AUTO_FREE char *expected = NULL;

		compile(burn, flags, "full");
		shell_output(
			"cp full lib; head -c 8 /dev/zero | dd of=lib bs=1 seek=40 conv=notrunc "
			"status=none; head -c 4 /dev/zero | dd of=lib bs=1 seek=60 "
			"conv=notrunc status=none");
		expected = xasprintf("hot_a|4\nmain|3\nfunc@0x%llx|2\nputs@plt|1\n",
				     strtoull(shell_output("nm full | grep hot_b"), NULL, 16));
		start();
		add_file(1, "lib", "lib");
		recording_samples(&recording, 1, offset_of_function("full", "hot_a") + 4, 4);
		recording_samples(&recording, 1, offset_of_function("full", "main") + 4, 3);
		recording_samples(&recording, 1, offset_of_function("full", "hot_b") + 4, 2);
		recording_samples(&recording, 1, offset_of_function("full", "puts@plt") + 1, 1);
		recording_finish(&recording);
		ck_assert_str_eq(samples_by("function", NULL), expected);
	}
}

START_TEST(minidebuginfo_names_a_stripped_file)
{
	enter_scratch();
	compile(burn, "", "full");
	shell_output(
		"objcopy --only-keep-debug full mini && xz mini && head -c 200 mini.xz >cut.xz &&"
		"objcopy -S --add-section .gnu_debugdata=mini.xz full sound &&"
		"objcopy -S --add-section .gnu_debugdata=cut.xz full cut");
	record_file("sound", NULL, offset_of_function("full", "hot_b"), 1);
	ck_assert_str_eq(samples_by("function", NULL), "hot_b|1\n");
	record_file("cut", NULL, offset_of_function("full", "hot_b"), 1);
	assert_contains(samples_by("function", NULL), "func@0x");
}

START_TEST(the_vdso_is_named_from_its_image)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	AUTO_CLOSE int fd = -1;

	enter_scratch();
	fd = open("vdso", O_WRONLY | O_CREAT, 0600);
	ck_assert_int_eq(
		file_write_all(fd, image, image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr)), 0);
	start();
	recording_module(&recording, 1, RESULT_MODULE_VDSO, "");
	recording_content(&recording, 1, "vdso");
	recording_samples(
		&recording, 1,
		strtoull(shell_output("nm -D vdso | grep __vdso_clock_gettime@"), NULL, 16), 1);
	recording_finish(&recording);
	ck_assert_str_eq(samples_by(NULL, NULL), "__vdso_clock_gettime|[vdso]|1\n");
}

START_TEST(overloads_stay_apart)
{
	enter_scratch();
	put_file("a.cc", "int work(int x) { return x; }\nint work(double x) { return x; }\n");
	shell_output("c++ -shared -fPIC a.cc -o a.so");
	start();
	add_file(1, "a.so", "a.so");
	recording_samples(&recording, 1, offset_of_function("a.so", "_Z4worki"), 2);
	recording_samples(&recording, 1, offset_of_function("a.so", "_Z4workd"), 1);
	recording_finish(&recording);
	ck_assert_str_eq(samples_by("function", NULL), "work(int)|2\nwork(double)|1\n");
}

/* The first symbol is that long itself, and the second only when it is demangled. */
START_TEST(a_name_of_ten_kilobytes_is_whole_and_agrees_with_cxxfilt)
{
	static const struct {
		const char *piece;
		int count;
	} parameters[] = { { "19a_rather_long_class", 500 }, { "S_", 250 } };

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++) {
		char symbol[16384] = "_Z1f40a_class_whose_name_has_forty_characters_";
		AUTO_FREE char *source = NULL;
		AUTO_FREE char *expected = NULL;
		char *end = symbol + strlen(symbol);

		for (int j = 0; j < parameters[i].count; j++)
			end = stpcpy(end, parameters[i].piece);
		source = xasprintf("void f(void) asm(\"%s\"); void f(void) {}", symbol);
		compile(source, "-shared", "a.so");
		expected = xstrdup(shell_output("c++filt %s | sed 's/$/|1/'", symbol));
		ck_assert_uint_gt(strlen(expected), 10000);
		record_file("a.so", NULL, offset_of_function("a.so", symbol), 1);
		ck_assert(!strcmp(samples_by("function", NULL), expected));
	}
}

START_TEST(a_file_that_kills_its_parser_costs_only_its_own_names)
{
	struct rlimit limit;

	enter_scratch();
	compile(burn, "", "burn");
	shell_output("head -c 64M /dev/zero | xz -0 >bomb.xz &&"
		     "objcopy -S --add-section .gnu_debugdata=bomb.xz burn bomb");
	start();
	add_file(1, "burn", "burn");
	add_file(2, "bomb", "bomb");
	recording_samples(&recording, 1, offset_of_function("burn", "hot_a"), 2);
	recording_samples(&recording, 2, 0x10, 1);
	recording_finish(&recording);
	limit.rlim_cur = limit.rlim_max =
		(strtoull(shell_output("awk '/^VmData/ { print $2 }' /proc/%d/status", getpid()),
			  NULL, 10)
		 << 10) +
		(40 << 20);
	ck_assert_int_eq(setrlimit(RLIMIT_DATA, &limit), 0);
	ck_assert_str_eq(samples_by(NULL, NULL), "hot_a|burn|2\nfunc@0x10|bomb|1\n");
	assert_contains(shell_output("cat err"), "bomb: it has no names, since its parser crashed");
}

static struct symbol_file *load(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY);

	return symbol_file_create(fd, NULL, 0);
}

START_TEST(sizes_nesting_and_aliases_decide_the_name)
{
	static const char *const names[] = { "outer", "outer", "inner", "outer", "point",
					     "point", "plain", "plain", NULL };
	struct symbol_file *file;
	uint64_t base;

	enter_scratch();
	put_file("a.s",
		 ".macro fn name, size\n.type \\name, @function\n.size \\name, \\size\n"
		 "\\name:\n.endm\n"
		 ".text\n.globl plain, __plain\n.weak weak_and_long\n"
		 "fn outer, 4\nnop\nfn label, 0\nnop\nfn inner, 1\nnop\nnop\n"
		 "fn point, 0\nnop\nnop\n"
		 "fn local, 2\nfn __plain, 2\nfn weak_and_long, 2\nfn plain, 2\nnop\nnop\nnop\n");
	shell_output("cc -shared -nostdlib a.s -o a.so");
	base = offset_of_function("a.so", "outer");
	file = load("a.so");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		ck_assert_pstr_eq(symbol_file_find(file, base + i).name, names[i]);
	ck_assert_ptr_null(symbol_file_find(file, UINT64_MAX).name);
	symbol_file_destroy(file);
}

START_TEST(demangling_agrees_with_cxxfilt)
{
	static const char *const symbols[] = {
		"_ZN3app4workEi",
		"_ZN3app4workEd",
		"_ZNSs6appendEPKc",
		"_Z4workv.cold",
		"_Z4workv@plt",
		"_ZN4core3fmt9Formatter3pad17h0123456789abcdefE",
		"_RNvCs15kBYyAo9fc_7mycrate7example",
		"main",
		"_Z",
		"i",
	};

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		AUTO_FREE char *name = symbol_demangle(symbols[i]);

		ck_assert_str_eq(name, shell_output("echo %s | c++filt | tr -d '\\n'", symbols[i]));
	}
}

START_TEST(a_function_has_one_name_whatever_the_build)
{
	static const char *const names[][2] = {
		{ "_ZN4core3fmt9Formatter3pad17h0123456789abcdefE", "core::fmt::Formatter::pad" },
		{ "_ZN3app5parse17hfedcba9876543210E.llvm.8273", "app::parse" },
		{ "_RNvCs15kBYyAo9fc_7mycrate7example.llvm.12", "mycrate::example" },
		{ "_RINvCs15kBYyAo9fc_3app5parsemEB2_", "app::parse::<u32>" },
		{ "_RINvCs15kBYyAo9fc_3app5parseyEB2_", "app::parse::<u64>" },
		{ "_Z4worki.isra.0.cold", "work(int)" },
		{ "_ZL4worki.__uniq.1234.llvm.99", "work(int)" },
		{ "_ZNSs6appendEPKc", "std::basic_string<char, std::char_traits<char>, "
				      "std::allocator<char> >::append(char const*)" },
		{ "work.part.0.constprop.12.lto_priv.3", "work" },
		{ "work.localalias", "work" },
		{ "work.417", "work" },
		{ "work.cold@OLD", "work@OLD" },
		{ "work._omp_fn.1.cold", "work._omp_fn.1" },
		{ "work.avx2", "work.avx2" },
		{ "list.part", "list.part" },
		{ ".cold", ".cold" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO_FREE char *name = symbol_function_name(names[i][0]);

		ck_assert_str_eq(name, names[i][1]);
	}
}

START_TEST(the_copies_of_a_function_add_up_in_one_row)
{
	enter_scratch();
	compile("void a(void) asm(\"_ZN3app3sum17h0123456789abcdefE\"); void a(void) {}\n"
		"void b(void) asm(\"_ZN3app3sum17hfedcba9876543210E\"); void b(void) {}\n"
		"void c(void) asm(\"work.isra.0\"); void c(void) {} void work(void) {}\n",
		"-shared", "a.so");
	start();
	add_file(1, "a.so", "a.so");
	recording_samples(&recording, 1,
			  offset_of_function("a.so", "_ZN3app3sum17h0123456789abcdefE"), 8);
	recording_samples(&recording, 1,
			  offset_of_function("a.so", "_ZN3app3sum17hfedcba9876543210E"), 4);
	recording_samples(&recording, 1, offset_of_function("a.so", "work.isra.0"), 2);
	recording_samples(&recording, 1, offset_of_function("a.so", "work"), 1);
	recording_finish(&recording);
	ck_assert_str_eq(samples_by("function", NULL), "app::sum|12\nwork|3\n");
	ck_assert_str_eq(samples_by("function", "function=app::sum"), "app::sum|12\n");
}

START_TEST(a_go_function_called_cold_is_no_part_of_another)
{
	enter_scratch();
	put_file(
		"a.go",
		"package main\n//go:noinline\nfunc cold() { println() }\nfunc main() { cold() }\n");
	shell_output("go build -o app a.go");
	record_file("app", NULL,
		    strtoull(shell_output("nm app | grep ' main.cold$'"), NULL, 16) - 0x400000, 1);
	ck_assert_str_eq(samples_by("function,source-function", NULL), "main.cold|main.cold|1\n");
}

START_TEST(code_that_cannot_be_read_has_a_row_for_each_cluster_of_addresses)
{
	static const enum result_module_kind kinds[] = { RESULT_MODULE_ANONYMOUS,
							 RESULT_MODULE_FILE };

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		start();
		recording_module(&recording, 1, kinds[i], "");
		for (uint64_t at = 0x1ff0; at < 0x2080; at += 16)
			recording_samples(&recording, 1, at, 1);
		recording_samples(&recording, 1, 0x2400, 2);
		for (uint64_t at = 0x8000; at < 0x9100; at += 0x100)
			recording_samples(&recording, 1, at, 1);
		recording_finish(&recording);
		ck_assert_str_eq(samples_by("function", NULL),
				 "func@0x8000|16\nfunc@0x1ff0|9\nfunc@0x2400|2\nfunc@0x9000|1\n");
	}
}

START_TEST(a_symbol_that_expands_without_bound_stays_mangled)
{
	char symbol[1024] = "_Z1f1A1BIS_S_E";
	AUTO_FREE char *name = NULL;

	for (const char *last = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++)
		sprintf(symbol + strlen(symbol), "S0_IS%c_S%c_E", *last, *last);
	name = symbol_demangle(symbol);
	ck_assert_str_eq(name, symbol);
}

START_TEST(files_are_told_apart_by_content_and_not_by_path)
{
	enter_scratch();
	compile(burn, "-Dhot_a=first", "one");
	compile(burn, "-Dhot_a=other", "two");
	start();
	add_file(1, "/app/server", "one");
	add_file(2, "/app/server", "two");
	add_file(3, "/srv/server", "one");
	recording_samples(&recording, 1, offset_of_function("one", "first"), 4);
	recording_samples(&recording, 2, offset_of_function("two", "other"), 2);
	recording_samples(&recording, 3, offset_of_function("one", "first"), 1);
	recording_finish(&recording);
	ck_assert_str_eq(samples_by("function", "module=server"), "first|5\nother|2\n");
	ck_assert_str_eq(json_query("hotspots", "[r['module'][:7] for r in j['rows']], "
						"len({r['module'] for r in j['rows']})"),
			 "(['server#', 'server#'], 2)");
}

START_TEST(content_may_come_in_a_later_segment)
{
	enter_scratch();
	compile(burn, "", "burn");
	start();
	recording_module(&recording, 7, RESULT_MODULE_FILE, "burn");
	recording_samples(&recording, 7, offset_of_function("burn", "hot_a"), 3);
	result_writer_next_segment(&recording.writer);
	recording_thread(&recording, 200, 200, "later", "later");
	recording_module(&recording, 7, RESULT_MODULE_FILE, "burn");
	recording_samples(&recording, 7, offset_of_function("burn", "hot_b"), 2);
	recording_content(&recording, 7, "burn");
	recording_finish(&recording);
	ck_assert_str_eq(samples_by("process,function", NULL), "app|hot_a|3\nlater|hot_b|2\n");
}

START_TEST(code_without_a_usable_file_says_why)
{
	enter_scratch();
	put_file("script", "#!/bin/sh\n");
	start();
	recording_module(&recording, 1, RESULT_MODULE_FILE, "/gone");
	result_add_content(&recording.writer, &(struct result_content){ 1, "", "it vanished" });
	add_file(2, "/vmlinux", "script");
	recording_module(&recording, 3, RESULT_MODULE_ANONYMOUS, "");
	recording_module(&recording, 4, RESULT_MODULE_UNKNOWN, "");
	for (uint32_t id = 1; id <= 4; id++)
		recording_samples(&recording, id, 0x10, 5 - id);
	recording_finish(&recording);
	ck_assert_str_eq(samples_by("function", NULL),
			 "func@0x10|4\nfunc@0x10|3\nfunc@0x10|2\n[unknown]|1\n");
	ck_assert_str_eq(json_query("summary", "[m['module'][:8] for m in j['unnamed_modules']]"),
			 "['gone', 'vmlinux#', '[anonymo', '[unknown']");
	assert_contains(shell_output("cat out"), "it vanished");
	assert_contains(shell_output("cat out"), "not a valid ELF file");
}

START_TEST(a_damaged_elf_file_is_survived)
{
	CLEANUP(buffer_deinit) struct buffer sound = {};
	unsigned int seed = 1, named = 0;
	uint64_t offset;
	int fd;

	enter_scratch();
	compile(burn, "-fuse-ld=lld", "burn");
	offset = offset_of_function("burn", "hot_a");
	fd = open("burn", O_RDWR);
	ck_assert_int_eq(file_read_all(fd, 1 << 20, &sound), 0);
	for (int round = 0; round < 3000; round++) {
		AUTO_FREE uint8_t *bytes = xmemdup(sound.items, sound.count);
		struct symbol_file *file;

		for (int i = 0; i < 40; i++)
			bytes[rand_r(&seed) % sound.count] = rand_r(&seed);
		ck_assert_int_eq(pwrite(fd, bytes, sound.count, 0), sound.count);
		file = symbol_file_create(fd, NULL, 0);
		named += file && !strcmp(symbol_file_find(file, offset).name ?: "", "hot_a");
		symbol_file_destroy(file);
	}
	close(fd);
	ck_assert_uint_gt(named, 1000);
	ck_assert_uint_lt(named, 3000);
}

static const char kallsyms[] = "0000000000001000 A cpu_debug_store\n"
			       "ffffffff81000000 T _text\n"
			       "ffffffff81000000 T startup\n"
			       "ffffffff81000100 T __sched_text_start\n"
			       "ffffffff81000100 t schedule\n"
			       "ffffffff81003000 T _etext\n"
			       "ffffffff82000000 D jiffies\n"
			       "ffffffffc0000200 t ext4_last\t[ext4]\n"
			       "ffffffffc0000000 t ext4_read\t[ext4]\n"
			       "ffffffffc0008000 d ext4_data\t[ext4]\n"
			       "ffffffffc0010000 t bpf_prog_1\t[bpf]\n";

static void start_kernel(const char *symbols)
{
	enter_scratch();
	start();
	recording_module(&recording, 1, RESULT_MODULE_KERNEL, "");
	if (symbols)
		recording_kallsyms(&recording, 1, symbols);
}

START_TEST(kernel_symbols_end_at_the_next_or_with_their_page)
{
	static const uint64_t addresses[] = {
		KERNEL_TEXT + 0xff,    KERNEL_TEXT + 0x2fff, KERNEL_TEXT + 0x3000,
		MODULE_TEXT + 0x1ff,   MODULE_TEXT + 0xfff,  MODULE_TEXT + 0x1000,
		MODULE_TEXT + 0x10010,
	};

	start_kernel(kallsyms);
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
		recording_samples(&recording, 1, addresses[i], 7 - i);
	recording_finish(&recording);
	ck_assert_str_eq(samples_by(NULL, NULL), "startup|vmlinux|7\n"
						 "schedule|vmlinux|6\n"
						 "func@0x100003000|[kernel]|5\n"
						 "ext4_read|ext4.ko|4\n"
						 "ext4_last|ext4.ko|3\n"
						 "func@0x100005000|[kernel]|2\n"
						 "bpf_prog_1|[bpf]|1\n");
}

START_TEST(kernel_snapshots_add_names_unless_they_disagree)
{
	start_kernel(kallsyms);
	recording_samples(&recording, 1, MODULE_TEXT + 0x4000, 3);
	recording_samples(&recording, 1, MODULE_TEXT + 0x10000, 2);
	recording_samples(&recording, 1, MODULE_TEXT, 1);
	recording_kallsyms(&recording, 1,
			   "ffffffffc0000000 t ext4_read\t[ext4]\n"
			   "ffffffffc0004000 t loaded_late\t[loop]\n"
			   "ffffffffc0010000 t bpf_prog_2\t[bpf]\n");
	recording_finish(&recording);
	ck_assert_str_eq(samples_by(NULL, NULL), "loaded_late|loop.ko|3\n"
						 "func@0x100002000|[kernel]|2\n"
						 "ext4_read|ext4.ko|1\n");
}

START_TEST(a_kernel_without_symbols_is_one_bucket_with_a_warning)
{
	for (int hidden = 0; hidden < 2; hidden++) {
		start_kernel(hidden ? "0000000000000000 T _text\n0000000000000000 t idle\n" : NULL);
		recording_samples(&recording, 1, KERNEL_TEXT, 1);
		recording_samples(&recording, 1, KERNEL_TEXT + 0x500, 1);
		recording_finish(&recording);
		ck_assert_str_eq(samples_by(NULL, NULL), "[kernel]|[kernel]|2\n");
		assert_contains(shell_output("cat err"), (hidden ? "kptr_restrict" : "not stored"));
	}
}

START_TEST(kernel_symbols_are_demangled_in_a_sandbox_and_only_so_many)
{
	unsigned int allowance = 1;
	struct rlimit limit;

	start_kernel("ffffffff81000000 T _ZN6kernel4poll17h0123456789abcdefE\n");
	recording_samples(&recording, 1, KERNEL_TEXT, 1);
	recording_finish(&recording);
	assert_contains(samples_by("function", NULL), "kernel::poll");
	ck_assert_str_eq(symbol_function_name_sandboxed("_Z1fv", &allowance), "f()");
	ck_assert_str_eq(symbol_function_name_sandboxed("_Z1fv", &allowance), "_Z1fv");

	/* A sandbox that fails, here for want of a pipe, is not tried again. */
	allowance = 5;
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max });
	ck_assert_str_eq(symbol_function_name_sandboxed("_Z1fv", &allowance), "_Z1fv");
	setrlimit(RLIMIT_NOFILE, &limit);
	ck_assert_uint_eq(allowance, 0);
}

UNIT_MAIN("naming", every_linker_and_layout_gives_the_same_names,
	  a_stripped_function_never_takes_its_neighbours_name,
	  a_file_without_section_headers_keeps_exports_stubs_and_unwind_entries,
	  minidebuginfo_names_a_stripped_file, the_vdso_is_named_from_its_image,
	  overloads_stay_apart, a_name_of_ten_kilobytes_is_whole_and_agrees_with_cxxfilt,
	  a_file_that_kills_its_parser_costs_only_its_own_names,
	  sizes_nesting_and_aliases_decide_the_name, demangling_agrees_with_cxxfilt,
	  a_symbol_that_expands_without_bound_stays_mangled,
	  a_function_has_one_name_whatever_the_build, the_copies_of_a_function_add_up_in_one_row,
	  a_go_function_called_cold_is_no_part_of_another,
	  code_that_cannot_be_read_has_a_row_for_each_cluster_of_addresses,
	  files_are_told_apart_by_content_and_not_by_path, content_may_come_in_a_later_segment,
	  code_without_a_usable_file_says_why, a_damaged_elf_file_is_survived,
	  kernel_symbols_end_at_the_next_or_with_their_page,
	  kernel_snapshots_add_names_unless_they_disagree,
	  kernel_symbols_are_demangled_in_a_sandbox_and_only_so_many,
	  a_kernel_without_symbols_is_one_bucket_with_a_warning)
