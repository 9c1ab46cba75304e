// SPDX-License-Identifier: GPL-2.0-only
#include "procfs/cpu_mask.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"

#define CPU_DIRECTORY "/sys/devices/system/cpu/"

static bool add_range(struct cpu_mask *mask, const char *text)
{
	CLEANUP(strings_deinit) struct strings ends = {};
	uint64_t first, last;

	text_split(text, "-", &ends);
	if (ends.count != (strchr(text, '-') ? 2 : 1) || strchr(text, '-') != strrchr(text, '-') ||
	    !text_to_number(ends.items[0], &first) ||
	    !text_to_number(ends.items[ends.count - 1], &last) || first > last ||
	    last >= RESULT_MAX_CPUS || strpbrk(text, "xX"))
		return false;
	for (uint64_t cpu = first; cpu <= last; cpu++)
		mask->bits[cpu / 8] |= 1U << cpu % 8;
	return true;
}

static bool read_list(struct cpu_mask *mask, const char *text)
{
	CLEANUP(strings_deinit) struct strings ranges = {};

	*mask = (struct cpu_mask){ .limited = true };
	text_split(text, ",", &ranges);
	vector_for_each(range, &ranges)
		if (!add_range(mask, *range))
			return false;
	return ranges.count;
}

/* Where /sys does not tell, the CPUs are taken to be numbered from 0 without a gap. */
char *cpu_mask_read_machine(struct cpu_mask *mask, const char *name)
{
	char *text = file_read_text(CPU_DIRECTORY "%s", name);

	if (text && read_list(mask, text))
		return text;
	free(text);
	text = xasprintf("0-%ld", MAX(sysconf(_SC_NPROCESSORS_CONF), 1) - 1);
	read_list(mask, text);
	return text;
}

static struct error *check_machine(const struct cpu_mask *mask)
{
	struct cpu_mask present, online;
	AUTO_FREE char *present_text = cpu_mask_read_machine(&present, "present");
	AUTO_FREE char *online_text = cpu_mask_read_machine(&online, "online");
	bool any_online = false;

	for (uint32_t cpu = 0; cpu < RESULT_MAX_CPUS; cpu++) {
		if (!cpu_mask_has(mask, cpu))
			continue;
		if (!cpu_mask_has(&present, cpu))
			return error_remedy(error_usage("this machine has no CPU %u", cpu),
					    "give -cpu-mask some of %s", present_text);
		any_online |= cpu_mask_has(&online, cpu);
	}
	return any_online ? NULL :
			    error_remedy(error_new("no CPU in -cpu-mask is online"),
					 "give some of %s", online_text);
}

struct error *cpu_mask_parse(struct cpu_mask *mask, const char *text)
{
	*mask = (struct cpu_mask){};
	if (!strcasecmp(text, "all"))
		return NULL;
	if (read_list(mask, text))
		return check_machine(mask);
	return error_remedy(error_usage("-cpu-mask cannot be '%s'", text),
			    "give a list of CPUs' numbers, such as 2-8,10");
}

char *cpu_mask_describe(const struct cpu_mask *mask)
{
	CLEANUP(buffer_deinit) struct buffer list = {};

	for (uint32_t first = 0, last; first < RESULT_MAX_CPUS; first = last + 1) {
		last = first;
		if (!cpu_mask_has(mask, first))
			continue;
		while (last + 1 < RESULT_MAX_CPUS && cpu_mask_has(mask, last + 1))
			last++;
		text_append(&list, "%s%u", list.count ? "," : "", first);
		if (last > first)
			text_append(&list, "-%u", last);
	}
	return xasprintf("CPU%s %s", strpbrk(buffer_text(&list), ",-") ? "s" : "",
			 buffer_text(&list));
}
