/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A queue of modules whose files are needed, and the worker process that handles them one at a
 * time. The worker copies each file into the result (copy.h), compiles its unwind table (compile.h)
 * or compares it with memory (text_compare.h). A worker that crashes or times out fails that one
 * module, and a new worker takes the next.
 */
#ifndef BINARY_COPIER_H
#define BINARY_COPIER_H

#include "base/vector.h"
#include "base/worker.h"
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

/* Describes the job to a worker, with all that it needs to find the file. */
struct copy_request copy_job_request(const struct copy_job *job);

/* The body of the worker, such as copy_serve(). @directory is the struct result_directory. */
typedef void copier_service(int channel, const void *directory);

struct copy_outcome {
	struct module *module; /* a reference */
	struct copy_reply reply;
	int fd; /* that came with the reply, or -1 */
};

/* Set the first two, and zero the rest. */
struct copier {
	copier_service *serve;
	const struct result_directory *directory;
	VECTOR(struct copy_job) jobs; /* the first is with the worker, if that is busy */
	bool busy;
	bool out_of_time; /* once set, every job fails at once */
	struct worker worker; /* call copier_poll() when its descriptor or its deadline says so */
	struct copy_reply reply; /* the latest about the job in progress */
	uint32_t sweep; /* these three go into each struct copy_request */
	struct kernel_layout layout;
	uint64_t total_size;
	int write_failure; /* the first errno in writing to the result */
};

void copier_deinit(struct copier *copier);

/*
 * Takes a reference of its own to the job's module, and the file from @sampler if that holds it.
 * @sampler may be NULL.
 */
void copier_add(struct copier *copier, struct copy_job job, struct sampler *sampler,
		bool keep_holding);

/*
 * Sends and receives what it can, without waiting. If a job has ended, fills @outcome and returns
 * true.
 */
bool copier_poll(struct copier *copier, struct copy_outcome *outcome);

#endif
