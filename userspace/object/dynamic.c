// SPDX-License-Identifier: GPL-2.0-only
#include "object/dynamic.h"

/* The value of @tag in the dynamic segment, or 0. */
static uint64_t dynamic_value(const struct object *object, int64_t tag)
{
	GElf_Phdr header;
	Elf_Data *entries;
	GElf_Dyn entry;

	if (!object_segment(object, PT_DYNAMIC, &header))
		return 0;
	entries = elf_getdata_rawchunk(object->elf, (int64_t)header.p_offset, header.p_filesz,
				       ELF_T_DYN);
	for (int i = 0; i < INT_MAX && gelf_getdyn(entries, i, &entry) && entry.d_tag; i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

static struct cursor dynamic_bytes(const struct object *object, int64_t tag)
{
	uint64_t address = dynamic_value(object, tag);

	return address ? object_bytes_at(object, address) : cursor_over(NULL, 0);
}

static Elf_Data *dynamic_table(const struct object *object, int64_t tag, Elf_Type type, size_t size)
{
	struct cursor bytes = dynamic_bytes(object, tag);

	if (!size || bytes.left < size)
		return NULL;
	return elf_getdata_rawchunk(object->elf, bytes.position - object->bytes.position, size,
				    type);
}

/* The last symbol ends the chain that starts latest. */
static size_t count_by_gnu_hash(const struct object *object)
{
	struct cursor in = dynamic_bytes(object, DT_GNU_HASH);
	uint32_t buckets = cursor_u32(&in), first = cursor_u32(&in), words = cursor_u32(&in);
	size_t last = 0;

	cursor_bytes(&in,
		     sizeof(uint32_t) + gelf_fsize(object->elf, ELF_T_ADDR, words, EV_CURRENT));
	for (uint32_t i = 0; i < buckets && !in.failed; i++)
		last = MAX(last, cursor_u32(&in));
	if (last < first)
		return first;
	cursor_bytes(&in, (last - first) * sizeof(uint32_t));
	while (!(cursor_u32(&in) & 1) && !in.failed)
		last++;
	return in.failed ? 0 : last + 1;
}

/* Only the hash tables know how many symbols there are. */
static struct object_symbols segment_symbols(const struct object *object)
{
	struct cursor hash = dynamic_bytes(object, DT_HASH);
	size_t count = cursor_u64(&hash) >> 32 ?: count_by_gnu_hash(object);

	return (struct object_symbols){
		dynamic_table(object, DT_SYMTAB, ELF_T_SYM,
			      gelf_fsize(object->elf, ELF_T_SYM, count, EV_CURRENT)),
		dynamic_table(object, DT_VERSYM, ELF_T_HALF, count * sizeof(GElf_Versym)),
		cursor_strings(dynamic_bytes(object, DT_STRTAB)),
	};
}

/* The data of the first section of @type, or NULL. */
static Elf_Data *section_of_type(const struct object *object, GElf_Word type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

struct object_symbols object_section_symbols(const struct object *object, GElf_Word type)
{
	GElf_Shdr header = {};
	struct object_symbols symbols = { .entries = section_of_type(object, type, &header) };
	const Elf_Data *names = elf_rawdata(elf_getscn(object->elf, header.sh_link), NULL);

	symbols.names = cursor_strings(object_data_bytes(names));
	return symbols;
}

struct object_symbols object_dynamic_symbols(const struct object *object)
{
	struct object_symbols symbols = object_section_symbols(object, SHT_DYNSYM);
	GElf_Shdr header;

	if (!symbols.entries)
		return segment_symbols(object);
	symbols.versions = section_of_type(object, SHT_GNU_versym, &header);
	return symbols;
}

const char *object_symbols_get(const struct object_symbols *symbols, int index, GElf_Sym *symbol)
{
	if (index < 0 || index == INT_MAX || !gelf_getsym(symbols->entries, index, symbol))
		return NULL;
	return cursor_string_at(symbols->names, symbol->st_name);
}

static void visit_table(Elf_Data *table, object_relocation_visitor *visit, void *context)
{
	GElf_Rela relocation;

	for (int i = 0; i < INT_MAX && gelf_getrela(table, i, &relocation); i++)
		visit(context, &relocation);
}

void object_visit_relocations(const struct object *object, object_relocation_visitor *visit,
			      void *context)
{
	static const int64_t tags[][2] = { { DT_RELA, DT_RELASZ }, { DT_JMPREL, DT_PLTRELSZ } };
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_flags & SHF_ALLOC)
			visit_table(elf_getdata(section, NULL), visit, context);
	for (size_t i = 0; i < ARRAY_SIZE(tags) && !object_has_sections(object); i++)
		visit_table(dynamic_table(object, tags[i][0], ELF_T_RELA,
					  dynamic_value(object, tags[i][1])),
			    visit, context);
}
