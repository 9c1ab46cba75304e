// SPDX-License-Identifier: GPL-2.0-only
#include "object/dwarf.h"

Dwarf *object_open_dwarf(struct object *object)
{
	if (!object)
		return NULL;
	object_prepare_dwarf(object);
	return dwarf_begin_elf(object->elf, DWARF_C_READ, NULL);
}

const char *object_die_text(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

bool object_die_number(Dwarf_Die *die, unsigned int name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr(die, name, &attribute), number);
}

/* DWARF 5 moved it from an attribute into the header. */
uint64_t object_split_id(Dwarf_Die *unit)
{
	uint64_t id = 0;

	if (!object_die_number(unit, DW_AT_GNU_dwo_id, &id))
		dwarf_cu_info(unit->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	return id;
}

bool object_skeleton_init(struct object_skeleton *skeleton, Dwarf_Die *unit)
{
	const char *name = object_die_text(unit, DW_AT_dwo_name) ?:
				   object_die_text(unit, DW_AT_GNU_dwo_name);

	if (!name || (!dwarf_hasattr(unit, DW_AT_high_pc) && !dwarf_hasattr(unit, DW_AT_ranges)))
		return false;
	*skeleton = (struct object_skeleton){ object_split_id(unit), name,
					      object_die_text(unit, DW_AT_comp_dir) ?: "" };
	return true;
}
