// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/units.h"

#include "symbol/demangle.h"

#define MAX_NESTING 1024

/* A file of shared DWARF is the one that loads nothing. */
static struct object *find_dwarf(struct symbol_file *file)
{
	if (object_has_dwarf(&file->object))
		return &file->object;
	vector_for_each(debug, &file->debug_files)
		if (debug->loads.count && object_has_dwarf(debug))
			return debug;
	return NULL;
}

static struct object *find_shared(struct symbol_file *file, const char *id)
{
	vector_for_each(debug, &file->debug_files) {
		struct object_identity identity;

		object_identity_init(&identity, debug);
		if (*id && !strcmp(identity.build_id, id))
			return debug;
	}
	return NULL;
}

static void open_units(struct symbol_units *units)
{
	units->is_open = true;
	units->object = find_dwarf(units->file);
	if (!units->object)
		return;
	object_identity_init(&units->identity, units->object);
	units->dwarf = object_open_dwarf(units->object);
	units->shared = object_open_dwarf(find_shared(units->file, units->identity.shared_id));
	if (units->dwarf && units->shared)
		dwarf_setalt(units->dwarf, units->shared);
}

static bool next_unit(const struct symbol_units *units, Dwarf_CU **unit, Dwarf_Die *die)
{
	return units->dwarf && !dwarf_get_units(units->dwarf, *unit, unit, NULL, NULL, die, NULL);
}

void symbol_units_visit(struct symbol_units *units, symbol_unit_visitor *visit, void *context)
{
	struct symbol_unit unit = { units };

	if (!units->is_open)
		open_units(units);
	for (Dwarf_CU *next = NULL; next_unit(units, &next, &unit.die);) {
		if (unit.die.addr)
			visit(context, &unit);
		object_split_unit_deinit(&unit.split);
	}
	vector_deinit(&unit.ranges);
}

void symbol_units_deinit(struct symbol_units *units)
{
	dwarf_end(steal(units->dwarf));
	dwarf_end(steal(units->shared));
}

char *symbol_units_note(const struct symbol_units *units)
{
	Dwarf_CU *first = NULL;
	Dwarf_Die die;

	if (units->object && !next_unit(units, &first, &die))
		return xstrdup("its DWARF is damaged, so it has no source lines");
	if (*units->identity.shared_id && !units->shared)
		return xasprintf("inlined functions may be missing: runsa -finalize can add the "
				 "DWARF that it shares with other files (build id %s)",
				 units->identity.shared_id);
	if (units->missing_split)
		return xasprintf("inlined functions are missing: runsa -finalize -search-dir DIR "
				 "can add its split DWARF (a .dwp file, or %.255s and the like)",
				 basename(units->missing_split));
	return NULL;
}

/* The section .debug_@name, from where the skeleton's attribute @base says. */
static struct cursor share_of(struct symbol_unit *unit, const char *name, unsigned int base)
{
	Dwarf_Word offset = 0;

	object_die_number(&unit->die, base, &offset);
	return cursor_from(object_dwarf_section(unit->all->object, name), offset);
}

static bool open_split(struct symbol_unit *unit, uint64_t id)
{
	if (!object_split_unit_init(&unit->split, &unit->all->file->splits, id))
		return false;
	unit->addresses = share_of(
		unit, "addr",
		dwarf_hasattr(&unit->die, DW_AT_addr_base) ? DW_AT_addr_base : DW_AT_GNU_addr_base);
	unit->old_range_lists = share_of(unit, "ranges", DW_AT_GNU_ranges_base);
	if (!symbol_unit_address(unit, &unit->die, DW_AT_low_pc, &unit->base))
		unit->base = 0;
	return true;
}

/* LLVM can leave a copy of the inlined functions in the skeleton. */
static Dwarf_Die *root_of(struct symbol_unit *unit)
{
	struct object_skeleton skeleton;

	if (!object_skeleton_init(&skeleton, &unit->die))
		return &unit->die;
	if (unit->split.dwarf || open_split(unit, skeleton.id))
		return &unit->split.root;
	if (!unit->all->missing_split && !dwarf_haschildren(&unit->die))
		unit->all->missing_split = skeleton.name;
	return &unit->die;
}

/* Functions can be anywhere: in namespaces, in types, and in other functions. */
// NOLINTNEXTLINE(misc-no-recursion)
static void walk(Dwarf_Die *parent, size_t outer, size_t nesting, symbol_die_visitor *visit,
		 void *context)
{
	Dwarf_Die die;

	if (nesting > MAX_NESTING || dwarf_child(parent, &die))
		return;
	do
		walk(&die, visit(context, &die, outer), nesting + 1, visit, context);
	while (!dwarf_siblingof(&die, &die));
}

void symbol_unit_walk(struct symbol_unit *unit, symbol_die_visitor *visit, void *context)
{
	walk(root_of(unit), 0, 0, visit, context);
}

bool symbol_unit_covers(struct symbol_unit *unit, Dwarf_Die *die, struct symbol_addresses addresses)
{
	symbol_unit_find_ranges(unit, die);
	vector_for_each(range, &unit->ranges) {
		size_t first = symbol_addresses_from(addresses, range->start);

		if (first < addresses.count && addresses.items[first] < range->end)
			return true;
	}
	return false;
}

const char *symbol_die_linkage_name(Dwarf_Die *die)
{
	return object_die_text(die, DW_AT_linkage_name) ?:
		       object_die_text(die, DW_AT_MIPS_linkage_name);
}

char *symbol_die_function_name(Dwarf_Die *die)
{
	const char *symbol = symbol_die_linkage_name(die);

	return symbol ? symbol_function_name(symbol) :
			xstrdup(object_die_text(die, DW_AT_name) ?: "");
}

size_t symbol_addresses_from(struct symbol_addresses addresses, uint64_t address)
{
	return count_leading(i, addresses.count, addresses.items[i] < address);
}
