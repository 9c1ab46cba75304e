/* SPDX-License-Identifier: GPL-2.0-only */
/* Forks a child whose standard streams are pipes, as ssh and the runner have. */
#ifndef REMOTE_PIPES_H
#define REMOTE_PIPES_H

#include "base/memory.h"

#define PIPES_MAX 4

/*
 * Like fork(), with @count pipes between the two processes. The first three are the child's
 * standard streams, and it writes to any other through its entry in @ends. In the parent, @ends has
 * the other end of each, or -1. Those do not block, and are to be closed after a failure too.
 */
pid_t pipes_fork(int *ends, size_t count);

#endif
