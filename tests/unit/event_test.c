// SPDX-License-Identifier: GPL-2.0-only
#include "events/event.h"

#include <linux/perf_event.h>
#include <string.h>

#include "base/clock.h"
#include "events/encoding.h"
#include "tests/unit/unit.h"

#define BOTH_MODES (SAMPDRV_EVENT_USER | SAMPDRV_EVENT_KERNEL)

/* Each test is a process of its own. It works on `processor`, and its last parse is in `events`. */
static struct processor processor;
static struct events events;

static void use(enum vendor vendor, unsigned int family, unsigned int model, const char *table)
{
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	processor = (struct processor){
		.has_counters = true,
		.nominal_frequency = 2500000000,
		.vendor = vendor,
		.family = family,
		.model = model,
		.core_type_count = 1,
		.core_types = { { .perf_type = PERF_TYPE_RAW,
				  .table = table,
				  .fixed_counters = 7 } },
	};
}

static void use_skylake(void)
{
	use(VENDOR_INTEL, 6, 0x55, "skx");
}

static void use_zen4(void)
{
	use(VENDOR_AMD, 0x19, 0x11, "amd64_fam19h_zen4");
}

static void use_hybrid(void)
{
	use(VENDOR_INTEL, 6, 0x97, NULL);
	processor.core_type_count = 2;
	processor.core_types[0] =
		(struct core_type){ CORE_TYPE_PERFORMANCE, 4, "cpu_core", "spr", 0, 0xf };
	processor.core_types[1] =
		(struct core_type){ CORE_TYPE_EFFICIENT, 10, "cpu_atom", "tmt", 0, 0x7 };
}

static struct error *try_at(const char *text, uint64_t interval)
{
	events_deinit(&events);
	return events_parse_for(&processor, &events, text, interval);
}

static struct error *try(const char *text)
{
	return try_at(text, MILLISECOND);
}

static const struct event *parse(const char *text)
{
	assert_ok(try(text));
	return &events.items[0];
}

static const struct sampdrv_encoding *encoding_of(const char *text)
{
	return &parse(text)->config.encodings[0];
}

static void assert_counted(const char *text, uint64_t code, uint32_t fixed, uint32_t general)
{
	const struct sampdrv_encoding *encoding = encoding_of(text);

	ck_assert_msg(encoding_code(encoding) == code && encoding->fixed_counters == fixed &&
			      encoding->general_counters == general,
		      "%s is %#lx on fixed %#x and general %#x", text, encoding_code(encoding),
		      encoding->fixed_counters, encoding->general_counters);
}

static void assert_usage(const char *text, const char *cause, const char *remedy)
{
	struct error *error = try(text);

	ck_assert_msg(error && error->usage && error->remedy, "'%s' is not wrong usage", text);
	ck_assert_msg(strstr(error->remedy, remedy), "'%s' lacks '%s'", error->remedy, remedy);
	assert_error(error, cause);
}

START_TEST(generic_names_follow_the_vendor)
{
	use_skylake();
	assert_counted("cycles", 0x3c, 2, ~0U);
	assert_counted("instructions", 0xc0, 1, ~0U);
	assert_counted("ref-cycles", 0x300, 4, 0);
	assert_counted("branch-misses", 0xc5, 0, ~0U);
	assert_counted("cache-misses", 0x412e, 0, ~0U);
	ck_assert_uint_eq(encoding_of("cycles")->perf_type, PERF_TYPE_RAW);
	use_zen4();
	assert_counted("cpu-cycles", 0x76, 0, ~0U);
	assert_counted("branches", 0xc2, 0, ~0U);
	assert_counted("cache-references", 0xff60, 0, ~0U);
}

START_TEST(intel_spellings_need_no_table)
{
	use(VENDOR_INTEL, 19, 1, "none");
	assert_counted("CPU_CLK_UNHALTED.THREAD", 0x3c, 2, ~0U);
	assert_counted("cpu_clk_unhalted:ref_tsc", 0x300, 4, 0);
	assert_counted("INST_RETIRED.ANY", 0xc0, 1, ~0U);
	assert_counted("BR_MISP_RETIRED.ALL_BRANCHES", 0xc5, 0, ~0U);
	assert_counted("r20d1", 0x20d1, 0, 0xf);
	assert_usage("MEM_LOAD_RETIRED.L3_MISS", "unknown event", "no table");
}

START_TEST(model_names_come_from_libpfm4)
{
	use_skylake();
	assert_counted("MEM_LOAD_RETIRED.L3_MISS", 0x20d1, 0, 0xf);
	assert_counted("skx::mem_load_retired:l3_miss:u", 0x20d1, 0, 0xf);
	assert_counted("CYCLE_ACTIVITY.STALLS_TOTAL", 0x40004a3, 0, ~0U);
	assert_usage("spr::MEM_LOAD_RETIRED:L3_MISS", "unknown event", "-list-events");
	use_zen4();
	ck_assert_uint_eq(encoding_of("RETIRED_FUSED_INSTRUCTIONS")->select, 0x1d0);
}

START_TEST(raw_codes_are_taken_apart)
{
	use_skylake();
	assert_counted("r1a2b", 0x1a2b, 0, ~0U);
	assert_counted("R0x5300C0", 0xc0, 1, ~0U);
	assert_counted("r0284010e", 0x284010e, 0, ~0U);
	assert_usage("r1000000c0", "bits", "unit mask");
	assert_usage("r20003c", "bits", "unit mask");
	assert_error(try("r0"), "cannot count 'r0'");
	use_zen4();
	assert_counted("r1000000d0", 0x1000000d0, 0, ~0U);
}

START_TEST(the_role_follows_what_is_counted)
{
	use_zen4();
	ck_assert_str_eq(parse("r76")->role, "cycles");
	ck_assert_str_eq(parse("RETIRED_INSTRUCTIONS:u")->role, "instructions");
	ck_assert_str_eq(parse("instructions:cmask=2")->role, "");
	ck_assert_str_eq(parse("r0")->role, "");
	ck_assert_str_eq(parse("CPU-Clock")->role, "cpu-clock");
}

START_TEST(modifiers_choose_modes_and_precision)
{
	use_skylake();
	ck_assert_uint_eq(parse("cycles")->config.flags, BOTH_MODES);
	ck_assert(!parse("cycles")->requires_kernel);
	ck_assert_uint_eq(parse("cycles:uk")->config.flags, BOTH_MODES);
	ck_assert(parse("cycles:uk")->requires_kernel);
	ck_assert_uint_eq(parse("cycles:K")->config.flags, SAMPDRV_EVENT_KERNEL);
	ck_assert_uint_eq(parse("cycles:OS=No")->config.flags, SAMPDRV_EVENT_USER);
	ck_assert_uint_eq(parse("cycles:usr=no")->config.flags, SAMPDRV_EVENT_KERNEL);
	ck_assert(parse("cycles:usr=no")->requires_kernel);
	ck_assert_uint_eq(parse("cycles:upp")->config.precise, 2);
	assert_counted("instructions:cmask=3:inv:edge", 0x38400c0, 0, ~0U);
	assert_counted("CYCLE_ACTIVITY.STALLS_TOTAL:cmask=0", 0x4a3, 0, ~0U);
}

START_TEST(names_are_as_typed_without_period_or_spaces)
{
	use_skylake();
	parse(" Cycles : u : sa = 200003 ,, INST_RETIRED.ANY:sa=0x1000 ");
	ck_assert_uint_eq(events.count, 2);
	ck_assert_str_eq(events.items[0].name, "Cycles:u");
	ck_assert_uint_eq(events.items[0].config.period, 200003);
	ck_assert_str_eq(events.items[1].name, "INST_RETIRED.ANY");
	ck_assert_uint_eq(events.items[1].config.period, 4096);
}

START_TEST(periods_follow_the_interval)
{
	use_skylake();
	assert_ok(try_at("cycles,instructions,ref-cycles,branches", 2 * MILLISECOND));
	for (int i = 0; i < 3; i++)
		ck_assert_uint_eq(events.items[i].config.period, 5000000);
	ck_assert_uint_eq(events.items[3].config.period, 200006);
	assert_ok(try_at("branches", MILLISECOND / 1000));
	ck_assert_uint_eq(events.items[0].config.period, SAMPDRV_MIN_PERIOD);
	assert_ok(try_at("cpu-clock", SECOND));
	ck_assert_uint_eq(events.items[0].config.period, SECOND);
}

START_TEST(bad_modifiers_are_wrong_usage)
{
	use_skylake();
	assert_usage("cycles:sa=999", ":sa=999", "from 1000 to 274877906944");
	assert_usage("cycles:sa=274877906945", "bad modifier", "from 1000 to");
	assert_usage("cycles:sa=-5", "bad modifier", "whole number");
	assert_usage("cycles:sa", "bad modifier", "whole number");
	assert_usage("cycles:cmask=256", "bad modifier", "0 to 255");
	assert_usage("cycles:os=maybe", "bad modifier", "yes or no");
	assert_usage("cycles:os=no:usr=no", "no mode", ":u");
	assert_usage("cycles:pppp", "precision", ":ppp");
	assert_usage("cycles:u:x", "unknown modifier ':x'", ":cmask=N");
	assert_usage("r1a2b:=", "unknown modifier ':='", ":cmask=N");
	assert_usage("MEM_LOAD_RETIRED.L3_MISS:zz", "unknown modifier ':zz'", ":cmask=N");
	assert_usage("cpu-clock:p", "hardware events", ":sa=N");
}

START_TEST(bad_lists_are_wrong_usage)
{
	char name[16];

	use_skylake();
	assert_usage(" , ", "empty", "cycles");
	assert_usage(":u", "unknown event", "-list-events");
	assert_usage("cycles,CYCLES:sa=5000", "twice", "once");
	assert_usage("cycles,cpu-clock", "mixed", "alone");
	assert_usage("cpu-clock,cycles", "mixed", "alone");
	events_deinit(&events);
	for (int i = 1; i <= SAMPDRV_MAX_EVENTS; i++) {
		snprintf(name, sizeof(name), "r%x", i);
		assert_ok(events_parse_for(&processor, &events, name, MILLISECOND));
	}
	assert_error(events_parse_for(&processor, &events, "cycles", MILLISECOND), "too many");
}

START_TEST(a_near_miss_gets_a_suggestion)
{
	struct error *error;

	use_skylake();
	assert_usage("cylces:u", "unknown event 'cylces'", "did you mean cycles?");
	assert_usage("cpu_clock", "unknown event", "did you mean cpu-clock?");
	assert_usage("mem_load_retired.l3_mis", "unknown event", "MEM_LOAD_RETIRED.L3_MISS?");
	assert_usage("MEM_LOAD_RETIRED", "needs a unit mask", "did you mean MEM_LOAD_RETIRED.");
	error = try("weather");
	ck_assert_ptr_null(strstr(error->remedy, "did you mean"));
	error_destroy(error);
}

START_TEST(an_event_that_the_processor_lacks_is_refused_by_name)
{
	use_skylake();
	assert_error(try("ref-cycles:cmask=1"), "cannot count 'ref-cycles:cmask=1'");
	processor.core_types[0].missing_events = 1 << 4;
	processor.core_types[0].fixed_counters = 3;
	assert_error(try("cycles,cache-misses"), "cannot count 'cache-misses'");
	assert_error(try("ref-cycles"), "cannot count 'ref-cycles'");
	assert_ok(try("cache-references"));
	use_zen4();
	assert_error(try("CPU_CLK_UNHALTED.REF_TSC"), "cannot count 'CPU_CLK_UNHALTED.REF_TSC'");
}

START_TEST(without_counters_names_parse_and_have_no_encodings)
{
	use_zen4();
	processor.has_counters = false;
	parse("cycles,ref-cycles,r1a2b,RETIRED_INSTRUCTIONS");
	for (size_t i = 0; i < events.count; i++)
		ck_assert_uint_eq(events.items[i].config.encoding_count, 0);
	ck_assert_str_eq(events.items[0].role, "cycles");
	ck_assert_uint_eq(events.items[0].config.period, 2500000);
	assert_usage("cycels", "unknown event", "cycles?");
}

START_TEST(constraints_follow_the_model)
{
	use_skylake();
	assert_counted("INST_RETIRED.PREC_DIST", 0x1c0, 0, 0x2);
	processor.tsx_takes_counter = true;
	assert_counted("MEM_LOAD_RETIRED.L3_MISS", 0x20d1, 0, 0x7);
	use(VENDOR_INTEL, 6, 0x3f, "hsw_ep");
	assert_counted("L1D_PEND_MISS.PENDING", 0x148, 0, 0x4);
	use(VENDOR_INTEL, 6, 0x8f, "spr");
	assert_counted("L1D_PEND_MISS.PENDING", 0x148, 0, 0xf);
	assert_counted("INST_RETIRED.PREC_DIST", 0x100, 1, 0);
	assert_error(try("TOPDOWN.SLOTS"), "cannot count");
	processor.core_types[0].fixed_counters = 0xf;
	assert_counted("TOPDOWN.SLOTS", 0x400, 8, 0);
}

START_TEST(events_that_need_perf_get_no_counters)
{
	use_skylake();
	assert_counted("OFFCORE_RESPONSE_0:DMND_DATA_RD", 0x1b7, 0, 0);
	ck_assert_uint_eq(events.items[0].config.encodings[0].extra, 0x10001);
	assert_counted("r01b7", 0x1b7, 0, 0);
	use(VENDOR_INTEL, 6, 0x3f, "hsw_ep");
	assert_counted("MEM_LOAD_UOPS_RETIRED.L1_HIT", 0x1d1, 0, 0);
	use_zen4();
	assert_counted("RETIRED_SSE_AVX_FLOPS.ADD_SUB_FLOPS", 0x103, 0, 0);
}

START_TEST(each_core_type_gets_its_own_encoding)
{
	const struct sampdrv_encoding *both;

	use_hybrid();
	ck_assert_uint_eq(parse("cycles")->config.encoding_count, 2);
	both = encoding_of("DTLB_LOAD_MISSES.WALK_COMPLETED_4K");
	ck_assert_uint_eq(both[0].core_type, CORE_TYPE_PERFORMANCE);
	ck_assert_uint_eq(both[0].select, 0x12);
	ck_assert_uint_eq(both[0].general_counters, 0xf);
	ck_assert_uint_eq(both[1].core_type, CORE_TYPE_EFFICIENT);
	ck_assert_uint_eq(both[1].perf_type, 10);
	ck_assert_uint_eq(both[1].select, 0x08);
	ck_assert_uint_eq(both[1].general_counters, ~0U);
	assert_error(try("TOPDOWN.SLOTS"), "efficient cores cannot count 'TOPDOWN.SLOTS'");
}

static size_t visited;

static void parse_visited(struct event_visitor *visitor, const char *name, const char *description)
{
	(void)visitor, (void)description;
	assert_ok(try(name));
	visited++;
}

static size_t count_listed(void)
{
	visited = 0;
	events_visit(&processor, &(struct event_visitor){ parse_visited });
	return visited;
}

START_TEST(every_listed_name_parses)
{
	use_skylake();
	ck_assert_uint_gt(count_listed(), 300);
	use_hybrid();
	ck_assert_uint_gt(count_listed(), 30);
	use_zen4();
	ck_assert_uint_gt(count_listed(), 200);
	processor.has_counters = false;
	ck_assert_uint_eq(count_listed(), 1);
}

START_TEST(this_processor_is_described)
{
	const struct processor *real = processor_get();

	ck_assert_uint_gt(strlen(real->name), 0);
	ck_assert_uint_gt(real->nominal_frequency, 100000000);
	ck_assert_uint_lt(real->nominal_frequency, 10000000000);
	ck_assert_int_ge(processor_core_type(real, 0), 0);
}

START_TEST(cpu_lists_are_read)
{
	ck_assert(cpu_list_has("0-3,8,10-11", 3) && cpu_list_has("0-3,8,10-11", 8));
	ck_assert(cpu_list_has("0-3,8,10-11", 10) && !cpu_list_has("0-3,8,10-11", 9));
	ck_assert(!cpu_list_has("", 0) && !cpu_list_has(NULL, 0));
}

UNIT_MAIN("event", generic_names_follow_the_vendor, intel_spellings_need_no_table,
	  model_names_come_from_libpfm4, raw_codes_are_taken_apart,
	  the_role_follows_what_is_counted, modifiers_choose_modes_and_precision,
	  names_are_as_typed_without_period_or_spaces, periods_follow_the_interval,
	  bad_modifiers_are_wrong_usage, bad_lists_are_wrong_usage, a_near_miss_gets_a_suggestion,
	  an_event_that_the_processor_lacks_is_refused_by_name,
	  without_counters_names_parse_and_have_no_encodings, constraints_follow_the_model,
	  events_that_need_perf_get_no_counters, each_core_type_gets_its_own_encoding,
	  every_listed_name_parses, this_processor_is_described, cpu_lists_are_read)
