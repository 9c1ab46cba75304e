// SPDX-License-Identifier: GPL-2.0-only
#include "procfs/cpu_time.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>

#include "base/clock.h"
#include "base/text.h"

enum field {
	USER,
	NICE,
	SYSTEM,
	IDLE,
	IO_WAIT,
	INTERRUPTS,
	SOFT_INTERRUPTS,
	STOLEN,
	GUEST,
	NICE_GUEST,
	FIELD_COUNT,
};

static void add_line(struct cpu_time *time, char *numbers)
{
	uint64_t fields[FIELD_COUNT], tick = SECOND / sysconf(_SC_CLK_TCK);

	for (size_t i = 0; i < FIELD_COUNT; i++)
		fields[i] = strtoull(numbers, &numbers, 10) * tick;
	time->user += fields[USER] + fields[NICE];
	time->kernel += fields[SYSTEM] + fields[INTERRUPTS] + fields[SOFT_INTERRUPTS];
	time->away += fields[IDLE] + fields[IO_WAIT] + fields[STOLEN];
	time->guest += fields[GUEST] + fields[NICE_GUEST];
}

struct cpu_reading cpu_time_read(const struct cpu_mask *cpus, struct cpu_time *by_cpu,
				 uint32_t limit)
{
	AUTO_FCLOSE FILE *file = fopen("/proc/stat", "re");
	struct cpu_reading reading = { .time.clock = clock_now() };
	struct statfs filesystem;
	char line[512];

	for (uint32_t cpu = 0; cpu < limit; cpu++)
		by_cpu[cpu] = (struct cpu_time){};
	/* Some containers are shown a file that tells only of their own CPUs. */
	if (!file || fstatfs(fileno(file), &filesystem) || filesystem.f_type != PROC_SUPER_MAGIC)
		return reading;
	while (fgets(line, sizeof(line), file) && text_starts_with(line, "cpu")) {
		char *numbers = line + strlen("cpu");
		bool is_sum = *numbers == ' ';
		uint64_t cpu = is_sum ? limit : strtoul(numbers, &numbers, 10);

		if (!is_sum && !cpu_mask_has(cpus, cpu))
			continue;
		reading.cpu_count += !is_sum;
		/* The kernel's own sum is rounded only once. */
		if (is_sum != cpus->limited)
			add_line(&reading.time, numbers);
		if (cpu < limit) {
			by_cpu[cpu].clock = reading.time.clock;
			add_line(&by_cpu[cpu], numbers);
		}
	}
	return reading;
}
