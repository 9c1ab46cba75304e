// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "process/tasks.h"
#include "tests/unit/unit.h"

#define NO_SUCH_PID 4194304

static void fork_task(struct tasks *tasks, uint32_t pid, uint64_t address_space)
{
	struct sampdrv_task record = { .header = { SAMPDRV_RECORD_FORK, 0, sizeof(record) },
				       .time = SECOND,
				       .address_space = address_space,
				       .pid = pid,
				       .tid = pid };

	tasks_apply(tasks, &record.header);
}

START_TEST(a_task_whose_exit_record_was_lost_is_forgotten)
{
	struct tasks tasks;

	tasks_init(&tasks);
	fork_task(&tasks, getpid(), 1);
	fork_task(&tasks, NO_SUCH_PID, 2);
	tasks_notice_exits(&tasks, 2 * SECOND);
	tasks_sweep(&tasks, 60 * SECOND);
	ck_assert_uint_eq(tasks.threads.count, 1);
	ck_assert_uint_eq(tasks.spaces.count, 1);
	ck_assert_ptr_nonnull(map_get(&tasks.spaces, 1));
	tasks_deinit(&tasks);
}
END_TEST

static uint64_t bias_at(const struct space *space, uint64_t address)
{
	const struct mapping *mapping = space_find(space, address);

	return mapping ? mapping->bias : 0;
}

START_TEST(a_mapping_replaces_exactly_its_own_range)
{
	enum {
		PAGES = 64
	};
	struct space *space = space_create(1, NULL);
	uint64_t expected[PAGES] = {};
	unsigned int seed = 1;

	for (uint64_t round = 1; round <= 2000; round++) {
		uint64_t start = rand_r(&seed) % PAGES;
		uint64_t end = start + 1 + rand_r(&seed) % MIN(PAGES - start, 12);

		space_map(space, (struct mapping){ start, end, round });
		for (uint64_t page = 0; page < PAGES; page++) {
			if (page >= start && page < end)
				expected[page] = round;
			ck_assert(bias_at(space, page) == expected[page]);
		}
	}
	space_put(space);
}
END_TEST

START_TEST(a_module_is_named_without_the_mark_of_a_deleted_file)
{
	static const char *const paths[][2] = { { "/a/b (deleted)", "/a/b" },
						{ "/a (deleted)/b", "/a (deleted)/b" },
						{ "/b (deleted) (deleted)", "/b (deleted)" } };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct module *module = module_create(RESULT_MODULE_FILE, paths[i][0]);

		ck_assert_str_eq(module->path, paths[i][1]);
		module_put(module);
	}
}
END_TEST

static void map_code(struct tasks *tasks, uint64_t start, uint64_t end)
{
	struct sampdrv_mapping record = { .header = { SAMPDRV_RECORD_MAPPING, 0, sizeof(record) },
					  .time = SECOND,
					  .address_space = 1,
					  .start = start,
					  .end = end };

	tasks_apply(tasks, &record.header);
}

static struct space *fill_space(struct tasks *tasks)
{
	tasks_init(tasks);
	for (uint64_t i = 0; i < SPACE_MAX_MAPPINGS; i++)
		map_code(tasks, 10 * i, 10 * i + 5);
	ck_assert(!tasks->is_crowded);
	return tasks_space(tasks, 1, SECOND);
}

START_TEST(a_full_space_forgets_code_and_never_keeps_what_was_replaced)
{
	struct tasks tasks;
	struct space *space = fill_space(&tasks);

	map_code(&tasks, 20, 26);
	ck_assert(!tasks.is_crowded && space_find(space, 25));
	map_code(&tasks, 7, 8);
	ck_assert(tasks.is_crowded && !space_find(space, 7));
	map_code(&tasks, 12, 13);
	ck_assert(space_find(space, 11) && !space_find(space, 12));
	map_code(&tasks, 30, 31);
	ck_assert(!space_find(space, 30) && space_find(space, 31));
	ck_assert_uint_eq(space->mappings.count, SPACE_MAX_MAPPINGS);
	tasks_deinit(&tasks);
}

static size_t mappings_after_fork(struct tasks *tasks, uint32_t pid)
{
	struct sampdrv_task record = { .header = { SAMPDRV_RECORD_FORK, 0, sizeof(record) },
				       .time = SECOND,
				       .address_space = pid,
				       .parent_address_space = 1,
				       .pid = pid,
				       .tid = pid };

	tasks_apply(tasks, &record.header);
	record.header.type = SAMPDRV_RECORD_EXIT;
	tasks_apply(tasks, &record.header);
	return tasks_space(tasks, pid, SECOND)->mappings.count;
}

START_TEST(forks_of_a_full_space_take_bounded_memory)
{
	struct tasks tasks;

	fill_space(&tasks);
	for (uint32_t child = 0; child < 100; child++)
		ck_assert_uint_eq(mappings_after_fork(&tasks, 2 + child),
				  child < 64 ? SPACE_MAX_MAPPINGS : 0);
	ck_assert(tasks.is_crowded);
	tasks_space(&tasks, 1, 60 * SECOND);
	tasks_sweep(&tasks, 60 * SECOND);
	ck_assert_uint_eq(mappings_after_fork(&tasks, 200), SPACE_MAX_MAPPINGS);
	tasks_deinit(&tasks);
}

UNIT_MAIN("tasks", a_task_whose_exit_record_was_lost_is_forgotten,
	  a_mapping_replaces_exactly_its_own_range,
	  a_module_is_named_without_the_mark_of_a_deleted_file,
	  a_full_space_forgets_code_and_never_keeps_what_was_replaced,
	  forks_of_a_full_space_take_bounded_memory)
