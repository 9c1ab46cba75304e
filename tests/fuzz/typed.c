// SPDX-License-Identifier: GPL-2.0-only
/* What users type: options and their values, events, filters, addresses and requests. */
#include "tests/fuzz/typed.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "base/text.h"
#include "cli/export_table.h"
#include "cli/options/plan.h"
#include "cli/options/table.h"
#include "cli/options/values.h"
#include "cli/terminal/terminal.h"
#include "remote/address.h"
#include "report/report.h"
#include "tests/fuzz/stand_ins.h"

#define CPU_DIRECTORY STAND_IN_ROOT "/sys/devices/system/cpu/"
#define SHELL_SPECIALS " \t\n\"'`$&|;<>()*?!#~{}\\"

#define WITH_COUNTERS .has_counters = true, .nominal_frequency = 2500000000

/* A name that is in no table is compared with all that are, so most tables here are small. */
static const struct processor *const processors[] = {
	&(const struct processor){ WITH_COUNTERS,
				   VENDOR_INTEL,
				   6,
				   0x55,
				   true,
				   1,
				   { { 0, PERF_TYPE_RAW, NULL, "none", 0, 7 } } },
	&(const struct processor){ WITH_COUNTERS,
				   VENDOR_INTEL,
				   6,
				   0x37,
				   false,
				   1,
				   { { 0, PERF_TYPE_RAW, NULL, "slm", 4, 7 } } },
	&(const struct processor){ WITH_COUNTERS,
				   VENDOR_AMD,
				   0x17,
				   0x31,
				   false,
				   1,
				   { { 0, PERF_TYPE_RAW, NULL, "amd64_fam17h_zen2" } } },
	&(const struct processor){ WITH_COUNTERS,
				   VENDOR_INTEL,
				   6,
				   0x97,
				   false,
				   2,
				   { { CORE_TYPE_PERFORMANCE, 4, "cpu_core", "slm", 0, 0xf },
				     { CORE_TYPE_EFFICIENT, 10, "cpu_atom", "tmt", 0, 7 } } },
	&(const struct processor){ .nominal_frequency = 1000000,
				   .core_type_count = 1,
				   .core_types = { { .table = "none" } } },
};

STAND_IN(const struct processor *, processor_get, void)
{
	return *processors;
}

static void check_events(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct sampdrv_event *config = &events->items[i].config;

		REQUIRE(*events->items[i].name && events->items[i].role);
		REQUIRE(config->period >= SAMPDRV_MIN_PERIOD &&
			config->period <= SAMPDRV_MAX_PERIOD);
		REQUIRE(config->flags & (SAMPDRV_EVENT_USER | SAMPDRV_EVENT_KERNEL));
	}
}

/* The name that a report shows for an event can be typed to get it again. */
static void check_name(const struct processor *processor, const struct event *event)
{
	CLEANUP(events_deinit) struct events again = {};

	REQUIRE(fuzz_ok(events_parse_for(processor, &again, event->name, MILLISECOND)));
	again.items[0].config.period = event->config.period;
	REQUIRE(again.count == 1 && !strcmp(again.items[0].name, event->name));
	REQUIRE(!memcmp(&again.items[0].config, &event->config, sizeof(event->config)));
}

static bool take_events(struct cursor in)
{
	const struct processor *processor = processors[cursor_u8(&in) % ARRAY_SIZE(processors)];
	CLEANUP(events_deinit) struct events events = {};
	AUTO_FREE char *text = fuzz_text(&in);

	if (!fuzz_ok(events_parse_for(processor, &events, text, MILLISECOND)))
		return false;
	check_events(&events);
	for (size_t i = 0; i < events.count; i++)
		check_name(processor, &events.items[i]);
	return true;
}

bool typed_check_plan(const struct options *options)
{
	CLEANUP(plan_deinit) struct collection_plan plan = {};

	if (!fuzz_ok(plan_init(&plan, options)))
		return false;
	REQUIRE(plan.preference.hardware.count || plan.preference.clock.count);
	check_events(&plan.preference.hardware);
	check_events(&plan.preference.clock);
	REQUIRE(!plan.duration || plan.resume_after < plan.duration);
	REQUIRE(!plan.trigger.duration ||
		(plan.trigger.duration < plan.window && plan.trigger.share > 0));
	REQUIRE(plan.ring_size <= SAMPDRV_MAX_RING_SIZE && powerof2(plan.ring_size));
	vector_for_each(pid, &plan.pids)
		REQUIRE(*pid > 0);
	return true;
}

/* It is always the specimen that is read, and no path that was typed is used. */
static bool show(const struct options *options)
{
	struct show_options shown = {
		.result = SPECIMEN,
		.baseline = options->values[OPTION_RESULT].count > 1 ? SPECIMEN : NULL,
		.compare_by = option_value(options, OPTION_COMPARE_BY),
		.report = option_value(options, OPTION_REPORT),
		.format = option_value(options, OPTION_FORMAT),
		.export_format = option_value(options, OPTION_EXPORT),
		.csv_delimiter = option_value(options, OPTION_CSV_DELIMITER),
		.groups = options->values[OPTION_GROUP_BY],
		.filters = options->values[OPTION_FILTER],
		.time_filter = option_value(options, OPTION_TIME_FILTER),
		.interval = option_value(options, OPTION_INTERVAL),
		.waits = option_value(options, OPTION_WAITS),
	};

	return fuzz_ok(value_whole("-limit", option_value(options, OPTION_LIMIT) ?: "0", 0,
				   UINT32_MAX, &shown.limit)) &&
	       fuzz_ok(terminal_read_width(option_value(options, OPTION_REPORT_WIDTH),
					   &shown.width)) &&
	       specimen_show(shown);
}

/* A line is a word. */
static bool take_options(struct cursor in)
{
	CLEANUP(strings_deinit) struct strings words = {};
	CLEANUP(options_deinit) struct options options = {};
	AUTO_FREE char *text = fuzz_text(&in);

	for (char *rest = text; rest;)
		vector_push(&words, xstrdup(strsep(&rest, "\n")));
	vector_push(&words, NULL);
	if (!fuzz_ok(options_init(&options, words.items)))
		return false;
	if (options.action == ACTION_REPORT || options.action == ACTION_EXPORT)
		return show(&options);
	return typed_check_plan(&options);
}

static bool check_time(const char *text)
{
	AUTO_FREE char *range = xasprintf(":%s", text);
	uint64_t time, begin, end;

	if (!fuzz_ok(value_time("-duration", text, SECOND, &time)))
		return false;
	REQUIRE(time && time <= INT64_MAX && !value_is_zero(text));
	REQUIRE(fuzz_ok(value_time_range("-time-filter", range, &begin, &end)));
	REQUIRE(!begin && end == time);
	return true;
}

static bool take_value(struct cursor in)
{
	AUTO_FREE char *text = fuzz_text(&in);
	uint64_t first, second;
	bool is_any = check_time(text);

	if (fuzz_ok(value_time_range("-time-filter", text, &first, &second)))
		REQUIRE(first < second);
	if (fuzz_ok(value_size("-buffer-size", text, &first)) &&
	    fuzz_ok(value_megabytes("-data-limit", text, &second)))
		REQUIRE(first && first <= second);
	if (fuzz_ok(value_whole("-limit", text, 1, UINT32_MAX, &first)))
		REQUIRE(first && first <= UINT32_MAX);
	return is_any;
}

/* What is shown of a mask can be typed to get it again. */
static bool take_mask(struct cursor in)
{
	AUTO_FREE char *text = fuzz_text(&in), *shown = NULL;
	struct cpu_mask mask, again;

	if (!fuzz_ok(cpu_mask_parse(&mask, text)) || !mask.limited)
		return false;
	shown = cpu_mask_describe(&mask);
	REQUIRE(fuzz_ok(cpu_mask_parse(&again, strchr(shown, ' '))));
	REQUIRE(!memcmp(mask.bits, again.bits, sizeof(mask.bits)));
	return true;
}

static bool take_address(struct cursor in)
{
	CLEANUP(address_deinit) struct address address = {};
	AUTO_FREE char *text = fuzz_text(&in);
	const char *parts[3];

	if (!fuzz_ok(address_init(&address, text)))
		return false;
	parts[0] = address.host;
	parts[1] = address.user ?: "user";
	parts[2] = address.port ?: "22";
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		REQUIRE(*parts[i] && *parts[i] != '-' && !strpbrk(parts[i], SHELL_SPECIALS));
	free(address_ssh_command(&address));
	return true;
}

static void sow_lines(const char *lines)
{
	CLEANUP(strings_deinit) struct strings list = {};

	text_split(lines, "\n", &list);
	vector_for_each(line, &list) {
		for (char *space = *line; (space = strchr(space, ' '));)
			*space = '\n';
		fuzz_seed(cursor_over(*line, strlen(*line)));
	}
}

static void sow_modifiers(void)
{
	fuzz_words(
		":sa= :u :k :p :pp :ppp :os=no :usr=no :cmask= :inv :edge :c=1 :i=0 :e :: , cycles "
		"ref-cycles instructions branches branch-misses cache-misses cpu-clock r01cb "
		"CPU_CLK_UNHALTED.REF_TSC CPU_CLK_UNHALTED.THREAD_P",
		" ");
}

static void sow_options(void)
{
	sow_lines(
		"-e cycles:u:sa=200003,instructions -F 99 -pid 1,2 3 -duration 5 -g\n"
		"--collect=threading -knob sampling-interval=0.5 -container web -- ls -l\n"
		"-ring-buffer 2m -trigger cpu>90%:10s -max-saved 3 -cpu-mask 0-2,5\n"
		"-dur 1h -resume-after 500ms -data-limit 2G -buffer-size 4M -sampler timer\n"
		"-collect-with runsa -k event-config=branches -k unwind-memory=8M -no-stacks\n"
		"-top -knob sampling-mode=sw -target-process a -pod a/b -cgroup /c\n"
		"-command mark some text -r a\n"
		"-report hotspots -group-by process,function -filter pid!=20 -limit 2\n"
		"-R timeline -interval 20ms -time-filter 10ms:0.08 -format csv -csv-delimiter tab\n"
		"-report callers -filter function=first -filter module=app -report-width 50\n"
		"-report waits -group-by cause,waker -format json\n"
		"-export folded -waits -filter thread=main\n"
		"-export flamegraph -r a -r b -filter container=web");
	for (size_t option = 0; option < OPTION_COUNT; option++) {
		AUTO_FREE char *word = xasprintf("\n-%s\n", option_table[option].names[0]);

		fuzz_word(cursor_over(word, strlen(word)));
	}
	for (size_t column = 0; column < COLUMN_COUNT; column++)
		fuzz_words(profile_columns[column].title, "");
	for (const struct report_kind *const *kind = report_kinds; *kind; kind++)
		fuzz_words((*kind)->name, "");
	for (const struct export_format *const *format = export_table; *format; format++)
		fuzz_words((*format)->name, "");
	fuzz_words("advanced-hotspots locksandwaits unlimited collection-detail=stack-sampling "
		   "enable-stack-collection=false sampling-mode=hw != -- \xe2\x80\x93",
		   " ");
	sow_modifiers();
}

static void sow_events(void)
{
	FUZZ_SEED("\0cycles:pp,r01c0:k:sa=100000, INST_RETIRED.ANY");
	FUZZ_SEED(
		"\1"
		"BR_INST_RETIRED.JCC:cmask=2:inv,slm::OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE");
	FUZZ_SEED("\2RETIRED_SSE_AVX_FLOPS:ANY:usr=no,r100000003:edge");
	FUZZ_SEED("\3ref-cycles:u,LONGEST_LAT_CACHE.MISS");
	FUZZ_SEED("\4cpu-clock:os=no:sa=1000000");
	sow_modifiers();
}

static void sow_values(void)
{
	sow_lines("1.5\n500ms\n2:3.5\n4M\n0x10\n0.001d");
	fuzz_words("us ms sec min hours days KiB G : . ,", " ");
}

static void sow_masks(void)
{
	sow_lines("0\n2-8,10\n0-63");
	fuzz_words("all , -", " ");
}

static void sow_addresses(void)
{
	sow_lines("ssh:host\nSSH://me@example.org:2222\nssh:a@b@[fe80::1%eth0]:22\nssh:host[:22]");
	fuzz_words("@ [ ] : :: % -o", " ");
}

void fuzz_prepare(void)
{
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	fuzz_write(CPU_DIRECTORY "present", FUZZ_LITERAL("0-63\n"));
	fuzz_write(CPU_DIRECTORY "online", FUZZ_LITERAL("0-3,8-63\n"));
	specimen_write(SPECIMEN);
}

const struct fuzz_parser fuzz_parsers[] = {
	{ 'o', "options", take_options, sow_options },
	{ 'e', "events", take_events, sow_events },
	{ 'v', "values", take_value, sow_values },
	{ 'c', "CPU masks", take_mask, sow_masks },
	{ 'a', "addresses", take_address, sow_addresses },
	{ 'h', "HTTP requests", typed_take_request, typed_sow_requests },
	{ 't', "token files", typed_take_token, typed_sow_tokens },
	{},
};
