/* SPDX-License-Identifier: GPL-2.0-only */
/* Following a perf map: lines of "START SIZE name", which say nothing of time. */
#ifndef RUNTIME_JIT_MAP_H
#define RUNTIME_JIT_MAP_H

#include "runtime/jit/file.h"

struct jit_map {
	struct jit_file file;
	uint64_t known_time; /* what is not sent yet came after this */
	uint64_t good_lines;
	uint64_t bad_lines;
};

void jit_map_init(struct jit_map *map, struct jit_process *process, struct jit_outbox *outbox);

/* Sends the names that are new. */
void jit_map_follow(struct jit_map *map);
void jit_map_finish(const struct jit_map *map);

#endif
