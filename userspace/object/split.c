// SPDX-License-Identifier: GPL-2.0-only
#include "object/split.h"

#define MAX_COLUMNS 16

enum section {
	SECTION_INFO,
	SECTION_ABBREVIATIONS,
	SECTION_STRING_OFFSETS,
	SECTION_RANGE_LISTS,
	SECTION_STRINGS,
	SECTION_INDEX,
	SECTION_COUNT,
};

static const struct {
	const char *name;
	uint32_t column; /* its heading in a package's index, or 0 if all units share it */
} sections[SECTION_COUNT] = {
	[SECTION_INFO] = { ".debug_info.dwo", DW_SECT_INFO },
	[SECTION_ABBREVIATIONS] = { ".debug_abbrev.dwo", DW_SECT_ABBREV },
	[SECTION_STRING_OFFSETS] = { ".debug_str_offsets.dwo", DW_SECT_STR_OFFSETS },
	[SECTION_RANGE_LISTS] = { ".debug_rnglists.dwo", DW_SECT_RNGLISTS },
	[SECTION_STRINGS] = { ".debug_str.dwo" },
	[SECTION_INDEX] = { ".debug_cu_index" },
};

struct split_file {
	struct object object;
	Elf_Data *data[SECTION_COUNT]; /* what libdw is given, or NULL */
	struct cursor bytes[SECTION_COUNT];
	/* From a package's index: a row of headings, and then tables with a row for each unit. */
	struct cursor headings, offsets, sizes;
};

struct split_place {
	struct split_file *file;
	uint32_t row; /* in a package, from 1; or 0 */
};

static void add_file(struct object_splits *splits, struct object *object)
{
	struct split_file file = { *object };

	vector_push(&splits->files, xmemdup(&file, sizeof(file)));
}

bool object_splits_add(struct object_splits *splits, int fd)
{
	struct object object;
	Elf *archive;

	if (object_init(&object, fd) && object_has_split_units(&object)) {
		add_file(splits, &object);
		return true;
	}
	object_deinit(&object);
	archive = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(archive) != ELF_K_AR) {
		elf_end(archive);
		return false;
	}
	vector_push(&splits->archives, archive);
	return true;
}

static void add_members(struct object_splits *splits, Elf *archive)
{
	struct object object;

	for (bool more = true; more && object_init_member(&object, archive);) {
		more = elf_next(object.elf) != ELF_C_NULL;
		add_file(splits, &object);
	}
}

void object_splits_deinit(struct object_splits *splits)
{
	vector_for_each(file, &splits->files) {
		object_deinit(&(*file)->object);
		free(*file);
	}
	vector_deinit(&splits->files);
	vector_deinit_each(archive, &splits->archives, elf_end(*archive));
	map_free_values(&splits->units);
}

/* GCC gives each unit of types a section of its own, under the same name. */
static bool holds_types(const Elf_Data *data)
{
	struct cursor in = object_data_bytes(data);
	uint32_t length = cursor_u32(&in);

	return length == in.left && cursor_fixed(&in, 2) >= 5 && cursor_u8(&in) == DW_UT_split_type;
}

/* Returns whether libdw is to see it. */
static bool take_section(struct split_file *file, Elf_Scn *section, const char *name)
{
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		Elf_Data *data;

		if (file->data[i] || strcmp(name, sections[i].name) != 0)
			continue;
		elf_compress(section, 0, 0);
		data = elf_getdata(section, NULL);
		if (!data || !data->d_buf || (i == SECTION_INFO && holds_types(data)))
			return false;
		file->data[i] = data;
		file->bytes[i] = object_data_bytes(data);
		return i != SECTION_INDEX;
	}
	return false;
}

/* A file may have ordinary DWARF too, so all other sections lose their names, which hides them. */
static void find_sections(struct split_file *file)
{
	Elf *elf = file->object.elf;
	GElf_Shdr header;
	size_t names;

	object_prepare_dwarf(&file->object);
	if (elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    take_section(file, section, elf_strptr(elf, names, header.sh_name) ?: "") ||
		    !gelf_getshdr(section, &header))
			continue;
		header.sh_name = 0;
		gelf_update_shdr(section, &header);
	}
}

static void add_unit(struct object_splits *splits, uint64_t id, struct split_place place)
{
	if (!map_get(&splits->units, id))
		map_put(&splits->units, id, xmemdup(&place, sizeof(place)));
}

static void index_package(struct object_splits *splits, struct split_file *file)
{
	struct cursor in = cursor_from(file->bytes[SECTION_INDEX], sizeof(uint32_t)), ids, rows;
	size_t columns = cursor_u32(&in), units = cursor_u32(&in), slots = cursor_u32(&in);

	if (columns > MAX_COLUMNS)
		return;
	ids = cursor_take(&in, slots * sizeof(uint64_t));
	rows = cursor_take(&in, slots * sizeof(uint32_t));
	file->headings = cursor_take(&in, columns * sizeof(uint32_t));
	file->offsets = cursor_take(&in, units * file->headings.left);
	file->sizes = cursor_take(&in, units * file->headings.left);
	while (!in.failed && ids.left) {
		uint64_t id = cursor_u64(&ids);
		uint32_t row = cursor_u32(&rows);

		if (row && row <= units)
			add_unit(splits, id, (struct split_place){ file, row });
	}
}

/* The part of @section that belongs to the unit at @place. */
static struct cursor part_of(const struct split_place *place, enum section section)
{
	const struct split_file *file = place->file;
	struct cursor headings = file->headings, whole = file->bytes[section];
	size_t start = (place->row - 1) * headings.left;
	struct cursor offsets = cursor_from(file->offsets, start);
	struct cursor sizes = cursor_from(file->sizes, start);

	if (!place->row || !sections[section].column)
		return whole;
	while (headings.left) {
		struct cursor rest = cursor_from(whole, cursor_u32(&offsets));
		struct cursor part = cursor_take(&rest, cursor_u32(&sizes));

		if (cursor_u32(&headings) == sections[section].column)
			return part;
	}
	return cursor_over(NULL, 0);
}

static Dwarf *open_place(const struct split_place *place)
{
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		struct cursor part = part_of(place, i);
		Elf_Data *data = place->file->data[i];

		if (!data)
			continue;
		data->d_buf = (void *)part.position;
		data->d_size = part.left;
	}
	return dwarf_begin_elf(place->file->object.elf, DWARF_C_READ, NULL);
}

static bool next_unit(Dwarf *dwarf, Dwarf_CU **unit, Dwarf_Die *root)
{
	while (dwarf && !dwarf_get_units(dwarf, *unit, unit, NULL, NULL, root, NULL))
		if (root->addr && dwarf_tag(root) == DW_TAG_compile_unit)
			return true;
	return false;
}

static void index_single_file(struct object_splits *splits, struct split_file *file)
{
	const struct split_place place = { file };
	Dwarf *dwarf = open_place(&place);
	Dwarf_Die root;

	for (Dwarf_CU *unit = NULL; next_unit(dwarf, &unit, &root);)
		add_unit(splits, object_split_id(&root), place);
	dwarf_end(dwarf);
}

void object_splits_index(struct object_splits *splits)
{
	if (splits->is_indexed)
		return;
	splits->is_indexed = true;
	vector_for_each(archive, &splits->archives)
		add_members(splits, *archive);
	vector_for_each(file, &splits->files) {
		find_sections(*file);
		if ((*file)->data[SECTION_INDEX])
			index_package(splits, *file);
		else
			index_single_file(splits, *file);
	}
}

bool object_split_unit_init(struct object_split_unit *unit, struct object_splits *splits,
			    uint64_t id)
{
	const struct split_place *place;

	*unit = (struct object_split_unit){};
	object_splits_index(splits);
	place = map_get(&splits->units, id);
	if (!place)
		return false;
	unit->dwarf = open_place(place);
	unit->entries = part_of(place, SECTION_INFO);
	unit->range_lists = part_of(place, SECTION_RANGE_LISTS);
	for (Dwarf_CU *next = NULL; next_unit(unit->dwarf, &next, &unit->root);)
		if (object_split_id(&unit->root) == id)
			return true;
	object_split_unit_deinit(unit);
	return false;
}

void object_split_unit_deinit(struct object_split_unit *unit)
{
	dwarf_end(steal(unit->dwarf));
}
