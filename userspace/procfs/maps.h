/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Parses /proc/PID/maps. Reading it takes the process's mmap lock, and so can wait for as long as
 * one of its threads waits for a filesystem.
 */
#ifndef PROCFS_MAPS_H
#define PROCFS_MAPS_H

#include "base/vector.h"

struct proc_mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t inode; /* or 0 */
	uint32_t device;
	bool is_writable;
	bool is_executable;
	bool is_shared;
	const char *path; /* as the kernel shows it, perhaps empty */
};

/* A zeroed one is empty. */
struct proc_maps {
	struct proc_mapping *items; /* in order, and none overlaps another */
	size_t count;
	size_t capacity;
	char *text;
};

/* Takes over @text, which may be NULL. */
struct proc_maps proc_maps_parse(char *text);

/* Empty if the task is gone, or may not be looked into. */
struct proc_maps proc_maps_read(uint32_t tid);
void proc_maps_deinit(struct proc_maps *maps);

/* The first that ends after @address, or NULL. */
const struct proc_mapping *proc_maps_next(const struct proc_maps *maps, uint64_t address);

/* Whether it is a file's, and not memory that only the kernel keeps as a file. */
bool proc_mapping_is_file(const struct proc_mapping *mapping);
bool proc_mapping_is_memfd(const struct proc_mapping *mapping);

/* What may be a segment of a program or library shortly before (@step -1) or after (1); or NULL. */
const struct proc_mapping *proc_maps_segment_beside(const struct proc_maps *maps,
						    const struct proc_mapping *mapping, int step);

/* Whether @mapping lies where the files around it would have their text. */
bool proc_maps_is_among_segments(const struct proc_maps *maps, const struct proc_mapping *mapping);

#endif
