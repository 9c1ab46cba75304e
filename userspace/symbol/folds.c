// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/folds.h"

#include <xxhash.h>

#include "base/dict.h"
#include "base/text.h"
#include "symbol/demangle.h"

#define MAX_LABELLED 3

/* One of the different names at an address. */
struct candidate {
	char *name; /* as symbol_function_name() gives it, without a version */
	enum symbol_rank rank;
	bool is_mangled;
	bool looks_like_alias;
};

/* The code under one sampled symbol, which may be several functions. */
struct code {
	DICT(struct candidate) candidates; /* by name, and the best first */
	struct pool described; /* the functions that DWARF puts there, with their NULs */
};

struct search {
	struct symbol_file *file;
	struct symbol_addresses addresses;
	enum object_linker linker;
	struct map sampled; /* each is a struct code, by its start */
	struct map unsure; /* the hashes of names that may be aliases */
	struct map defined; /* those of them that DWARF defines */
	struct symbol_unit *unit;
};

static bool ends_with_word(const char *text, const char *word)
{
	size_t length = strlen(text), size = strlen(word);

	return length > size && text[length - size - 1] == '_' &&
	       !strcmp(text + length - size, word);
}

/*
 * C libraries give a function weak names, reserved ones, and ones with prefixes. A compiler does not
 * fold two functions that are both exported, since their addresses must differ.
 */
static bool looks_like_alias(const struct search *search, const struct candidate *name,
			     const struct candidate *best)
{
	/* GCC adds the symbols of older ABIs, some of which cannot be demangled. */
	if (name->is_mangled && best->is_mangled)
		return symbol_is_mangled(name->name) != symbol_is_mangled(best->name);
	if (search->linker == OBJECT_LINKER_OTHER && name->rank != SYMBOL_LOCAL &&
	    best->rank != SYMBOL_LOCAL)
		return true;
	return !name->is_mangled &&
	       (name->rank == SYMBOL_WEAK || text_starts_with(name->name, "__") ||
		text_starts_with(best->name, "__") || ends_with_word(name->name, best->name) ||
		ends_with_word(best->name, name->name));
}

static void add_candidate(const struct search *search, struct code *code,
			  const struct symbol *symbol)
{
	AUTO_FREE char *bare = xstrndup(symbol->name, strcspn(symbol->name, "@"));
	struct candidate candidate = { symbol_function_name(bare), symbol->rank,
				       symbol_is_mangled(bare) };
	const struct candidate *kept;

	candidate.looks_like_alias = code->candidates.count &&
				     looks_like_alias(search, &candidate, code->candidates.items);
	kept = dict_get(&code->candidates, candidate.name, strlen(candidate.name), candidate);
	if (kept->name != candidate.name)
		free(candidate.name);
}

static uint64_t hash_of(const char *name)
{
	return XXH3_64bits(name, strlen(name));
}

/* Looking for definitions means reading all units, so glibc's many aliases must not lead to it. */
static void note_unsure(struct search *search, const struct code *code)
{
	bool is_unsure = false;

	vector_for_each(candidate, &code->candidates)
		is_unsure |= candidate != code->candidates.items &&
			     (!candidate->looks_like_alias ||
			      search->linker != OBJECT_LINKER_OTHER);
	vector_for_each(candidate, &code->candidates)
		if (is_unsure && !candidate->is_mangled)
			map_put(&search->unsure, hash_of(candidate->name), search);
}

static void add_code(struct search *search, const struct symbol *symbol)
{
	const struct symbol_table *aliases = &search->file->aliases;
	struct code *code = xcalloc(1, sizeof(*code));

	map_put(&search->sampled, symbol->start, code);
	add_candidate(search, code, symbol);
	for (size_t i = symbol_table_count_before(aliases, symbol->start);
	     i < aliases->symbols.count && aliases->symbols.items[i].start == symbol->start; i++) {
		const struct symbol *alias = &aliases->symbols.items[i];

		if (alias->end == symbol->end && alias->rank != SYMBOL_FALLBACK)
			add_candidate(search, code, alias);
	}
	note_unsure(search, code);
}

static void find_sampled_code(struct search *search)
{
	for (size_t i = 0; i < search->addresses.count; i++) {
		uint64_t address = search->addresses.items[i];
		const struct symbol *symbol = symbol_table_find(&search->file->functions, address);

		if (symbol && !map_get(&search->sampled, symbol->start) &&
		    !symbol_file_at(search->file, address).is_go)
			add_code(search, symbol);
	}
}

/* Gold drops the local symbols of what it folds, but leaves their DWARF its addresses. */
static void take_starts(struct search *search, Dwarf_Die *function)
{
	symbol_unit_find_ranges(search->unit, function);
	vector_for_each(range, &search->unit->ranges) {
		struct code *code = map_get(&search->sampled, range->start);
		AUTO_FREE char *name = code ? symbol_die_function_name(function) : NULL;

		if (name && *name)
			pool_intern(&code->described, name, strlen(name) + 1, NULL);
	}
}

static size_t take_definition(void *context, Dwarf_Die *die, size_t outer)
{
	struct search *search = context;
	const char *name;

	if (dwarf_tag(die) != DW_TAG_subprogram || dwarf_hasattr(die, DW_AT_declaration) ||
	    dwarf_hasattr(die, DW_AT_inline))
		return outer;
	name = symbol_die_linkage_name(die) ?: object_die_text(die, DW_AT_name);
	if (name && map_get(&search->unsure, hash_of(name)))
		map_put(&search->defined, hash_of(name), search);
	if (search->linker == OBJECT_LINKER_GOLD)
		take_starts(search, die);
	return outer;
}

/* An assembler describes each alias as a function. */
static void take_unit(void *context, struct symbol_unit *unit)
{
	struct search *search = context;
	Dwarf_Word language = 0;

	search->unit = unit;
	object_die_number(&unit->die, DW_AT_language, &language);
	if (language != DW_LANG_Mips_Assembler &&
	    (search->unsure.count || symbol_unit_covers(unit, &unit->die, search->addresses)))
		symbol_unit_walk(unit, take_definition, search);
}

static bool is_defined(const struct search *search, const struct candidate *candidate)
{
	return !candidate->is_mangled && map_get(&search->defined, hash_of(candidate->name));
}

static void add_candidates(const struct search *search, const struct code *code,
			   struct strings *functions)
{
	bool has_dwarf = false;

	vector_for_each(candidate, &code->candidates)
		has_dwarf |= is_defined(search, candidate);
	vector_for_each(candidate, &code->candidates)
		if (has_dwarf && !candidate->is_mangled ? is_defined(search, candidate) :
							  !candidate->looks_like_alias)
			vector_push(functions, xstrdup(candidate->name));
}

static bool has_symbol(const struct code *code, const char *name)
{
	vector_for_each(candidate, &code->candidates)
		if (symbol_function_has_name(candidate->name, name))
			return true;
	return false;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void list_functions(const struct search *search, const struct code *code,
			   struct strings *functions)
{
	size_t described = pool_count(&code->described);

	add_candidates(search, code, functions);
	for (size_t i = 0; i < described && described > 1; i++)
		if (!has_symbol(code, pool_key(&code->described, i)))
			vector_push(functions, xstrdup(pool_key(&code->described, i)));
	vector_sort(functions, compare_names);
}

static void code_deinit(struct code *code)
{
	vector_for_each(candidate, &code->candidates)
		free(candidate->name);
	dict_deinit(&code->candidates);
	pool_deinit(&code->described);
}

void symbol_folds_find(struct symbol_folds *folds, struct symbol_file *file,
		       struct symbol_units *units, struct symbol_addresses addresses)
{
	struct search search = { file, addresses, object_linker_of(&file->object) };

	find_sampled_code(&search);
	if (units && (search.unsure.count || search.linker == OBJECT_LINKER_GOLD))
		symbol_units_visit(units, take_unit, &search);
	map_for_each(slot, &search.sampled) {
		struct strings functions = {};

		list_functions(&search, slot->value, &functions);
		if (functions.count > 1)
			map_put(&folds->by_start, slot->key,
				xmemdup(&functions, sizeof(functions)));
		else
			strings_deinit(&functions);
		code_deinit(slot->value);
	}
	map_free_values(&search.sampled);
	map_deinit(&search.unsure);
	map_deinit(&search.defined);
}

void symbol_folds_deinit(struct symbol_folds *folds)
{
	map_for_each(slot, &folds->by_start)
		strings_deinit(slot->value);
	map_free_values(&folds->by_start);
}

/* The mark comes first, so that a row that is cut short does not pass for one function. */
char *symbol_fold_label(const struct strings *functions)
{
	struct buffer label = {};

	for (size_t i = 0; i < MIN(functions->count, (size_t)MAX_LABELLED); i++)
		text_append(&label, "%s%s", i ? " | " : "[folded] ", functions->items[i]);
	if (functions->count > MAX_LABELLED)
		text_append(&label, " | %zu more", functions->count - MAX_LABELLED);
	return buffer_text(&label);
}
