/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The compilation units of split DWARF, of version 4 or 5: in .dwo files, in packages (.dwp), and in
 * archives of either. libdw would look for them by their paths, and older ones know no packages,
 * so it is shown one unit at a time, as a file by itself. For use inside a sandbox.
 */
#ifndef OBJECT_SPLIT_H
#define OBJECT_SPLIT_H

#include "base/map.h"
#include "object/dwarf.h"

/* A zeroed set is empty. */
struct object_splits {
	VECTOR(Elf *) archives;
	VECTOR(struct split_file *) files;
	struct map units; /* by id, once it is indexed */
	bool is_indexed;
};

/* An open unit. libdw cannot give its addresses and ranges, since those need its skeleton. */
struct object_split_unit {
	Dwarf *dwarf; /* or NULL */
	Dwarf_Die root;
	struct cursor entries; /* its part of .debug_info.dwo */
	struct cursor range_lists; /* and of .debug_rnglists.dwo */
};

/* False unless @fd is a .dwo file, a package or an archive. It may be closed afterwards. */
bool object_splits_add(struct object_splits *splits, int fd);
void object_splits_deinit(struct object_splits *splits);

/* Fills in the units. No file can be added afterwards. */
void object_splits_index(struct object_splits *splits);

/* Opens the unit that has @id. Only one can be open at a time. */
bool object_split_unit_init(struct object_split_unit *unit, struct object_splits *splits,
			    uint64_t id);
void object_split_unit_deinit(struct object_split_unit *unit);

#endif
