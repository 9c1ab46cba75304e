// SPDX-License-Identifier: GPL-2.0-only
/* The symbols that stand for code. */
#include "object/dynamic.h"

#define VERSION_HIDDEN 0x8000

/* Assembly often gives a function a size and no type. */
static bool is_code(const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	return type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && symbol->st_size);
}

static bool is_label(const GElf_Sym *symbol)
{
	return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && !symbol->st_size;
}

static bool visit_table(struct object_symbols table, bool (*is_wanted)(const GElf_Sym *),
			object_symbol_visitor *visit, void *context)
{
	const char *name;
	GElf_Sym entry;

	for (int i = 0; (name = object_symbols_get(&table, i, &entry)); i++) {
		GElf_Versym version;
		struct object_symbol symbol = {
			.name = name,
			.address = entry.st_value,
			.size = entry.st_size,
			.binding = GELF_ST_BIND(entry.st_info),
			.obsolete = table.versions && gelf_getversym(table.versions, i, &version) &&
				    version & VERSION_HIDDEN,
		};

		if (entry.st_shndx != SHN_UNDEF && entry.st_shndx != SHN_ABS && is_wanted(&entry) &&
		    *name)
			visit(context, &symbol);
	}
	return table.entries;
}

bool object_visit_symbols(const struct object *object, object_symbol_visitor *visit, void *context)
{
	return visit_table(object_section_symbols(object, SHT_SYMTAB), is_code, visit, context);
}

void object_visit_dynamic_symbols(const struct object *object, object_symbol_visitor *visit,
				  void *context)
{
	visit_table(object_dynamic_symbols(object), is_code, visit, context);
}

void object_visit_labels(const struct object *object, object_symbol_visitor *visit, void *context)
{
	visit_table(object_section_symbols(object, SHT_SYMTAB), is_label, visit, context);
	visit_table(object_dynamic_symbols(object), is_label, visit, context);
}
