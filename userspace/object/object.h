/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An untrusted ELF file: where it loads, and what it says about its code. Addresses are the
 * file's own, as nm and objdump show them. Parts that make no sense are passed over. The
 * libraries underneath may yet crash or hang on a crafted file, so use this only in a sandbox.
 */
#ifndef OBJECT_OBJECT_H
#define OBJECT_OBJECT_H

#include <gelf.h>

#include "base/buffer.h"
#include "base/cursor.h"

struct object {
	Elf *elf;
	GElf_Ehdr header;
	VECTOR(GElf_Phdr) loads;
	struct cursor bytes; /* the whole file */
	VECTOR(void *) unpacked; /* memory that @elf points into */
};

struct object_symbol {
	const char *name; /* lasts as long as the object */
	uint64_t address;
	uint64_t size;
	unsigned char binding; /* STB_* */
	bool obsolete; /* a version kept only for old programs */
};

/* A stub of the procedure linkage table. */
struct object_stub {
	uint64_t address;
	uint64_t size;
	const char *target; /* or NULL, if the file's own @resolver chooses it */
	uint64_t resolver;
};

typedef void object_symbol_visitor(void *context, const struct object_symbol *symbol);
typedef void object_stub_visitor(void *context, const struct object_stub *stub);

/* The bytes of @data, which may be NULL or have none. */
static inline struct cursor object_data_bytes(const Elf_Data *data)
{
	return data && data->d_buf ? cursor_over(data->d_buf, data->d_size) : cursor_over(NULL, 0);
}

/* False unless @fd is an ELF file. @fd may be closed afterwards. */
bool object_init(struct object *object, int fd);

/* Opens the file of symbols that @outer carries in .gnu_debugdata: its MiniDebugInfo. */
bool object_init_embedded(struct object *object, const struct object *outer);

/* Opens the ELF file in @size bytes from malloc(), which it takes over. */
bool object_init_memory(struct object *object, void *bytes, size_t size);

/* Opens the member that is next in @archive, which must outlive it. */
bool object_init_member(struct object *object, Elf *archive);

void object_deinit(struct object *object);

/* Converts a file offset through the PT_LOAD that covers it. False if none does. */
bool object_address_of(const struct object *object, uint64_t offset, uint64_t *address);

/* What the file loads from @address to the end of that segment. Empty if it loads nothing there. */
struct cursor object_bytes_at(const struct object *object, uint64_t address);

/* Finds the section of code that holds @address or, in a file without sections, the segment. */
bool object_code_around(const struct object *object, uint64_t address, uint64_t *start,
			uint64_t *end);

/* The first program header of @type. */
bool object_segment(const struct object *object, GElf_Word type, GElf_Phdr *header);

/* The first section called @name that has bytes in the file, and its @header; or NULL. */
Elf_Scn *object_find_section(const struct object *object, const char *name, GElf_Shdr *header);

bool object_has_sections(const struct object *object);
bool object_has_section(const struct object *object, const char *name);
bool object_has_dwarf(const struct object *object);
bool object_has_split_units(const struct object *object);

enum object_linker {
	OBJECT_LINKER_OTHER, /* such as GNU ld */
	OBJECT_LINKER_GOLD,
	OBJECT_LINKER_LLD, /* or mold */
};

/* A guess at the linker that made the file. Linkers differ in which functions they fold. */
enum object_linker object_linker_of(const struct object *object);

/* Readies the debug sections for libdw: unpacks those in zstd, and hides those that names never need. */
void object_prepare_dwarf(struct object *object);

/* The unpacked bytes of .debug_@name, once libdw has opened the file. */
struct cursor object_dwarf_section(const struct object *object, const char *name);

/* The bytes of the first section called @name, and its @header. Empty if there is none. */
struct cursor object_section(const struct object *object, const char *name, GElf_Shdr *header);

/* The bytes of .debug_@name. If they are compressed, they are unpacked into the empty @unpacked. */
struct cursor object_debug_section(const struct object *object, const char *name,
				   struct buffer *unpacked);

/* These visit the code symbols of .symtab and of .dynsym. The first says whether there is one. */
bool object_visit_symbols(const struct object *object, object_symbol_visitor *visit, void *context);
void object_visit_dynamic_symbols(const struct object *object, object_symbol_visitor *visit,
				  void *context);

/* Visits the symbols of both tables that have neither type nor size. Some may be those of data. */
void object_visit_labels(const struct object *object, object_symbol_visitor *visit, void *context);

/* Visits the PLT stubs of an x86-64 file whose targets can be told. */
void object_visit_stubs(const struct object *object, object_stub_visitor *visit, void *context);

#endif
