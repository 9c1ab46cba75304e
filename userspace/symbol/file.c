// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/file.h"

#include "base/text.h"
#include "object/eh_frame.h"

static enum symbol_rank rank_of(const struct object_symbol *symbol)
{
	const char *version = strchr(symbol->name, '@');

	if (symbol->obsolete || (version && version[1] != '@'))
		return SYMBOL_FALLBACK;
	if (symbol->binding == STB_WEAK)
		return SYMBOL_WEAK;
	return symbol->binding == STB_LOCAL ? SYMBOL_LOCAL : SYMBOL_GLOBAL;
}

/* Of symbols at one place, "f" must win over its label "f.loop". */
static void add_point(struct symbol_file *file, const struct object_symbol *symbol,
		      enum symbol_rank rank)
{
	symbol_table_add(&file->points,
			 &(struct symbol){ .start = symbol->address,
					   .end = symbol->address + 1,
					   .name = symbol->name,
					   .rank = strchr(symbol->name, '.') ? SYMBOL_MARKER :
									       rank });
}

static void add_symbol(void *context, const struct object_symbol *symbol)
{
	struct symbol_file *file = context;

	if (!symbol->size)
		add_point(file, symbol, rank_of(symbol));
	else
		symbol_table_add(&file->functions,
				 &(struct symbol){ .start = symbol->address,
						   .end = symbol->address + symbol->size,
						   .name = symbol->name,
						   .rank = rank_of(symbol) });
}

/* Assemblers start their own labels with a dot, and linkers mark the edges of sections. */
static bool names_no_code(const char *label)
{
	return *label == '.' || text_starts_with(label, "__start_") ||
	       text_starts_with(label, "__stop_") || !strcmp(label + strspn(label, "_"), "etext");
}

static void add_label(void *file, const struct object_symbol *label)
{
	if (!names_no_code(label->name))
		add_point(file, label, label->binding == STB_LOCAL ? SYMBOL_LABEL : rank_of(label));
}

/* Returns whether @object has a .symtab. */
static bool add_table(struct symbol_file *file, const struct object *object)
{
	object_visit_labels(object, add_label, file);
	return object_visit_symbols(object, add_symbol, file);
}

static void add_stub(void *context, const struct object_stub *stub)
{
	struct symbol_file *file = context;
	const struct symbol *resolver = symbol_table_find(&file->functions, stub->resolver);
	const char *target = stub->target;
	char *name;

	if (!target && resolver && resolver->start == stub->resolver)
		target = resolver->name;
	if (!target)
		return;
	name = xasprintf("%.*s@plt", (int)strcspn(target, "@"), target);
	vector_push(&file->stub_names, name);
	symbol_table_add(&file->stubs, &(struct symbol){ .start = stub->address,
							 .end = stub->address + stub->size,
							 .name = name });
}

static void add_unwind_range(void *context, const struct object_frame *frame)
{
	symbol_table_add(context, &(struct symbol){ .start = frame->address,
						    .end = frame->address + frame->size,
						    .name = "" });
}

/* As a rule, each entry of .eh_frame covers one function. */
static void add_unwind_ranges(struct symbol_file *file)
{
	CLEANUP(object_frames_deinit) struct object_frames frames;

	object_frames_init(&frames, &file->object);
	object_frames_visit(&frames, add_unwind_range, &file->unwind_ranges);
	symbol_table_seal(&file->unwind_ranges);
}

static void add_debug_file(struct symbol_file *file, int fd)
{
	struct object debug;

	if (object_splits_add(&file->splits, fd) || !object_init(&debug, fd))
		return;
	vector_push(&file->debug_files, debug);
	if (add_table(file, &debug))
		file->stripped = false;
}

static void add_symbols(struct symbol_file *file, const int *debug_files, size_t count)
{
	object_visit_dynamic_symbols(&file->object, add_symbol, file);
	file->stripped = !add_table(file, &file->object);
	for (size_t i = 0; i < count; i++)
		add_debug_file(file, debug_files[i]);
	if (file->stripped && object_init_embedded(&file->embedded, &file->object))
		add_table(file, &file->embedded);
	file->functions.aliases = &file->aliases;
	symbol_table_seal(&file->functions);
	symbol_table_seal(&file->points);
}

struct symbol_file *symbol_file_create(int fd, const int *debug_files, size_t debug_file_count)
{
	struct symbol_file *file = xcalloc(1, sizeof(*file));

	if (!object_init(&file->object, fd) || !file->object.loads.count) {
		symbol_file_destroy(file);
		return NULL;
	}
	add_symbols(file, debug_files, debug_file_count);
	object_visit_stubs(&file->object, add_stub, file);
	symbol_table_seal(&file->stubs);
	add_unwind_ranges(file);
	file->flow = (struct symbol_flow){ &file->object, &file->points };
	object_go_init(&file->go, &file->object);
	return file;
}

void symbol_file_destroy(struct symbol_file *file)
{
	if (!file)
		return;
	symbol_table_deinit(&file->functions);
	symbol_table_deinit(&file->aliases);
	symbol_table_deinit(&file->stubs);
	symbol_table_deinit(&file->points);
	symbol_table_deinit(&file->unwind_ranges);
	symbol_flow_deinit(&file->flow);
	strings_deinit(&file->stub_names);
	vector_deinit_each(debug, &file->debug_files, object_deinit(debug));
	object_splits_deinit(&file->splits);
	object_deinit(&file->embedded);
	object_deinit(&file->object);
	free(file);
}

struct symbol_place symbol_file_find(struct symbol_file *file, uint64_t offset)
{
	uint64_t address;

	if (!object_address_of(&file->object, offset, &address))
		return (struct symbol_place){ NULL, offset };
	return symbol_file_at(file, address);
}

/* The unwind entry at @address, or else the code without any; in either case, outside all symbols. */
static bool find_gap(const struct symbol_file *file, uint64_t address, struct symbol_gap *gap)
{
	const struct symbol *entry = symbol_table_find(&file->unwind_ranges, address);

	if (entry) {
		*gap = (struct symbol_gap){ entry->start, entry->end, true };
	} else {
		*gap = (struct symbol_gap){};
		if (!object_code_around(&file->object, address, &gap->start, &gap->end))
			return false;
		symbol_table_narrow(&file->unwind_ranges, address, &gap->start, &gap->end);
	}
	symbol_table_narrow(&file->functions, address, &gap->start, &gap->end);
	symbol_table_narrow(&file->stubs, address, &gap->start, &gap->end);
	return true;
}

static struct symbol_place place_of(struct symbol symbol, bool is_go)
{
	return (struct symbol_place){ symbol.name, symbol.start, symbol.end - symbol.start, is_go };
}

struct symbol_place symbol_file_at(struct symbol_file *file, uint64_t address)
{
	struct object_go_function function;
	bool is_go = object_go_find(&file->go, address, &function);
	const struct symbol *symbol = symbol_table_find(&file->functions, address) ?:
					      symbol_table_find(&file->stubs, address);
	struct symbol_gap gap;

	if (symbol)
		return place_of(*symbol, is_go);
	if (is_go)
		return (struct symbol_place){ function.name, function.address, function.room,
					      true };
	if (find_gap(file, address, &gap))
		return place_of(symbol_flow_find(&file->flow, gap, address), false);
	return (struct symbol_place){ NULL, address };
}
