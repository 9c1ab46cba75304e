/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records how many cycles each CPU counted in how much time, about once a second. That is what turns
 * samples of cycles into CPU time where cores differ in speed and change it.
 */
#ifndef CPUTIME_SPEEDS_H
#define CPUTIME_SPEEDS_H

#include "procfs/cpu_time.h"
#include "result/writer.h"
#include "sampler/sampler.h"

/* A CPU's totals at one moment. */
struct cpu_totals {
	uint64_t moment; /* on the records' clock; 0 if they are not known */
	uint64_t cycles;
	uint64_t stored;
	uint64_t enabled_time;
	struct cpu_time spent;
};

/* Zeroed, it records nothing. */
struct cpu_speeds {
	struct sampler *sampler;
	const struct cpu_mask *cpus;
	uint32_t event;
	uint32_t modes; /* that it counts: SAMPDRV_EVENT_* */
	enum sampler_reach reach; /* the sampler's, at the last records */
	struct cpu_totals *recorded; /* by CPU: where its next record begins */
	struct cpu_time *spent; /* by CPU, at the last look */
	uint64_t look_time; /* or 0, once that look has been recorded */
};

/* @event counts cycles. */
void cpu_speeds_init(struct cpu_speeds *speeds, struct sampler *sampler,
		     const struct sampler_request *request, uint32_t event);
void cpu_speeds_deinit(struct cpu_speeds *speeds);

/* Just before the sampler starts, each time. */
void cpu_speeds_begin(struct cpu_speeds *speeds);

/* Notes how long the CPUs have worked: between drains, or right after a pause. */
void cpu_speeds_look(struct cpu_speeds *speeds);

/*
 * Adds the records up to the last look, once the samples until then have been drained. Where one
 * mode is counted and only for the targets, @user_share is that of user mode in their time.
 */
void cpu_speeds_record(struct cpu_speeds *speeds, struct result_writer *writer, double user_share);

#endif
