/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A process whose true profile is known. It divides its time, and every event, between two copies
 * of one loop in runsa's own code. They are found by their place in the file, so no symbol is needed.
 */
#ifndef CLI_SELF_CHECK_WORKLOAD_H
#define CLI_SELF_CHECK_WORKLOAD_H

#include "base/worker.h"

#define WORKLOAD_HEAVY_SHARE 0.75

enum workload_part {
	WORKLOAD_ELSEWHERE,
	WORKLOAD_HEAVY,
	WORKLOAD_LIGHT,
	WORKLOAD_PART_COUNT,
};

/* Starts the zeroed @workload, which runs until it is stopped or this process dies. */
MUST_CHECK struct error *workload_start(struct worker *workload);

/* The part that has the code at @offset in runsa's file. */
enum workload_part workload_part_at(uint64_t offset);

#endif
