/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tables that the dynamic linker reads. They are found by their sections or, in a file that has
 * no section headers, through its dynamic segment.
 */
#ifndef OBJECT_DYNAMIC_H
#define OBJECT_DYNAMIC_H

#include "object/object.h"

struct object_symbols {
	Elf_Data *entries; /* or NULL */
	Elf_Data *versions; /* or NULL */
	struct cursor names;
};

typedef void object_relocation_visitor(void *context, const GElf_Rela *relocation);

/* The table in the first section of @type, such as SHT_SYMTAB. */
struct object_symbols object_section_symbols(const struct object *object, GElf_Word type);
struct object_symbols object_dynamic_symbols(const struct object *object);

/* Fills @symbol and returns its name, which is "" if it is invalid. NULL past the table's end. */
const char *object_symbols_get(const struct object_symbols *symbols, int index, GElf_Sym *symbol);

/* Visits the relocations that are applied when the file is loaded. */
void object_visit_relocations(const struct object *object, object_relocation_visitor *visit,
			      void *context);

#endif
