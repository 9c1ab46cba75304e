/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Naming kernel code from snapshots of /proc/kallsyms. A zeroed struct has none. In a snapshot and
 * in a frame, an "address" is an offset in the image or an alias, as binary/kernel_map.h explains.
 * Only the results of runsa 0.1.0 have real ones.
 */
#ifndef SYMBOL_KERNEL_H
#define SYMBOL_KERNEL_H

#include "symbol/table.h"

#define KERNEL_PAGE_SIZE 4096
#define KERNEL_ALIAS_START \
	(UINT64_C(1) << 62) /* offsets lie below, and real addresses above all aliases */

static inline bool symbol_is_kernel_address(uint64_t address)
{
	return address > INT64_MAX;
}

struct symbol_kernel {
	VECTOR(struct symbol_table) snapshots;
	struct strings texts; /* which the symbols point into */
	size_t text_size;
};

/* Fills the empty @table with the functions in @text, which is cut up and must outlive it. */
void symbol_kernel_parse(char *text, struct symbol_table *table);

/* Adds the snapshot that @fd holds, in zstd. Returns NULL, or in words why it is of no use. */
const char *symbol_kernel_add(struct symbol_kernel *kernel, int fd);

/* The symbol at @address; or NULL if no snapshot has one there, or if two disagree. */
const struct symbol *symbol_kernel_find(const struct symbol_kernel *kernel, uint64_t address);

/* Where @symbol lives, to be freed: "vmlinux", "ext4.ko" or "[bpf]". */
NEVER_NULL char *symbol_kernel_module_name(const struct symbol *symbol);

void symbol_kernel_deinit(struct symbol_kernel *kernel);

#endif
