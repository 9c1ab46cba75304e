// SPDX-License-Identifier: GPL-2.0-only
/* Frames that are no addresses, sections of samples, and the arguments of track events. */
#include "base/clock.h"
#include "profile/query.h"
#include "record/parts.h"
#include "result/sections.h"
#include "tests/unit/recording.h"

#define NO_SUCH_PID 4194304
#define OUR_RUNTIME 7
#define FUNCTION_SIZE 0x100
#define SHOWN(...) shown((struct show_options){ __VA_ARGS__ }, NULL, NULL)

static struct result_directory directory;
static struct feature_context context;
static struct module *script;

static void *join(struct feature_context *joined)
{
	return joined;
}

/* A runtime whose functions are numbered, and that has names for the first three. */
static bool name_typed_frame(void *state, struct space *space, const struct sampdrv_frame *typed,
			     const struct sampdrv_sample *sample, struct result_frame *frame)
{
	static const char *const names[] = { "inner", "middle", "outer" };
	static const struct result_line lines[] = { { 0, 10, "app.py" }, { 8, 11, "app.py" } };
	const uint64_t start = typed->identity * FUNCTION_SIZE;

	(void)state, (void)space, (void)sample;
	if (typed->kind != OUR_RUNTIME)
		return false;
	*frame = (struct result_frame){ contents_define(context.contents, script),
					start + typed->position };
	if (typed->identity < ARRAY_SIZE(names))
		result_add_code(context.writer,
				&(struct result_code){
					start, FUNCTION_SIZE, frame->module, typed->identity,
					.name = names[typed->identity], ARRAY_SIZE(lines), lines });
	return true;
}

static void begin_recording(void)
{
	static const struct feature runtime = { join, .name_typed_frame = name_typed_frame };
	static const struct sampler_operations operations;
	static const struct sampler_request request = { .stacks = true };
	static struct sampler sampler = { &operations };
	static struct result_run run;

	enter_scratch();
	assert_ok(result_directory_init(&directory, "r@@@", ""));
	context = (struct feature_context){ .request = &request,
					    .sampler = &sampler,
					    .containers = containers_create("."),
					    .directory = &directory };
	recorder_create(&context);
	features_add(&context, &runtime);
	script = module_create(RESULT_MODULE_SCRIPT, "[script:toy]");
	run = plain_run();
	recorder_begin(context.recorder, &run);
}

/* A sample of three native frames in no mapping, and of four @typed ones after an unknown section. */
static void record_mixed_stack(const struct sampdrv_frame typed[static 4])
{
	struct {
		struct sampdrv_sample sample;
		uint64_t native[3];
		struct sampdrv_section unknown;
		uint64_t its_payload;
		struct sampdrv_section section;
		struct sampdrv_frame typed[4];
	} record = {
		{ .header = { SAMPDRV_RECORD_SAMPLE, 0, sizeof(record) },
		  .time = plain_run().start_time,
		  .weight = 1,
		  .address_space = 1,
		  .pid = NO_SUCH_PID,
		  .tid = NO_SUCH_PID,
		  .stack_end = SAMPDRV_STACK_WHOLE,
		  .user_depth = 3 },
		{ 0x1000, 0x2000, 0x3000 },
		{ 999, 0, sizeof(record.unknown) + sizeof(record.its_payload) },
		.section = { SAMPDRV_SECTION_FRAMES, 0,
			     sizeof(record.section) + sizeof(record.typed) },
	};

	memcpy(record.typed, typed, sizeof(record.typed));
	begin_recording();
	context.sink->sample(context.sink, &record.sample, 0);
	ck_assert(result_writer_flush(context.writer));
}

START_TEST(typed_frames_go_between_the_native_ones)
{
	record_mixed_stack((struct sampdrv_frame[]){ { 0, 8, OUR_RUNTIME, 1 },
						     { 1, 0, OUR_RUNTIME, 1 },
						     { 2, 0, OUR_RUNTIME, 2 },
						     { 1, 0, OUR_RUNTIME, 9 } });
	assert_contains(SHOWN(.export_format = "folded"),
			";middle;[unknown];outer;[unknown];middle;inner;[unknown] 1\n");
}

START_TEST(one_can_be_the_leaf_and_has_its_module_and_line)
{
	record_mixed_stack((struct sampdrv_frame[]){ { 0, 9, OUR_RUNTIME, 0 },
						     { 50, 0, OUR_RUNTIME, 0 },
						     { 90, 0, OUR_RUNTIME, 0 },
						     { 1, 0, OUR_RUNTIME + 1, 0 } });
	assert_contains(samples_by("module,function,source-line", NULL),
			"[script:toy]|inner|app.py:11");
	assert_contains(SHOWN(.export_format = "folded"),
			";[unknown];[script:toy];[script:toy];inner 1\n");
}

static void check_sections(void *seen, const struct profile_sample *sample)
{
	const uint32_t number = (*(uint32_t *)seen)++;
	struct cursor bytes;

	if (result_section_find(sample->sections, 2, &bytes) != !(number % 3) ||
	    (!(number % 3) && cursor_u32(&bytes) != number))
		ck_abort_msg("sample %u has the wrong sections", number);
}

/* There are enough to fill several chunks. */
START_TEST(a_sample_keeps_its_own_sections)
{
	static const uint8_t other[40];
	const uint32_t count = 100000;
	struct result_run run = plain_run();
	struct recording recording;
	struct buffer sections = {};
	struct profile_query query;
	struct profile profile;
	uint32_t seen = 0;

	enter_scratch();
	recording_start(&recording, &run);
	for (uint32_t i = 0; i < count; i++) {
		sections.count = 0;
		if (i % 5 == 0)
			result_section_add(&sections, 1, other, sizeof(other));
		if (i % 3 == 0)
			result_section_add(&sections, 2, &i, sizeof(i));
		recording.next.sections = cursor_over(sections.items, sections.count);
		recording_repeat(&recording, 1);
	}
	recording_finish(&recording);
	assert_ok(profile_init(&profile, NULL));
	profile_query_init(&query, &profile, NULL);
	assert_ok(profile_replay(&query, check_sections, &seen));
	ck_assert_uint_eq(seen, count);
	ck_assert(profile_is_complete(&profile));
}

START_TEST(the_timeline_exports_show_a_track_events_arguments)
{
	static const struct result_argument arguments[] = {
		{ .count = UINT64_MAX },
		{ RESULT_ARGUMENT_REAL, .real = -0.25 },
		{ RESULT_ARGUMENT_TEXT, .text = "a \"cause\"" },
	};
	const struct result_label label = { RESULT_TRACK_REGION, "heap", "collect" };
	struct result_run run = plain_run();
	struct recording recording;

	enter_scratch();
	recording_start(&recording, &run);
	recording_repeat(&recording, 10);
	result_add_thread_event(
		&recording.writer,
		&(struct result_track_event){ run.start_time, run.start_time + MILLISECOND,
					      .label = result_add_label(&recording.writer, &label),
					      .argument_count = ARRAY_SIZE(arguments), arguments });
	recording_finish(&recording);
	for (const char *const *format = (const char *const[]){ "chrome-trace", "firefox", NULL };
	     *format; format++) {
		SHOWN(.export_format = *format);
		assert_contains(shell_output("zcat -f out"),
				"\"18446744073709551615, -0.25, a \\\"cause\\\"\"");
	}
}

START_TEST(each_kind_has_its_row)
{
	for (size_t kind = 0; kind < RESULT_MODULE_KINDS; kind++) {
		const struct result_frame_kind *row = &result_frame_kinds[kind];

		ck_assert(row->name);
		ck_assert(row->naming != RESULT_NAMED_BY_RUNTIME ||
			  (row->name_with_names && row->prefix));
	}
	for (size_t kind = 0; kind < RESULT_TRACK_KINDS; kind++)
		ck_assert(result_track_kinds[kind].name);
}

UNIT_MAIN("kinds", typed_frames_go_between_the_native_ones,
	  one_can_be_the_leaf_and_has_its_module_and_line, a_sample_keeps_its_own_sections,
	  the_timeline_exports_show_a_track_events_arguments, each_kind_has_its_row)
