/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A queue of modules whose files are wanted, and the helper process that works through it. A helper
 * that crashes or falls silent is abandoned, at the cost of that one module, and another takes over.
 */
#ifndef BINARY_COPIER_H
#define BINARY_COPIER_H

#include "base/helper.h"
#include "base/vector.h"
#include "binary/copy.h"
#include "sampler/sampler.h"

#define COPIER_MAX_JOBS 16384 /* a file that finds no room is asked for at its next sample */

struct copy_job {
	struct module *module;
	uint64_t start;
	uint64_t end;
	uint32_t pid;
	uint32_t tid;
	int held; /* an O_PATH descriptor of the file, or -1; the copier sets it */
};

/* What a helper needs to find the job's file. */
struct copy_request copy_job_request(const struct copy_job *job);

/* What the helper does with each module: see copy_serve(). */
typedef void copier_service(int channel, const struct result_directory *directory);

struct copy_outcome {
	struct module *module; /* a reference */
	struct copy_reply reply;
	int fd; /* that came with the reply, or -1 */
};

struct copier {
	copier_service *serve;
	const struct result_directory *directory;
	VECTOR(struct copy_job) jobs; /* the first is the helper's, if it is busy */
	bool busy;
	bool out_of_time; /* once set, every job fails at once */
	pid_t helper;
	int channel; /* readable when copier_poll() has news; or -1 */
	uint64_t last_heard;
	struct copy_reply reply; /* so far */
	struct lingering stuck;
	uint32_t sweep; /* these three are for the helper to hear of */
	struct kernel_layout layout;
	uint64_t total_size;
	int write_failure; /* the first errno in writing to the result */
};

void copier_init(struct copier *copier, const struct result_directory *directory,
		 copier_service *serve);
void copier_deinit(struct copier *copier);

/*
 * Takes a reference of its own to the job's module, and the file from @sampler if that holds it.
 * @sampler may be NULL.
 */
void copier_add(struct copier *copier, struct copy_job job, struct sampler *sampler,
		bool keep_holding);

/* Moves the work on, without waiting. Returns whether a job has ended, with its @outcome. */
bool copier_poll(struct copier *copier, struct copy_outcome *outcome);

#endif
