// SPDX-License-Identifier: GPL-2.0-only
/*
 * With many CPUs to each of the host's, one that spins mostly waits for one that is not running,
 * and would do so for its whole time slice. So it gives way, as it would under a hypervisor.
 */
#include "qemu/osdep.h"

#include "pmu.h"

#include "hw/boards.h"

#define CROWD 4

static bool is_crowded(void)
{
	cpu_set_t allowed;

	return !sched_getaffinity(0, sizeof(allowed), &allowed) &&
	       current_machine->smp.cpus >= CROWD * (unsigned int)CPU_COUNT(&allowed);
}

void pmu_pause(void)
{
	static __thread bool has_looked, gives_way;

	if (!has_looked) {
		gives_way = qemu_tcg_mttcg_enabled() && is_crowded();
		has_looked = true;
	}
	if (gives_way)
		sched_yield();
}
