/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of functions and lines that every Go program carries, stripped or not: its pclntab. */
#ifndef OBJECT_GO_H
#define OBJECT_GO_H

#include "object/object.h"

enum object_go_layout {
	GO_1_2,
	GO_1_16,
	GO_1_18, /* and later */
};

struct object_go {
	enum object_go_layout layout;
	bool has_start_lines; /* from Go 1.20 */
	size_t pointer_size;
	size_t function_count; /* 0 if the file has no table */
	uint64_t text; /* what functions' addresses count from */
	struct cursor index; /* each function's address and place, in order; then the last's end */
	struct cursor functions;
	struct cursor names;
	struct cursor unit_files; /* places in @files, in one run for each compilation unit */
	struct cursor files;
	struct cursor programs;
};

struct object_go_function {
	const char *name; /* lasts as long as the object */
	uint64_t address;
	uint64_t room; /* up to the next function */
	uint32_t size_program; /* how far rsp is below the return address */
	uint32_t file_program;
	uint32_t line_program;
	uint32_t unit;
	uint8_t flags; /* 0 before Go 1.17 */
};

#define OBJECT_GO_TOP_FRAME 1
#define OBJECT_GO_WRITES_SP 2

/* One of Go's pc-value tables, which gives a value to each run of a function's code in turn. */
struct object_go_program {
	struct cursor in;
	int32_t value;
	uint64_t end; /* of the run, from the function's start */
};

/* @go points into @object, and holds nothing to free. */
void object_go_init(struct object_go *go, const struct object *object);

/* @number is below the function count. Functions are in order of address. */
void object_go_get(const struct object_go *go, size_t number, struct object_go_function *function);

/* The program at @place, before its first step. */
struct object_go_program object_go_program(const struct object_go *go, uint32_t place);

/* Goes on to the next run. False if there is none. */
bool object_go_program_step(struct object_go_program *program);

/* Finds the function whose code holds @address. False if there is none. */
bool object_go_find(const struct object_go *go, uint64_t address,
		    struct object_go_function *function);

/* The line of @address in @function, and its @file; or 0. */
uint32_t object_go_line(const struct object_go *go, const struct object_go_function *function,
			uint64_t address, const char **file);

#endif
