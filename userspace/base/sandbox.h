/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Parses untrusted files in a confined worker process. It has no capabilities, and runs as the user
 * nobody if runsa can make it so. A seccomp filter lets it only compute, read the files that it was
 * given and reply. Its memory and time are limited. Its reply is as untrusted as the files.
 */
#ifndef BASE_SANDBOX_H
#define BASE_SANDBOX_H

#include "base/buffer.h"

#define SANDBOX_MEMORY_LIMIT (UINT64_C(4) << 30)
#define SANDBOX_REPLY_LIMIT (512 << 20)

struct sandbox_job {
	/* Runs in the new process, with a copy of the caller's memory. */
	void (*work)(const void *context, struct buffer *reply);
	const void *context;
	const int *files;
	size_t file_count;
	uint64_t time_limit; /* in nanoseconds; a second is added for each 4 MiB of the files */
};

/*
 * Runs @job and fills the empty @reply. Returns NULL, or what went wrong, in words that follow
 * "the parser": "crashed". It returns in time even if the process cannot be killed.
 */
const char *sandbox_run(const struct sandbox_job *job, struct buffer *reply);

/* Has this process give up all capabilities for good. Returns false if it keeps any. */
bool sandbox_drop_capabilities(void);

#endif
