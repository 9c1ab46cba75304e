/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notices when the kernel has loaded modules or BPF programs that the result's last copy of its
 * symbols lacks, so that they can be copied again. A struct kernel_code starts zeroed.
 */
#ifndef BINARY_KERNEL_CODE_H
#define BINARY_KERNEL_CODE_H

#include "base/vector.h"

struct code_range {
	uint64_t start;
	uint64_t end;
};

NAMED_VECTOR(code_ranges, struct code_range);

struct kernel_code {
	uint64_t modules; /* a hash of their names and addresses, at the last copy */
	uint32_t last_program;
	struct code_ranges new_programs;
	VECTOR(uint64_t) addresses; /* sampled since the last look */
};

/* Appends the code of each BPF program above the id *@last, and moves that on. Needs root. */
void kernel_code_list_programs(uint32_t *last, struct code_ranges *ranges);

/* Call this just before the symbols are copied. */
void kernel_code_reset(struct kernel_code *code);
void kernel_code_deinit(struct kernel_code *code);

void kernel_code_note_sample(struct kernel_code *code, uint64_t address);

/*
 * Whether a sample has fallen in a new BPF program. Each container's start loads one, so a new
 * program matters only once it is sampled.
 */
bool kernel_code_has_sampled_new_program(struct kernel_code *code);

/* Whether the set of modules has changed. This reads a file, so call it only now and then. */
bool kernel_code_has_other_modules(const struct kernel_code *code);

#endif
