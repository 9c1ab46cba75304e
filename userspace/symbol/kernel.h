/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names kernel code from the snapshots of /proc/kallsyms that a result holds. So that a result does
 * not reveal where the kernel lies, an "address" in a snapshot or a frame is an offset in the
 * kernel's image or an alias, as binary/kernel_map.h explains. Only results of runsa 0.1.0 have
 * real ones.
 */
#ifndef SYMBOL_KERNEL_H
#define SYMBOL_KERNEL_H

#include "symbol/table.h"

#define KERNEL_PAGE_SIZE 4096
/* Offsets lie below this. Aliases start here, and real addresses lie above them all. */
#define KERNEL_ALIAS_START (UINT64_C(1) << 62)

static inline bool symbol_is_kernel_address(uint64_t address)
{
	return address > INT64_MAX;
}

/* A zeroed one has no snapshots. */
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
