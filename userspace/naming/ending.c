// SPDX-License-Identifier: GPL-2.0-only
#include "naming/ending.h"

#include <strings.h>

// clang-format off
const struct profile_ending profile_endings[PROFILE_ENDING_COUNT] = {
	[RESULT_STACK_LEAF_ONLY] = { "leaf-only", NULL,
		"no callers were asked for, or the event is precise",
		"collect without -no-stacks, and without :p" },
	[RESULT_STACK_WHOLE] = { "whole" },
	[RESULT_STACK_TOO_DEEP] = { "truncated", "[truncated]",
		"the stack is deeper than the limit, so only its innermost frames were kept",
		"-report callers shows which functions recurse" },
	[RESULT_STACK_NO_RULE] = { "no-unwind-data", "[broken: no unwind data]",
		"the code has no unwind data, and neither it nor a frame pointer showed its caller",
		"build it with -fasynchronous-unwind-tables, or have it keep frame pointers" },
	[RESULT_STACK_UNREADABLE] = { "unreadable", "[broken: unreadable stack]",
		"a page of the stack was absent: never touched, swapped out, or gone with its process",
		"use the driver's samplers, and keep the target out of swap" },
	[RESULT_STACK_BAD_FRAME] = { "bad-frame", "[broken: bad frame]",
		"a frame led to no caller, as where code switches stacks or its unwind data is wrong",
		"give assembly code CFI directives, and have generated code keep frame pointers" },
	[RESULT_STACK_SHORT_COPY] = { "short-copy", "[broken: stack copy too short]",
		"the stack was unwound from a copy, which ended first or found no room",
		"collect for longer, as root, or with a larger -buffer-size" },
	[RESULT_STACK_NO_TABLE] = { "no-table", "[broken: unwind data not loaded]",
		"the file's unwind data could not be read in time",
		"check that the file can be read, or collect for longer" },
	[RESULT_STACK_IN_KERNEL] = { "in-kernel", "[broken: in the kernel]",
		"the kernel was being entered or switching tasks, or its unwinder may have missed frames",
		"use the driver's samplers; an event with :u leaves the kernel out" },
	[RESULT_STACK_32_BIT] = { "32-bit", "[broken: 32-bit code]",
		"the stacks of 32-bit programs are not unwound",
		"profile a 64-bit build" },
	[RESULT_STACK_OTHER_STACK] = { "other-stack", "[broken: callers on another stack]",
		"the callers are on another stack, as a goroutine's or a signal's, and only one is copied",
		"collect for longer and as root; without the driver, on one target at the default rate" },
	[PROFILE_ENDING_OTHER] = { "other", "[broken: unknown reason]",
		"this version does not know the reason that was recorded",
		"open the result with a newer runsa" },
	[PROFILE_ENDING_LOST] = { "lost", "[broken: callers lost]",
		"the callers were in a damaged or missing part of the result",
		"copy the result again, or collect anew" },
};
// clang-format on

unsigned int profile_ending_of(uint32_t recorded)
{
	if (recorded < PROFILE_ENDING_OTHER && profile_endings[recorded].name)
		return recorded;
	return PROFILE_ENDING_OTHER;
}

struct error *profile_ending_find(const char **text)
{
	const char *names[PROFILE_ENDING_COUNT + 1] = {};

	for (size_t i = 0, count = 0; i < PROFILE_ENDING_COUNT; i++) {
		const char *name = profile_endings[i].name;

		if (!name)
			continue;
		if (!strcasecmp(*text, name) ||
		    !strcasecmp(*text, profile_endings[i].root ?: name)) {
			*text = name;
			return NULL;
		}
		names[count++] = name;
	}
	return error_offer(error_usage("no stack can end as '%s'", *text), names);
}
