/* SPDX-License-Identifier: GPL-2.0-only */
/* Following a jitdump, as Linux's tools/perf/Documentation/jitdump-specification.txt defines it. */
#ifndef RUNTIME_JIT_DUMP_H
#define RUNTIME_JIT_DUMP_H

#include "base/clock.h"
#include "runtime/jit/file.h"

struct jit_dump {
	struct jit_file file;
	bool lists_old_code; /* it was begun in a process that had code already */
	bool counts_ticks;
	bool has_odd_times;
	struct clock_moment first; /* times are on the records' clock */
	struct clock_moment now;
	struct buffer record;
	struct buffer debug_record; /* the last, which is for code still to come */
	struct jit_lines lines;
};

void jit_dump_init(struct jit_dump *dump, struct jit_process *process, struct jit_outbox *outbox);

/* Sends the names that are new. */
void jit_dump_follow(struct jit_dump *dump);

#endif
