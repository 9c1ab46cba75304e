/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A follower is a worker process that reads the names which one JIT runtime gives its generated
 * code, from its perf map or jitdump. It runs as that process's user, and looks only inside its
 * root. If it stalls or crashes, only those names are lost.
 */
#ifndef RUNTIME_JIT_FOLLOW_H
#define RUNTIME_JIT_FOLLOW_H

#include <limits.h>

#include "runtime/jit/process.h"

struct jit_request {
	bool was_sampled; /* in generated code, since the last request */
	uint64_t dump_start; /* its jitdump's mapping, if it has one */
	uint64_t dump_end;
	char dump_path[PATH_MAX];
};

/*
 * The body of the worker; @target is a struct jit_target.
 * Sends messages until the process ends or no more requests can come, and undoes what it asked the
 * runtime for. The first request must be on its way. Frees nothing, so the caller is to exit.
 */
void jit_follow(int channel, const void *target);

#endif
