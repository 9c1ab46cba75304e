/* SPDX-License-Identifier: GPL-2.0-only */
/* Small helpers for reading DWARF through libdw. For use inside a sandbox. */
#ifndef OBJECT_DWARF_H
#define OBJECT_DWARF_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "object/object.h"

/* The skeleton: what a file keeps of a compilation unit that -gsplit-dwarf moved out of it. */
struct object_skeleton {
	uint64_t id;
	const char *name; /* of its .dwo file */
	const char *directory; /* the compiler's, or "" */
};

/* NULL if @object is NULL, or if its DWARF cannot be read. */
Dwarf *object_open_dwarf(struct object *object);

/* The text of the attribute @name, in @die or in what it is an instance of; or NULL. */
const char *object_die_text(Dwarf_Die *die, unsigned int name);

/* False, with *@number unchanged, unless @die itself has the attribute @name. */
bool object_die_number(Dwarf_Die *die, unsigned int name, Dwarf_Word *number);

/* The id that a skeleton and its split unit share. */
uint64_t object_split_id(Dwarf_Die *unit);

/* False unless @unit is the skeleton of some code. */
bool object_skeleton_init(struct object_skeleton *skeleton, Dwarf_Die *unit);

#endif
