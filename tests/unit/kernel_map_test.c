// SPDX-License-Identifier: GPL-2.0-only
/* Kernel code keeps its names and offsets in a result, wherever it lay, and loses its addresses. */
#include "binary/kernel_map.h"

#include "tests/unit/recording.h"

#define SLID_TEXT UINT64_C(0xffffffffb7200000)
#define MODULES UINT64_C(0xffffffffc0123000)

static const char kallsyms[] = "0000000000001000 A cpu_debug_store\n"
			       "ffffffffb7200000 T startup\n"
			       "ffffffffb7200100 t schedule\n"
			       "ffffffffb7203000 T _etext\n"
			       "ffffffffc0123000 t first\t[ext4]\n"
			       "ffffffffc0123f00 t three_pages\t[ext4]\n"
			       "ffffffffc0125100 t last\t[ext4]\n"
			       "ffffffffc0128000 d data\t[ext4]\n"
			       "ffffffffc0130fc0 t bpf_prog_1\t[bpf]\n"
			       "ffffffffc0131040 a end\t[bpf]\n"
			       "ffffffffc0131800 t bpf_prog_2\t[bpf]\n";

/* Each address, with the frame that perf-script gives for it. */
static const struct {
	uint64_t address;
	const char *frame;
} known[] = {
	{ SLID_TEXT, " 0 startup ([kernel.kallsyms])" },
	{ SLID_TEXT + 0x2fff, " 2fff schedule ([kernel.kallsyms])" },
	{ MODULES + 0xeff, " eff first (ext4.ko)" },
	{ MODULES + 0xf00, " f00 three_pages (ext4.ko)" },
	{ MODULES + 0x1800, " 1800 three_pages (ext4.ko)" },
	{ MODULES + 0x20ff, " 20ff three_pages (ext4.ko)" },
	{ MODULES + 0x2fff, " 2fff last (ext4.ko)" },
	{ MODULES + 0x3000, "000 ([kernel])" },
	{ MODULES + 0xdfbf, "fbf ([kernel])" },
	{ MODULES + 0xe03f, " 7f bpf_prog_1 ([bpf])" },
	{ MODULES + 0xe040, "040 ([kernel])" },
	{ MODULES + 0xe801, " 1 bpf_prog_2 ([bpf])" },
};

static struct recording recording;
static struct kernel_map map;

static void begin_map(const char *symbols)
{
	AUTO_FCLOSE FILE *file = fmemopen((void *)symbols, strlen(symbols), "r");

	kernel_map_init(&map, file);
}

static char *list(const char *symbols)
{
	CLEANUP(kernel_listing_deinit) struct kernel_listing listing = { &map.layout };

	for (const char *line = symbols, *end; (end = strchr(line, '\n')); line = end + 1)
		kernel_listing_add(&listing, line, end + 1 - line);
	kernel_listing_finish(&listing);
	buffer_string(&listing.ready, "");
	return (char *)steal(listing.ready.items);
}

static void begin_result(const char *symbols)
{
	struct result_run run = plain_run();

	enter_scratch();
	recording_start(&recording, &run);
	recording_module(&recording, 1, RESULT_MODULE_KERNEL, "");
	recording_kallsyms(&recording, 1, symbols);
}

static const char *perf_script(void)
{
	recording_finish(&recording);
	return shown((struct show_options){ .export_format = "perf-script", .output = "out" }, NULL,
		     NULL);
}

static void assert_known_frames(const char *symbols, bool mapped)
{
	const char *script;

	begin_result(symbols);
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		recording_samples(
			&recording, 1,
			mapped ? kernel_map_offset(&map, known[i].address) : known[i].address, 1);
	script = perf_script();
	ck_assert_ptr_null(strstr(script, "ffffffff"));
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		assert_contains(script, known[i].frame);
		script = strstr(script, known[i].frame);
	}
}

START_TEST(frames_have_their_names_and_the_offsets_in_their_own_regions)
{
	AUTO_FREE char *listed = NULL;

	begin_map(kallsyms);
	listed = list(kallsyms);
	assert_contains(listed, "0 T startup\n100 t schedule\n3000 T _etext\n");
	ck_assert_ptr_null(strstr(listed, "ffffffff"));
	assert_known_frames(listed, true);
}

START_TEST(so_have_they_if_the_addresses_were_hidden_at_first)
{
	AUTO_FREE char *listed = NULL;

	begin_map("0000000000000000 T startup\n");
	listed = list(kallsyms);
	ck_assert_ptr_null(strstr(listed, "ffffffff"));
	assert_known_frames(listed, true);
}

START_TEST(and_in_a_result_that_holds_real_addresses)
{
	assert_known_frames(kallsyms, false);
}

START_TEST(an_alias_tells_neither_its_neighbour_nor_its_page_in_another_collection)
{
	uint64_t first, distance;

	begin_map(kallsyms);
	first = kernel_map_offset(&map, MODULES);
	distance = kernel_map_offset(&map, MODULES + 0x1000) - first;
	ck_assert_uint_ne(kernel_map_offset(&map, MODULES + 0x2000) - first, 2 * distance);
	ck_assert_uint_ne(kernel_map_offset(&map, MODULES + 0x1000UL * KERNEL_MAP_RECENT_PAGES),
			  first);
	ck_assert_uint_eq(kernel_map_offset(&map, MODULES), first);
	begin_map(kallsyms);
	ck_assert_uint_ne(kernel_map_offset(&map, MODULES), first);
}

START_TEST(a_kernel_address_in_no_known_module_is_not_shown)
{
	begin_result(kallsyms);
	recording_module(&recording, 2, RESULT_MODULE_UNKNOWN, "");
	recording_samples(&recording, 2, SLID_TEXT + 0x123, 1);
	assert_contains(perf_script(), " 100001123 [unknown] ");
}

UNIT_MAIN("kernel_map", frames_have_their_names_and_the_offsets_in_their_own_regions,
	  so_have_they_if_the_addresses_were_hidden_at_first,
	  and_in_a_result_that_holds_real_addresses,
	  an_alias_tells_neither_its_neighbour_nor_its_page_in_another_collection,
	  a_kernel_address_in_no_known_module_is_not_shown)
