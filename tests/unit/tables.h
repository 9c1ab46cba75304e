/* SPDX-License-Identifier: GPL-2.0-only */
/* Unwind tables of real files, and libdw's opinion of them. */
#ifndef TESTS_TABLES_H
#define TESTS_TABLES_H

#include "tests/unit/recording.h"
#include "unwind/compile.h"

#define SYSTEM_LIBRARIES "/usr/lib/x86_64-linux-gnu/"
#define COMPILED CLEANUP(compiled_deinit) struct compiled

struct compiled {
	struct object object;
	struct buffer bytes;
	struct unwind_table table;
};

/* The table must be sound. The second takes over @bytes, which are from malloc(). */
struct compiled compile_file(const char *path);
struct compiled compile_memory(void *bytes, size_t size);
void compiled_deinit(struct compiled *compiled);

const struct unwind_rule *rule_at(const struct compiled *compiled, uint64_t address);

/* The driver's rule in words, such as "sp+16", "bp+16 saved" or "none". Lasts until the next call. */
const char *driver_rule_at(const struct compiled *compiled, uint64_t address);

/* In the disassembly of @function, the address of the first line that matches the ERE @pattern. */
uint64_t address_in(const char *path, const char *function, const char *pattern);

/* Writes @path to @copy as a file without section headers. */
void copy_without_sections(const char *path, const char *copy);

enum likeness {
	SAME_RULES, /* for every register */
	SAME_CALLER, /* where the table has a rule, it finds the same CFA and rbp */
	SAME_CFA,
};

struct agreement {
	size_t compared; /* bytes of code for which libdw has a rule */
	size_t ruled; /* those of them for which the table has one */
	size_t framed; /* those where it is from rbp */
};

/* Fails unless each row is like what libdw reads in @reference, a file with the same code. */
struct agreement assert_agrees(const struct compiled *compiled, const struct object *reference,
			       enum likeness likeness);

#endif
