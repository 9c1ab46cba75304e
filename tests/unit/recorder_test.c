// SPDX-License-Identifier: GPL-2.0-only
/* What the recorder does about unwind tables that it does not have yet. */
#include "base/clock.h"
#include "record/parts.h"
#include "tests/unit/recording.h"

#define NO_SUCH_PID 4194304
#define CODE 0x10000UL
#define COPY_SIZE (32 << 10)

static struct result_directory directory;
static struct feature_context context;
static struct recorder *recorder;
static struct signals signals;
static struct loop loop = { &signals };

static void prepare(void)
{
	static const struct sampler_operations operations;
	static const struct sampler_request request = { .stacks = true };
	static struct sampler sampler = { &operations };

	enter_scratch();
	assert_ok(result_directory_init(&directory, "r@@@", ""));
	assert_ok(signals_init(&signals));
	context = (struct feature_context){ .request = &request,
					    .sampler = &sampler,
					    .containers = containers_create("."),
					    .directory = &directory };
	recorder_create(&context);
	recorder = context.recorder;
}

static void begin(void)
{
	static struct result_run run;

	run = plain_run();
	recorder_begin(recorder, &run);
}

static struct module *map_file(uint64_t address_space, uint64_t time, uint64_t size)
{
	struct {
		struct sampdrv_mapping mapping;
		char path[16];
	} record = { { .header = { SAMPDRV_RECORD_MAPPING,
				   SAMPDRV_MAPPING_FILE | SAMPDRV_MAPPING_STAMPED |
					   SAMPDRV_MAPPING_TARGET,
				   sizeof(record) },
		       .time = time,
		       .address_space = address_space,
		       .start = CODE,
		       .end = CODE + size,
		       .inode = size,
		       .pid = NO_SUCH_PID,
		       .tid = NO_SUCH_PID,
		       .path_offset = sizeof(record.mapping) },
		     "/absent.so" };

	recorder->sink.sideband(&recorder->sink, &record.mapping.header);
	return space_find(tasks_space(&recorder->tasks, address_space, time), CODE)->module;
}

static struct module *map_library(uint64_t address_space, uint64_t time)
{
	return map_file(address_space, time, CODE);
}

static void sample_with_copy(uint64_t address_space, uint64_t time)
{
	struct {
		struct sampdrv_sample sample;
		uint64_t frame;
		struct sampdrv_stack_copy copy;
		uint8_t bytes[COPY_SIZE];
	} record = { { .header = { SAMPDRV_RECORD_SAMPLE, 0, sizeof(record) },
		       .time = time,
		       .ip = CODE,
		       .weight = 1,
		       .address_space = address_space,
		       .pid = NO_SUCH_PID,
		       .tid = NO_SUCH_PID,
		       .stack_end = SAMPDRV_STACK_COPIED,
		       .user_depth = 1 },
		     CODE,
		     { .registers[SAMPDRV_REGISTER_IP] = CODE,
		       .size = COPY_SIZE,
		       .known = 1 << SAMPDRV_REGISTER_IP | 1 << SAMPDRV_REGISTER_SP } };

	recorder->sink.sample(&recorder->sink, &record.sample, 0);
}

START_TEST(a_sample_that_waits_into_the_next_segment_keeps_its_threads_given_name)
{
	static const char name[] = "a name longer than the kernel's";
	uint64_t time = plain_run().start_time;

	prepare();
	begin();
	map_library(1, time);
	memcpy(tasks_thread(&recorder->tasks, NO_SUCH_PID, NO_SUCH_PID)->given_name, name,
	       sizeof(name));
	sample_with_copy(1, time);
	ck_assert(recorder->backlog.used);
	recorder_next_segment(recorder);
	recorder_feature.finish(recorder, &loop);
	ck_assert(result_writer_flush(&recorder->writer));
	assert_contains(samples_by("thread", NULL), name);
}
END_TEST

START_TEST(a_table_that_was_dropped_is_made_ahead_again)
{
	struct module *module;

	prepare();
	module = map_library(1, SECOND);
	map_library(2, SECOND);
	ck_assert_uint_eq(recorder->unwinder.prefetched.count, 1);
	begin();
	while (unwinder_is_compiling(&recorder->unwinder))
		unwinder_collect(&recorder->unwinder);
	ck_assert_uint_eq(recorder->unwinder.prefetched.count, 0);
	/* A file that is stored stays known when nothing maps it. */
	module->hash[0] = 'a';
	tasks_sweep(&recorder->tasks, 60 * SECOND);
	ck_assert_ptr_eq(map_library(3, 60 * SECOND), module);
	ck_assert_uint_eq(recorder->unwinder.prefetched.count, 1);
}
END_TEST

START_TEST(samples_of_a_large_file_leave_room_for_others_to_wait)
{
	uint64_t time = plain_run().start_time;
	size_t used;

	prepare();
	/* Begun later, it would start on the tables, and a quick helper might have answered. */
	begin();
	map_file(1, time, 64 << 20);
	map_library(2, time);
	for (size_t i = 0; i < BACKLOG_CAPACITY / COPY_SIZE; i++)
		sample_with_copy(1, time);
	used = recorder->backlog.used;
	ck_assert_uint_gt(used, BACKLOG_CAPACITY / 2);
	for (size_t i = 0; i < 400; i++)
		sample_with_copy(2, time);
	ck_assert_uint_gt(recorder->backlog.used - used, 400UL * COPY_SIZE);
}
END_TEST

UNIT_MAIN("recorder", a_sample_that_waits_into_the_next_segment_keeps_its_threads_given_name,
	  a_table_that_was_dropped_is_made_ahead_again,
	  samples_of_a_large_file_leave_room_for_others_to_wait)
