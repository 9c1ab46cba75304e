/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The names of one address space's generated code. All that are current are kept here, and a
 * segment gets only those that its samples may need.
 */
#ifndef RUNTIME_JIT_TABLE_H
#define RUNTIME_JIT_TABLE_H

#include "base/map.h"
#include "result/writer.h"

#define JIT_MAX_NAME_LENGTH 4096 /* longer names and file names are cut */
#define JIT_MAX_LINES 16384
#define JIT_MAX_CODE_SIZE (UINT64_C(1) << 32)
#define JIT_TABLE_MEMORY (128 << 20)

/* A name for some code. Whatever it overlaps has ended by then. */
struct jit_name {
	uint64_t start;
	uint64_t size;
	uint64_t time; /* on the records' clock; 0 if it was there before the collection */
	const char *name; /* "" if the code is gone; then a size of 0 means whatever is at @start */
	size_t line_count;
	const struct result_line *lines; /* in any order */
	uint64_t moved_from; /* unless 0, the name and lines are those of the code there */
	uint32_t flags; /* RESULT_CODE_UNTIMED and RESULT_CODE_PREDATES */
	uint64_t earliest; /* if untimed */
};

/* A zeroed table, with its writer set, is empty. */
struct jit_table {
	struct result_writer *writer;
	uint32_t module; /* its id; until that is set, nothing is written */
	void *trees[2]; /* of pieces that do not overlap: the timed and the untimed */
	struct map sampled; /* a set of granules */
	uint64_t piece_count; /* ever */
	size_t memory;
	uint32_t segment;
	size_t written; /* in that segment */
	bool overflowed; /* it had too many names, and closed itself */
	bool closed;
};

/* Orders two struct result_line by their offsets, for qsort(). */
int jit_compare_lines(const void *first, const void *second);

void jit_table_deinit(struct jit_table *table);

/* Every sample before @settled has been passed to jit_table_sample(). @name may be anything. */
void jit_table_add(struct jit_table *table, const struct jit_name *name, uint64_t settled);

/* A frame of this segment is at @address. */
void jit_table_sample(struct jit_table *table, uint64_t address);

/*
 * Fills @name with what @parent had at @address when it forked at @time, unless @table has a name
 * of its own there. Returns whether there is one. It is good until @parent changes.
 */
bool jit_table_inherit(const struct jit_table *table, const struct jit_table *parent,
		       uint64_t address, uint64_t time, struct jit_name *name);

/* No name will be taken after @time, so the names that are known then must not outlast it. */
void jit_table_close(struct jit_table *table, uint64_t time);

#endif
