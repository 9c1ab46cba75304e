// SPDX-License-Identifier: GPL-2.0-only
#include "object/object.h"

#define MAX_PROGRAM_HEADERS 4096

static void find_loads(struct object *object)
{
	GElf_Phdr header;

	for (int i = 0; i < MAX_PROGRAM_HEADERS && gelf_getphdr(object->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vector_push(&object->loads, header);
}

static bool adopt(struct object *object, Elf *elf)
{
	size_t size = 0;
	const char *bytes = elf_kind(elf) == ELF_K_ELF ? elf_rawfile(elf, &size) : NULL;

	object->elf = elf;
	object->bytes = cursor_over(bytes, size);
	if (bytes && gelf_getehdr(elf, &object->header))
		find_loads(object);
	else
		object_deinit(object);
	return object->elf;
}

bool object_init(struct object *object, int fd)
{
	elf_version(EV_CURRENT);
	*object = (struct object){};
	return adopt(object, elf_begin(fd, ELF_C_READ_MMAP, NULL));
}

bool object_init_memory(struct object *object, void *bytes, size_t size)
{
	elf_version(EV_CURRENT);
	*object = (struct object){};
	vector_push(&object->unpacked, bytes);
	return adopt(object, elf_memory(bytes, size));
}

bool object_init_member(struct object *object, Elf *archive)
{
	*object = (struct object){};
	return adopt(object, elf_begin(-1, ELF_C_READ_MMAP, archive));
}

void object_deinit(struct object *object)
{
	elf_end(steal(object->elf));
	vector_deinit_each(memory, &object->unpacked, free(*memory));
	vector_deinit(&object->loads);
}

bool object_segment(const struct object *object, GElf_Word type, GElf_Phdr *header)
{
	for (int i = 0; i < MAX_PROGRAM_HEADERS && gelf_getphdr(object->elf, i, header); i++)
		if (header->p_type == type)
			return true;
	return false;
}

struct cursor object_bytes_at(const struct object *object, uint64_t address)
{
	vector_for_each(load, &object->loads) {
		struct cursor bytes = cursor_from(object->bytes, load->p_offset);

		if (address < load->p_vaddr || address - load->p_vaddr >= load->p_filesz)
			continue;
		bytes.left = MIN(bytes.left, load->p_filesz);
		return cursor_from(bytes, address - load->p_vaddr);
	}
	return cursor_over(NULL, 0);
}

bool object_address_of(const struct object *object, uint64_t offset, uint64_t *address)
{
	const GElf_Phdr *best = NULL;

	vector_for_each(load, &object->loads)
		if (offset >= load->p_offset && offset - load->p_offset < load->p_filesz &&
		    (!best || load->p_flags & ~best->p_flags & PF_X))
			best = load;
	if (best)
		*address = offset - best->p_offset + best->p_vaddr;
	return best;
}

static bool take_if_within(uint64_t address, uint64_t first, uint64_t size, uint64_t *start,
			   uint64_t *end)
{
	*start = first;
	*end = first + size;
	return address >= *start && address < *end;
}

bool object_code_around(const struct object *object, uint64_t address, uint64_t *start,
			uint64_t *end)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
		    take_if_within(address, header.sh_addr, header.sh_size, start, end))
			return true;
	vector_for_each(load, &object->loads)
		if (load->p_flags & PF_X && !object_has_sections(object) &&
		    take_if_within(address, load->p_vaddr, load->p_filesz, start, end))
			return true;
	return false;
}

Elf_Scn *object_find_section(const struct object *object, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(object->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    !strcmp(elf_strptr(object->elf, names, header->sh_name) ?: "", name))
			return section;
	return NULL;
}

struct cursor object_section(const struct object *object, const char *name, GElf_Shdr *header)
{
	return object_data_bytes(elf_rawdata(object_find_section(object, name, header), NULL));
}

bool object_has_sections(const struct object *object)
{
	return elf_nextscn(object->elf, NULL);
}

bool object_has_section(const struct object *object, const char *name)
{
	GElf_Shdr header;

	return object_section(object, name, &header).left;
}

bool object_has_dwarf(const struct object *object)
{
	/* A file of DWARF that others share has no code, and may hold only strings. */
	return object_has_section(object, object->loads.count ? ".debug_info" : ".debug_str") ||
	       object_has_section(object, ".zdebug_info");
}

bool object_has_split_units(const struct object *object)
{
	return object_has_section(object, ".debug_info.dwo");
}

static bool mentions(struct cursor bytes, const char *word)
{
	return bytes.left && memmem(bytes.position, bytes.left, word, strlen(word));
}

/* Packagers strip the comment, but only these linkers put the unwind data before the code. */
enum object_linker object_linker_of(const struct object *object)
{
	GElf_Shdr header, frames;
	struct cursor comment = object_section(object, ".comment", &header);

	if (object_has_section(object, ".note.gnu.gold-version"))
		return OBJECT_LINKER_GOLD;
	if (mentions(comment, "LLD ") || mentions(comment, "mold ") ||
	    (object_find_section(object, ".eh_frame", &frames) &&
	     object_find_section(object, ".text", &header) && frames.sh_addr < header.sh_addr))
		return OBJECT_LINKER_LLD;
	return OBJECT_LINKER_OTHER;
}
