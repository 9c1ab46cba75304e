// SPDX-License-Identifier: GPL-2.0-only
/* What perf's user registers are worth on kernels that the test machine cannot be. */
#include "sampler/perf/entry.h"

#include <errno.h>

#include "tests/unit/unit.h"

enum {
	AX,
	DI = 5
};

static struct sampdrv_stack_copy saved = { .registers[SAMPDRV_REGISTER_IP] = 0x401002 };

START_TEST(under_fred_a_system_call_is_told_from_an_interrupt_and_from_a_new_program)
{
	saved.registers[DI] = 3;
	ck_assert(!perf_registers_are_of_system_call(&saved));
	saved.registers[AX] = -ENOSYS;
	ck_assert(perf_registers_are_of_system_call(&saved));
	saved.registers[DI] = 0;
	ck_assert(!perf_registers_are_of_system_call(&saved));
}

static bool is_distrusted(bool clock, unsigned int depth)
{
	struct events events = { .count = 1, .items[0].clock = clock };
	struct sampdrv_sample sample = { .header.type = SAMPDRV_RECORD_SAMPLE,
					 .kernel_depth = depth };

	return perf_check_join(&(struct perf_plan){ &events }, &sample, &saved,
			       &(struct cursor){}) == PERF_JOIN_STALE;
}

START_TEST(under_lockdown_a_counter_distrusts_all_that_could_be_entry_code)
{
	ck_assert(is_distrusted(false, 1));
	ck_assert(is_distrusted(false, 2));
	ck_assert(!is_distrusted(false, 0));
	ck_assert(!is_distrusted(false, 3));
	ck_assert(!is_distrusted(true, 1));
}

UNIT_MAIN("driverless entry",
	  under_fred_a_system_call_is_told_from_an_interrupt_and_from_a_new_program,
	  under_lockdown_a_counter_distrusts_all_that_could_be_entry_code)
