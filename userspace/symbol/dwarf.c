// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf.h"

#include "base/map.h"
#include "base/text.h"
#include "symbol/lines.h"

/* A function or an inlined call that covers one of the addresses. */
struct instance {
	Dwarf_Die die;
	size_t outer; /* the instance that it was inlined into, plus one; or 0 */
};

/* What is known of one of the addresses. */
struct finding {
	size_t unit; /* the number of the one that covers it, or 0 */
	size_t innermost; /* its instance, plus one; or 0 */
	uint64_t file;
	uint32_t line; /* or 0 */
	uint32_t first_line; /* of the sequence that has that */
};

struct lookup {
	struct symbol_addresses addresses;
	symbol_chain_visitor *visit;
	void *context;
	struct finding *findings;
	/* The rest is about the current unit. */
	struct symbol_unit *unit;
	size_t unit_number; /* from 1 */
	VECTOR(size_t) members; /* the numbers of its addresses */
	VECTOR(struct instance) instances;
	struct map paths; /* whole ones, by libdw's */
};

/* Calls @take with the number of each address that @die covers. Returns whether there was one. */
static bool for_each_covered(struct lookup *lookup, Dwarf_Die *die,
			     void (*take)(struct lookup *, size_t))
{
	struct symbol_addresses addresses = lookup->addresses;
	bool any = false;

	symbol_unit_find_ranges(lookup->unit, die);
	vector_for_each(range, &lookup->unit->ranges) {
		for (size_t i = symbol_addresses_from(addresses, range->start);
		     i < addresses.count && addresses.items[i] < range->end; i++) {
			take(lookup, i);
			any = true;
		}
	}
	return any;
}

/* Of several units with a copy of one C++ function, the linker kept the first's. */
static void claim(struct lookup *lookup, size_t index)
{
	if (lookup->findings[index].unit)
		return;
	lookup->findings[index] = (struct finding){ .unit = lookup->unit_number };
	vector_push(&lookup->members, index);
}

static void assign(struct lookup *lookup, size_t index)
{
	lookup->findings[index].innermost = lookup->instances.count + 1;
}

/* What was inlined into a discarded function has addresses just above 0, where other code may be. */
static size_t take_instance(void *context, Dwarf_Die *die, size_t outer)
{
	struct lookup *lookup = context;
	int tag = dwarf_tag(die);

	if (tag == DW_TAG_subprogram)
		outer = 0;
	else if (tag != DW_TAG_inlined_subroutine || !outer)
		return outer;
	if (!for_each_covered(lookup, die, assign))
		return outer;
	vector_push(&lookup->instances, (struct instance){ *die, outer });
	return lookup->instances.count;
}

/* libdw has already joined some relative paths to the compiler's directory. */
static const char *whole_path(struct lookup *lookup, const char *path)
{
	const char *directory;
	char *whole;

	if (!path || *path == '/')
		return path ?: "";
	whole = map_get(&lookup->paths, (uintptr_t)path);
	if (whole)
		return whole;
	directory = object_die_text(&lookup->unit->die, DW_AT_comp_dir) ?: "";
	if (!*directory || (text_starts_with(path, directory) && path[strlen(directory)] == '/'))
		return path;
	whole = xasprintf("%s/%s", directory, path);
	map_put(&lookup->paths, (uintptr_t)path, whole);
	return whole;
}

static struct symbol_scope scope_at(struct lookup *lookup, uint64_t file, uint32_t line)
{
	const char *path = NULL;
	Dwarf_Files *files;

	if (line && !dwarf_getsrcfiles(&lookup->unit->die, &files, NULL))
		path = dwarf_filesrc(files, file, NULL, NULL);
	return (struct symbol_scope){ "", whole_path(lookup, path), line, false };
}

static struct symbol_scope scope_of_call(struct lookup *lookup, Dwarf_Die *call)
{
	Dwarf_Word file = 0, line = 0;

	if (object_die_number(call, DW_AT_call_file, &file))
		object_die_number(call, DW_AT_call_line, &line);
	return scope_at(lookup, file, line);
}

/*
 * How far below the declaration of its function a sequence starts. Functions that gold has folded
 * all keep their entries and their sequences, and this pairs them up.
 */
static uint32_t distance_of(struct lookup *lookup, const struct finding *finding,
			    uint32_t first_line)
{
	size_t outermost = finding->innermost;
	int declared = 0;

	while (outermost && lookup->instances.items[outermost - 1].outer)
		outermost = lookup->instances.items[outermost - 1].outer;
	if (!outermost || dwarf_decl_line(&lookup->instances.items[outermost - 1].die, &declared))
		return 0;
	return first_line - declared;
}

static void take_line(void *context, const struct symbol_line *line)
{
	struct lookup *lookup = context;
	struct symbol_addresses addresses = lookup->addresses;

	for (size_t i = symbol_addresses_from(addresses, line->start);
	     i < addresses.count && addresses.items[i] < line->end; i++) {
		struct finding *finding = &lookup->findings[i];

		if (finding->unit != lookup->unit_number ||
		    (finding->line && distance_of(lookup, finding, line->first_line) >=
					      distance_of(lookup, finding, finding->first_line)))
			continue;
		finding->file = line->file;
		finding->line = line->line;
		finding->first_line = line->first_line;
	}
}

static void find_lines(struct lookup *lookup)
{
	struct cursor program = object_dwarf_section(lookup->unit->all->object, "line");
	Dwarf_Word offset;

	if (object_die_number(&lookup->unit->die, DW_AT_stmt_list, &offset))
		symbol_lines_visit(cursor_from(program, offset), take_line, lookup);
}

static void name_scope(struct symbol_scope *scope, Dwarf_Die *die)
{
	const char *symbol = symbol_die_linkage_name(die);

	scope->is_symbol = symbol;
	scope->name = symbol ?: object_die_text(die, DW_AT_name) ?: "";
}

static void visit_address(struct lookup *lookup, size_t index)
{
	struct symbol_scope chain[SYMBOL_MAX_INLINE_DEPTH];
	const struct finding *finding = &lookup->findings[index];
	size_t depth = 1;

	chain[0] = scope_at(lookup, finding->file, finding->line);
	for (size_t next = finding->innermost; next;) {
		struct instance *instance = &lookup->instances.items[next - 1];

		name_scope(&chain[depth - 1], &instance->die);
		next = instance->outer;
		if (!next)
			break;
		/* A chain that is too deep loses its middle. */
		depth += depth < ARRAY_SIZE(chain);
		chain[depth - 1] = scope_of_call(lookup, &instance->die);
	}
	if (depth > 1 || *chain[0].name || *chain[0].file)
		lookup->visit(lookup->context, index, chain, depth);
}

static void visit_unit(void *context, struct symbol_unit *unit)
{
	struct lookup *lookup = context;

	lookup->unit = unit;
	lookup->unit_number++;
	lookup->members.count = lookup->instances.count = 0;
	for_each_covered(lookup, &unit->die, claim);
	if (!lookup->members.count)
		return;
	symbol_unit_walk(unit, take_instance, lookup);
	find_lines(lookup);
	vector_for_each(index, &lookup->members)
		visit_address(lookup, *index);
	map_free_values(&lookup->paths);
}

void symbol_dwarf_visit(struct symbol_units *units, struct symbol_addresses addresses,
			symbol_chain_visitor *visit, void *context)
{
	AUTO_FREE struct finding *findings = xcalloc(addresses.count, sizeof(*findings));
	struct lookup lookup = { addresses, visit, context, findings };

	symbol_units_visit(units, visit_unit, &lookup);
	vector_deinit(&lookup.members);
	vector_deinit(&lookup.instances);
}
