/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The executable mappings of one address space, which turn a sampled address into a module and an
 * offset. Spaces are counted by reference, since a sample that waits keeps a snapshot.
 */
#ifndef PROCESS_SPACE_H
#define PROCESS_SPACE_H

#include "base/vector.h"
#include "process/module.h"

/* Nothing tells of an unmapping, so a program can pile these up for as long as it runs. */
#define SPACE_MAX_MAPPINGS 65536

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t bias; /* an address less this is an offset in the module */
	struct module *module; /* a reference; NULL for generated code */
	struct module *memory; /* a reference if it may be, or is, a copy of text; else NULL */
	bool is_unverified; /* that is still to be found out */
};

struct space {
	uint64_t id;
	uint64_t version; /* its owner's, for whatever is remembered of its addresses */
	uint64_t last_used;
	uint64_t map_time; /* of its last mapping record */
	uint64_t load_time; /* likewise of a file */
	size_t references;
	struct space *snapshot; /* a reference to the last that was made, or NULL */
	VECTOR(struct mapping) mappings; /* in order, and none overlaps another */
	enum jit_runtime runtime;
	bool has_generated_code;
	struct module
		*inherited; /* a reference to the generated code that it got by a fork, or NULL */
	uint64_t fork_time; /* as of when it has that */
	struct module *generated; /* made when first needed */
	uint64_t unverified_start; /* every such mapping is between these; both are 0 for none */
	uint64_t unverified_end;
	uint64_t next_telling; /* when the driver may next be told of verified ones; 0 for none */
};

static inline bool mapping_is_generated(const struct mapping *mapping)
{
	return !mapping->module || mapping->module->kind == RESULT_MODULE_ANONYMOUS;
}

static inline bool mapping_is_named_by_runtime(const struct mapping *mapping)
{
	return !mapping->module || mapping->module->is_precompiled;
}

/* Starts as a copy of @parent, unless that is NULL. */
NEVER_NULL struct space *space_create(uint64_t id, const struct space *parent);
void space_put(struct space *space);

static inline void space_cleanup(struct space **space)
{
	space_put(*space);
}

/* It was made from @parent by a fork at @time. */
void space_inherit(struct space *space, const struct space *parent, uint64_t time);

/* Returns a reference to a copy that will not change. */
NEVER_NULL struct space *space_snapshot(struct space *space);

/*
 * Takes over the references in @mapping, which replaces whatever was in its range. Returns
 * false if there was no room for it; what it replaces is gone all the same.
 */
bool space_map(struct space *space, struct mapping mapping);
void space_unmap(struct space *space, uint64_t start, uint64_t end);

/* For the mapping at @address. */
void space_mark_verified(struct space *space, uint64_t address);

/* Returns NULL where nothing is known. */
const struct mapping *space_find(const struct space *space, uint64_t address);

/* The first mapping with an address from @start to before @end, or NULL. */
const struct mapping *space_first_in(const struct space *space, uint64_t start, uint64_t end);

#define space_for_each_in(item, space, from, to)                                 \
	for (const struct mapping *item = space_first_in(space, from, to); item; \
	     item = space_first_in(space, item->end, to))

/* The bytes of all its mappings below the kernel. */
uint64_t space_size(const struct space *space);

/* The module of all its generated code. */
NEVER_NULL struct module *space_generated(struct space *space);

#endif
