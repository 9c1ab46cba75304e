// SPDX-License-Identifier: GPL-2.0-only
/* Prints the counts of the test machine's PMU model as JSON. See docs/internals/test-machine.md. */
#include <stdio.h>

#include "model.h"

static const char *const names[MODEL_STATISTIC_COUNT] = {
	"instructions",	    "nmis",
	"overflows",	    "nmi_instructions",
	"nmi_msr_accesses", "nmi_apic_writes",
	"enabled_counters", "running_counters",
};

int main(void)
{
	uint64_t values[MODEL_STATISTIC_COUNT];

	if (!model_is_present()) {
		fputs("pmu_stats: this is not the test machine\n", stderr);
		return 1;
	}
	for (unsigned int i = 0; i < MODEL_STATISTIC_COUNT; i++)
		values[i] = model_statistic(i);
	for (unsigned int i = 0; i < MODEL_STATISTIC_COUNT; i++)
		printf("%s\"%s\": %lu", i ? ", " : "{", names[i], values[i]);
	puts("}");
	return 0;
}
