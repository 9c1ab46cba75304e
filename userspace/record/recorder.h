/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The recorder turns a sampler's records into those of a result. It follows the sideband, so it
 * knows each process's mappings at the time of a sample, and resolves each frame there and then to a
 * module and an offset. A result therefore needs no mappings. Worker processes copy the sampled
 * files into it and compile their unwind tables, and a sample that needs one waits in a backlog.
 */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "record/feature.h"
#include "record/retained.h"

/*
 * Needs the request, sampler, containers and directory of @context, and sets its recorder, sink,
 * tasks, contents and writer. The sink takes sideband records from here on.
 */
void recorder_create(struct feature_context *context);

/* Comes after features_destroy(). Accepts NULL. */
void recorder_destroy(struct recorder *recorder);

/* The work of the recorder's worker processes, and forgetting what has ended. */
extern const struct feature recorder_feature;

/* After the listing: waits for the targets' unwind tables, until @timeout or a signal. */
void recorder_prepare(struct recorder *recorder, struct loop *loop, uint64_t timeout);

/* Opens the first segment. The sink takes samples from here on. */
void recorder_begin(struct recorder *recorder, const struct result_run *run);

/* Between drains: closes the segment, and opens the next. */
void recorder_next_segment(struct recorder *recorder);

/* Whether writing to the result has failed. The error is handed over once. */
bool recorder_has_failed(const struct recorder *recorder);
MUST_CHECK struct error *recorder_take_error(struct recorder *recorder);

/* The rest is for features. The numbers that these return are valid until the segment ends. */

/* Defines a thread of which the sideband does not tell, with its cgroup. Returns its number. */
uint32_t recorder_add_thread(struct recorder *recorder, const struct result_thread *thread);

/* Returns the thread, whose `number` is valid. */
struct thread *recorder_find_thread(struct recorder *recorder, uint32_t pid, uint32_t tid,
				    uint64_t cgroup);

/*
 * Returns the number of the stack with which a thread left its CPU. If that must wait for an
 * unwind table it is RESULT_LATE_STACK, and the recorder adds a RESULT_SWITCH_STACK later.
 */
uint32_t recorder_number_stack(struct recorder *recorder, const struct sampdrv_sample *out);

/* Whether samples that have been drained are still to be written. */
bool recorder_has_backlog(const struct recorder *recorder);

/* Whether those, or the files that samples need, are still to reach the result. */
bool recorder_awaits_workers(const struct recorder *recorder);

#endif
