/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * -jit-attach: asks a running JVM or .NET process to name its code, over the runtime's own socket
 * for tools. These functions wait, so only a follower calls them. Those that return a text give
 * NULL on success, and otherwise say why the runtime gave no names.
 */
#ifndef RUNTIME_JIT_ATTACH_H
#define RUNTIME_JIT_ATTACH_H

#include "base/clock.h"
#include "runtime/jit/process.h"

#define JIT_ATTACH_TIMEOUT (20 * SECOND) /* for each step, of which there are at most two */

/*
 * Connects to the socket @name in @folder if the process itself listens there. Returns it, or -1.
 */
int jit_connect(const struct jit_process *process, int folder, const char *name);

/*
 * Sends @request, and appends at most @limit bytes of the answer, and an uncounted NUL, to @answer.
 */
bool jit_exchange(int channel, const void *request, size_t size, struct buffer *answer,
		  size_t limit);

/* With privileges: returns NULL if SIGQUIT makes this JVM listen, and otherwise a problem. */
const char *jit_java_objection(const struct jit_process *process);

/* Whether it has come far enough in starting, and runs. */
bool jit_java_is_ready(const struct jit_process *process);

/*
 * Has it write its perf map once. It is signalled only if it is ready and there is no @objection.
 */
const char *jit_java_ask(struct jit_process *process, const char *objection);

/*
 * Has it write its perf map and jitdump from now on, beginning with the code that it has. It
 * *@may_write in spite of a problem: one that is too slow to answer still obeys.
 */
const char *jit_dotnet_ask(struct jit_process *process, bool *may_write);
void jit_dotnet_stop(struct jit_process *process);

#endif
