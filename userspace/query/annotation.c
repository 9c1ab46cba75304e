// SPDX-License-Identifier: GPL-2.0-only
#include "query/annotation.h"

#include "query/tree.h"

static struct profile_instruction instruction_at(struct profile_code *code,
						 const struct result_frame *frame)
{
	return (struct profile_instruction){ frame->offset, profile_code_offset(code, frame),
					     .module = frame->module };
}

/* Generated code may have been several pieces at one address. */
static void add_sample(void *context, const struct profile_sample *sample)
{
	struct profile_annotation *annotation = context;
	const struct profile_function *function = sample->stack->leaf.function;
	const struct result_frame *frame = &sample->stack->frames[0];
	const uint64_t key[] = { frame->offset, frame->module };
	struct profile_cost cost = profile_cost_of(&annotation->query->metrics, sample);
	struct profile_instruction *instruction;
	struct profile_listing *listing;

	if (profile_cost_is_zero(&cost) || sample->is_missing)
		return;
	listing = dict_get(&annotation->listings, &function, sizeof(void *),
			   (struct profile_listing){ function });
	instruction = dict_get(&listing->instructions, key, sizeof(key),
			       instruction_at(annotation->query->code, frame));
	profile_cost_add(&instruction->cost, &cost);
	profile_cost_add(&listing->cost, &cost);
}

static int compare_listings(const void *first, const void *second)
{
	const struct profile_listing *a = first, *b = second;

	return ORDER(b->cost.weight, a->cost.weight) ?:
		       profile_function_order(a->function, b->function);
}

static int compare_instructions(const void *first, const void *second)
{
	const struct profile_instruction *a = first, *b = second;

	return ORDER(a->offset, b->offset) ?: ORDER(!a->text, !b->text);
}

static int compare_addresses(const void *first, const void *second)
{
	const struct profile_instruction *a = first, *b = second;

	return ORDER(a->address, b->address);
}

/* Puts them in order, and gives each decoded instruction the samples at its offset. */
static void merge_instructions(struct profile_listing *listing)
{
	struct profile_instruction *all = listing->instructions.items;
	size_t kept = 0;

	qsort(all, listing->instructions.count, sizeof(*all), compare_instructions);
	for (size_t i = 0; i < listing->instructions.count; i++) {
		if (kept && all[kept - 1].text && all[kept - 1].offset == all[i].offset)
			profile_cost_add(&all[kept - 1].cost, &all[i].cost);
		else
			all[kept++] = all[i];
	}
	listing->instructions.count = kept;
	/* The aliases of a function's pages are in no order. */
	if (listing->function->module->kind == RESULT_MODULE_KERNEL)
		vector_sort(&listing->instructions, compare_addresses);
}

static void take_instruction(struct profile_code *code, const struct map *listings,
			     const struct symbol_instruction *found, struct profile_frame frame)
{
	struct profile_listing *listing = map_get(listings, (uintptr_t)frame.function);

	if (listing)
		vector_push(&listing->instructions,
			    (struct profile_instruction){ found->offset, found->address,
							  names_intern(code->names, found->text),
							  frame.source });
}

/* Hands each instruction to the listings of the functions that it lies in. */
static void take_instructions(struct profile_code *code, struct profile_module *module,
			      const struct map *listings, const struct symbol_listing *decoded)
{
	vector_for_each(found, &decoded->instructions) {
		struct profile_frame frame = profile_code_file_frame(code, module, found->offset);
		const struct profile_fold *fold = frame.function->fold;

		take_instruction(code, listings, found, frame);
		for (size_t i = 0; fold && i < fold->count; i++)
			take_instruction(code, listings, found,
					 profile_code_unfolded(fold->functions[i], found->offset));
	}
}

/* All the listed functions of a module at once, so that its file is parsed no more often for many. */
static void disassemble(struct profile_annotation *annotation, struct profile_code *code,
			struct profile_module *module)
{
	CLEANUP(symbol_listing_deinit) struct symbol_listing decoded = {};
	CLEANUP(map_deinit) struct map listings = {};
	AUTO_FREE VECTOR(uint64_t) offsets = {};

	vector_reserve(&offsets, 1);
	for (size_t i = 0; i < annotation->listed; i++) {
		struct profile_listing *listing = &annotation->listings.items[i];

		if (listing->function->module != module)
			continue;
		map_put(&listings, (uintptr_t)listing->function, listing);
		vector_for_each(instruction, &listing->instructions)
			vector_push(&offsets, instruction->offset);
	}
	vector_sort(&offsets, order_u64);
	profile_code_disassemble(code, module, offsets.items, offsets.count, &decoded);
	map_for_each(slot, &listings) {
		struct profile_listing *listing = slot->value;

		listing->problem = decoded.problem ? names_intern(code->names, decoded.problem) :
						     NULL;
	}
	take_instructions(code, module, &listings, &decoded);
}

static struct profile_line *line_of(struct profile_listing *listing,
				    const struct profile_source *source)
{
	const uint64_t key[] = { (uintptr_t)source->file, source->line };

	return dict_get(&listing->lines, key, sizeof(key),
			(struct profile_line){ source->file, source->line });
}

/* A function that is inlined into itself has one line twice in a chain. */
static bool is_repeated(const struct profile_source *source)
{
	for (const struct profile_source *outer = source->caller; outer; outer = outer->caller)
		if (outer->file == source->file && outer->line == source->line)
			return true;
	return false;
}

static int compare_lines(const void *first, const void *second, void *own_file)
{
	const struct profile_line *a = first, *b = second;
	int order = ORDER(a->file != own_file, b->file != own_file);

	return order ?: strcmp(a->file, b->file) ?: ORDER(a->number, b->number);
}

static void list_lines(struct profile_listing *listing)
{
	const char *own_file = NULL;

	vector_for_each(instruction, &listing->instructions) {
		const struct profile_source *source = instruction->source;

		if (profile_cost_is_zero(&instruction->cost))
			continue;
		profile_cost_add(source && source->file ? &line_of(listing, source)->self :
							  &listing->without_line,
				 &instruction->cost);
		for (; source; source = source->caller) {
			if (source->file && !is_repeated(source))
				profile_cost_add(&line_of(listing, source)->total,
						 &instruction->cost);
			own_file = own_file || source->caller ? own_file : source->file;
		}
	}
	vector_sort_with(&listing->lines, compare_lines, (void *)own_file);
}

static void find_sources(struct profile_code *code, struct profile_listing *listing)
{
	vector_for_each(instruction, &listing->instructions)
		if (!instruction->text)
			instruction->source =
				profile_code_frame(code,
						   &(struct result_frame){ instruction->module,
									   instruction->offset })
					.source;
}

static void fill_listings(struct profile_annotation *annotation, struct profile_code *code)
{
	CLEANUP(map_deinit) struct map done = {};

	profile_code_want_sources(code);
	for (size_t i = 0; i < annotation->listed; i++) {
		struct profile_listing *listing = &annotation->listings.items[i];
		struct profile_module *module = listing->function->module;

		if (result_naming_of(module->kind) != RESULT_NAMED_BY_FILE)
			listing->problem = "a result holds the code of files only";
		else if (!map_put(&done, module->index, module))
			disassemble(annotation, code, module);
		merge_instructions(listing);
		find_sources(code, listing);
		list_lines(listing);
	}
}

struct error *profile_annotation_build(struct profile_annotation *annotation,
				       struct profile_query *query, size_t limit)
{
	struct error *error;

	annotation->query = query;
	error = profile_replay(query, add_sample, annotation);
	if (error || !annotation->listings.count)
		return error;
	vector_sort(&annotation->listings, compare_listings);
	annotation->listed = MIN(annotation->listings.count, limit);
	fill_listings(annotation, query->code);
	return NULL;
}

void profile_annotation_deinit(struct profile_annotation *annotation)
{
	vector_for_each(listing, &annotation->listings) {
		dict_deinit(&listing->instructions);
		dict_deinit(&listing->lines);
	}
	dict_deinit(&annotation->listings);
}
