/* SPDX-License-Identifier: GPL-2.0-only */
/* The driver's walk and the collector's, put together as in a collection, over any memory and code. */
#ifndef TESTS_WALKERS_H
#define TESTS_WALKERS_H

#include "driver/code/rows.h"
#include "driver/stack/walk.h"
#include "driver/stack/walk_env.h"
#include "unwind/walk.h"

struct module {
	struct unwind_table table;
	struct sampdrv_row *rows;
	size_t row_count;
	bool withheld; /* the driver does not have the rows yet */
};

struct range {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	struct module *module;
};

struct subject {
	struct unwind_code code;
	VECTOR(struct range) ranges;
	uint64_t salt;
	/* Returns how many bytes, from the first on, could be read. */
	size_t (*read)(void *buffer, uint64_t address, size_t size);
	uint64_t registers[SAMPDRV_REGISTER_COUNT];
	bool has_live_memory; /* the collector may read beyond its copy */
	uint64_t copy_end; /* a copy that would be huge gets a few pages */
};

struct stack {
	struct unwind_frames frames;
	enum sampdrv_stack_end end;
};

/* The table's bytes must be sound, and outlive the module. */
void module_init(struct module *module, const struct buffer *table);
void module_deinit(struct module *module);

/* For `code.find`. */
enum unwind_finding subject_find(struct unwind_code *code, uint64_t address,
				 const struct unwind_table **table, uint64_t *offset);

/* For `code.look_ahead`. */
struct frame subject_look_ahead(struct unwind_code *code, uint64_t address);

/* The collector alone, from the leaf, in a copy that starts @red_zone below the stack pointer. */
void walk_in_copy(struct subject *subject, size_t red_zone, struct stack *stack);

/* The driver, and then the collector if it is needed. Returns the depth at which it was, or 0. */
size_t walk_in_driver(struct subject *subject, struct sampdrv_walker *walker, struct stack *stack);

bool frames_start_with(const struct unwind_frames *frames, const struct unwind_frames *start);
bool frames_equal(const struct unwind_frames *a, const struct unwind_frames *b);

/* A number below @limit, from a sequence that *@seed decides. */
uint64_t random_below(uint64_t *seed, uint64_t limit);

#endif
