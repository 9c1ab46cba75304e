/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the function at an address of an ELF file. It tries the symbols of the file and of its
 * debug files, then PLT stubs, then Go's function table. Code that none of them covers is bounded
 * by its .eh_frame entry, or else by its control flow. For use inside a sandbox.
 */
#ifndef SYMBOL_FILE_H
#define SYMBOL_FILE_H

#include "object/go.h"
#include "object/split.h"
#include "symbol/flow.h"
#include "symbol/table.h"

struct symbol_file {
	struct object object;
	struct object embedded; /* its MiniDebugInfo, if it has any */
	VECTOR(struct object) debug_files;
	struct object_splits splits;
	struct symbol_table functions;
	struct symbol_table aliases; /* the other names of those functions */
	struct symbol_table stubs;
	struct symbol_table points; /* symbols with no size */
	struct symbol_table unwind_ranges;
	struct symbol_flow flow;
	struct object_go go;
	struct strings stub_names;
	bool stripped; /* neither it nor a debug file has a .symtab */
};

struct symbol_place {
	const char *name; /* still mangled; NULL if no symbol covers the place */
	uint64_t address; /* where its function starts; outside any, its own */
	uint64_t size; /* of that function, or 0 */
	bool is_go; /* the name is not mangled, and none of its dots starts a suffix */
};

/*
 * NULL unless @fd is an ELF file that can be loaded. @debug_files are known to be its own. All may
 * be closed afterwards.
 */
struct symbol_file *symbol_file_create(int fd, const int *debug_files, size_t debug_file_count);
void symbol_file_destroy(struct symbol_file *file);

/* What lies at @offset in the file. An offset that is never loaded stands for its own address. */
struct symbol_place symbol_file_find(struct symbol_file *file, uint64_t offset);
struct symbol_place symbol_file_at(struct symbol_file *file, uint64_t address);

#endif
