/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a result holds in place of kernel addresses, which would give away where KASLR put the code.
 *
 * An address in the kernel's image becomes its offset from the start of the text. No one base can
 * serve for modules and BPF programs: their area is nearly fixed, so their distance from the image
 * tells its slide, and they come and go before anyone has read where they lie. Each of their pages
 * gets an alias instead, by a cipher whose key is never stored. That takes no knowledge of the
 * code, so a frame and a later copy of the symbols always agree.
 */
#ifndef BINARY_KERNEL_MAP_H
#define BINARY_KERNEL_MAP_H

#include "base/buffer.h"

#define KERNEL_SYMBOLS "/proc/kallsyms"
#define KERNEL_MAP_RECENT_PAGES 1024

/* It belongs to one collection, and must never be stored. */
struct kernel_layout {
	uint64_t text; /* the address of the image's text; 0 if that is hidden */
	uint32_t key[4];
};

struct kernel_map {
	struct kernel_layout layout;
	struct page_alias {
		uint64_t page;
		uint64_t alias;
	} recent[KERNEL_MAP_RECENT_PAGES];
};

/* Reads only the first lines of @symbols, which is /proc/kallsyms or NULL. */
void kernel_map_init(struct kernel_map *map, FILE *symbols);

/* A frame's offset, for a kernel @address. */
uint64_t kernel_map_offset(struct kernel_map *map, uint64_t address);

/* A copy of the symbols on its way to a result. Set the layout, and zero the rest. */
struct kernel_listing {
	const struct kernel_layout *layout;
	struct buffer ready; /* lines for the result, which the caller may take at any time */
	struct buffer held; /* those outside the image, until their ends are known */
};

/* Takes one line of /proc/kallsyms, of @size bytes with its newline. */
void kernel_listing_add(struct kernel_listing *listing, const char *line, size_t size);

/* After the last line. */
void kernel_listing_finish(struct kernel_listing *listing);
void kernel_listing_deinit(struct kernel_listing *listing);

#endif
