// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "runtime/itt/program.h"
#include "tests/unit/unit.h"

/* The second task is newer than the sideband, so unless it is dropped it stays in the ring. */
START_TEST(a_task_just_after_a_resume_is_kept_whenever_the_ring_is_read)
{
	struct tasks tasks = {};
	struct feature_context context = { .tasks = &tasks, .awaits_resume = true };
	struct itt_shared *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct itt_round round = {
		&context,     .start = 10, .now = 40, .quiet_begin = 10, .quiet_end = UINT64_MAX,
		.budget = 100
	};
	struct itt_program program = { .shared = shared };

	ck_assert_ptr_ne(shared, MAP_FAILED);
	shared->common.header.slot_count = 1;
	shared->common.header.resumed = 50;
	shared->slots[0].ring[0] = (struct itt_record){ { 20 }, 30, .tid = 1, .kind = ITT_NESTED };
	shared->slots[0].ring[1] = (struct itt_record){ { 60 }, 70, .tid = 1, .kind = ITT_NESTED };
	shared->slots[0].head = 2;
	itt_program_drain(&program, &round);
	ck_assert(context.wants_resume);
	ck_assert_uint_eq(program.readers.items[0].tail, 1);
	program.shared = NULL;
	itt_program_deinit(&program);
}
END_TEST

UNIT_MAIN("itt_program", a_task_just_after_a_resume_is_kept_whenever_the_ring_is_read)
