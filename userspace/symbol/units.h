/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walks the compilation units of a file's DWARF and their entries. It hides whether a unit is in
 * the file, in a debug file, or split off into a .dwo or .dwp file. For use inside a sandbox.
 */
#ifndef SYMBOL_UNITS_H
#define SYMBOL_UNITS_H

#include "object/identity.h"
#include "symbol/file.h"

/* Set the file, and zero the rest. The DWARF is opened when it is first visited. */
struct symbol_units {
	struct symbol_file *file;
	struct object *object; /* the one that has the DWARF, or NULL */
	Dwarf *dwarf; /* NULL if that is damaged */
	Dwarf *shared; /* what dwz moved out of it, or NULL */
	struct object_identity identity; /* of the object */
	const char *missing_split; /* the first .dwo file that was needed and is absent; or NULL */
	bool is_open;
};

struct symbol_range {
	uint64_t start;
	uint64_t end;
};

struct symbol_unit {
	struct symbol_units *all;
	Dwarf_Die die; /* in the file itself: it has the ranges and the lines */
	struct object_split_unit split;
	/* What a split unit takes from its skeleton. */
	struct cursor addresses;
	struct cursor old_range_lists;
	uint64_t base;
	VECTOR(struct symbol_range) ranges; /* see symbol_unit_find_ranges() */
};

/* Addresses in rising order. */
struct symbol_addresses {
	const uint64_t *items;
	size_t count;
};

typedef void symbol_unit_visitor(void *context, struct symbol_unit *unit);

/* @outer is what was returned for the parent of @die, or 0. Returns that for its children. */
typedef size_t symbol_die_visitor(void *context, Dwarf_Die *die, size_t outer);

/* Visits every compilation unit. A unit lasts only for the call. */
void symbol_units_visit(struct symbol_units *units, symbol_unit_visitor *visit, void *context);
void symbol_units_deinit(struct symbol_units *units);

/* Why lines or inlined functions were missing from the visits so far, to be freed; or NULL. */
char *symbol_units_note(const struct symbol_units *units);

/* Visits the entries of @unit, from its split part if it has one. They last as long as @unit. */
void symbol_unit_walk(struct symbol_unit *unit, symbol_die_visitor *visit, void *context);

/* Sets the unit's `ranges` to the code of @die, without any that the linker discarded. */
void symbol_unit_find_ranges(struct symbol_unit *unit, Dwarf_Die *die);

/* Whether the code of @die holds any of @addresses. It sets the unit's `ranges` too. */
bool symbol_unit_covers(struct symbol_unit *unit, Dwarf_Die *die,
			struct symbol_addresses addresses);

/* False unless @die has the attribute @name, and that is an address. */
bool symbol_unit_address(const struct symbol_unit *unit, Dwarf_Die *die, unsigned int name,
			 uint64_t *address);

/* The symbol of the function @die, or NULL. */
const char *symbol_die_linkage_name(Dwarf_Die *die);

/* Its name as symbol_function_name() gives it, or else its bare name, or ""; to be freed. */
NEVER_NULL char *symbol_die_function_name(Dwarf_Die *die);

/* The index of the first of @addresses that is at least @address. */
size_t symbol_addresses_from(struct symbol_addresses addresses, uint64_t address);

#endif
