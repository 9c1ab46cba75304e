/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Decides whether the user registers in a kernel sample can be trusted. perf gives those that were
 * last saved on the task's kernel stack. Early in the kernel's entry code they have not been saved
 * yet, and are those of an earlier entry.
 */
#ifndef SAMPLER_PERF_ENTRY_H
#define SAMPLER_PERF_ENTRY_H

#include "base/cursor.h"
#include "sampler/perf/attributes.h"

/* Makes an event that can interrupt entry code report some of the registers that it finds live. */
void perf_ask_for_live_registers(struct perf_event_attr *attributes);

/* How the kernel's frames and the user's registers fit together. */
enum perf_join {
	PERF_JOIN_VALID,
	PERF_JOIN_GAP, /* the kernel's unwinder failed at the leaf */
	PERF_JOIN_STALE, /* the registers may be an earlier entry's */
};

/* @in is the rest of the record, after its dump. */
enum perf_join perf_check_join(const struct perf_plan *plan, const struct sampdrv_sample *sample,
			       const struct sampdrv_stack_copy *saved, struct cursor *in);

/* Whether @saved are those of a system call. The zeros of the kernel's own tasks count too. */
bool perf_registers_are_of_system_call(const struct sampdrv_stack_copy *saved);

#endif
