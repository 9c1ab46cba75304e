// SPDX-License-Identifier: GPL-2.0-only
/* The addresses of a unit's entries. libdw has those of whole units; those of split ones are read here. */
#include "symbol/lines.h"
#include "symbol/units.h"

/* How a split unit is encoded. */
struct format {
	Dwarf_Half version;
	uint8_t address_size;
	uint8_t offset_size;
};

static bool is_split(const struct symbol_unit *unit, const Dwarf_Die *die)
{
	return unit->split.dwarf && dwarf_cu_getdwarf(die->cu) == unit->split.dwarf;
}

static struct format format_of(const struct symbol_unit *unit)
{
	struct format format = {};

	dwarf_cu_info(unit->split.root.cu, &format.version, NULL, NULL, NULL, NULL,
		      &format.address_size, &format.offset_size);
	return format;
}

/* An address that the table lacks reads as 0, and so as discarded code. */
static uint64_t address_number(const struct symbol_unit *unit, uint64_t index)
{
	return cursor_item(unit->addresses, format_of(unit).address_size, index);
}

static struct cursor value_of(const struct symbol_unit *unit, const Dwarf_Attribute *attribute)
{
	return cursor_from(unit->split.entries, attribute->valp - unit->split.entries.position);
}

/* False unless @attribute is an index into the table of addresses or of range lists. */
static bool index_of(const struct symbol_unit *unit, Dwarf_Attribute *attribute, uint64_t *index)
{
	struct cursor in = value_of(unit, attribute);

	switch (attribute->form) {
	case DW_FORM_addrx1 ... DW_FORM_addrx4:
		*index = cursor_fixed(&in, attribute->form - DW_FORM_addrx1 + 1);
		return !in.failed;
	case DW_FORM_addrx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_rnglistx:
		*index = cursor_varint(&in);
		return !in.failed;
	default:
		return false;
	}
}

bool symbol_unit_address(const struct symbol_unit *unit, Dwarf_Die *die, unsigned int name,
			 uint64_t *address)
{
	Dwarf_Attribute attribute;
	uint64_t index;

	if (!dwarf_attr(die, name, &attribute))
		return false;
	if (!is_split(unit, die))
		return !dwarf_formaddr(&attribute, address);
	if (!index_of(unit, &attribute, &index))
		return false;
	*address = address_number(unit, index);
	return true;
}

static void add_range(struct symbol_unit *unit, uint64_t start, uint64_t end)
{
	if (!symbol_is_discarded(start) && start < end)
		vector_push(&unit->ranges, (struct symbol_range){ start, end });
}

/* DWARF 4 keeps range lists beside the skeleton, as pairs of addresses. */
static void add_old_list(struct symbol_unit *unit, struct cursor in, size_t size)
{
	uint64_t base = unit->base;

	while (in.left && size) {
		uint64_t start = cursor_fixed(&in, size), end = cursor_fixed(&in, size);

		if (!start && !end)
			break;
		if (extend_sign(start, 8 * size) == -1)
			base = end;
		else
			add_range(unit, base + start, base + end);
	}
}

/* The other kinds of entry have addresses, which no split unit can. Returns false at the end. */
static bool add_entry(struct symbol_unit *unit, struct cursor *in, uint64_t *base)
{
	uint8_t kind = cursor_u8(in);
	uint64_t first = cursor_varint(in), start = address_number(unit, first);

	switch (kind) {
	case DW_RLE_base_addressx:
		*base = start;
		return true;
	case DW_RLE_startx_endx:
		add_range(unit, start, address_number(unit, cursor_varint(in)));
		return true;
	case DW_RLE_startx_length:
		add_range(unit, start, start + cursor_varint(in));
		return true;
	case DW_RLE_offset_pair:
		add_range(unit, *base + first, *base + cursor_varint(in));
		return true;
	default:
		return false;
	}
}

/* The table of offsets follows a length, a version, two sizes and a count. */
static struct cursor list_number(const struct symbol_unit *unit, uint64_t index, size_t offset_size)
{
	size_t length_size = offset_size == sizeof(uint64_t) ? 4 + 8 : 4;
	struct cursor table = cursor_from(unit->split.range_lists, length_size + 2 + 1 + 1 + 4);

	return cursor_from(table, cursor_item(table, offset_size, index));
}

static void add_list(struct symbol_unit *unit, Dwarf_Attribute *attribute)
{
	struct format format = format_of(unit);
	struct cursor in = value_of(unit, attribute);
	uint64_t base = unit->base, offset = cursor_fixed(&in, format.offset_size), index;

	if (format.version < 5)
		return add_old_list(unit, cursor_from(unit->old_range_lists, offset),
				    format.address_size);
	in = index_of(unit, attribute, &index) ? list_number(unit, index, format.offset_size) :
						 cursor_from(unit->split.range_lists, offset);
	while (add_entry(unit, &in, &base))
		;
}

static void add_split_ranges(struct symbol_unit *unit, Dwarf_Die *die)
{
	Dwarf_Attribute list;
	uint64_t start, end;

	if (dwarf_attr(die, DW_AT_ranges, &list))
		return add_list(unit, &list);
	if (!symbol_unit_address(unit, die, DW_AT_low_pc, &start))
		return;
	if (symbol_unit_address(unit, die, DW_AT_high_pc, &end))
		add_range(unit, start, end);
	else if (object_die_number(die, DW_AT_high_pc, &end))
		add_range(unit, start, start + end);
}

void symbol_unit_find_ranges(struct symbol_unit *unit, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	unit->ranges.count = 0;
	if (is_split(unit, die))
		return add_split_ranges(unit, die);
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		add_range(unit, start, end);
}
