// SPDX-License-Identifier: GPL-2.0-only
/* From the ids in a result to modules as users know them. */
#include "base/text.h"
#include "naming/definition.h"

#define MAX_DEMANGLINGS 4096
#define SHORT_HASH_LENGTH 8

void profile_code_init(struct profile_code *code, struct names *names,
		       const struct result_reader *reader)
{
	*code = (struct profile_code){ .names = names,
				       .reader = reader,
				       .demanglings_left = MAX_DEMANGLINGS };
}

static void destroy_module(struct profile_module *module)
{
	profile_folds_deinit(module);
	map_free_values(&module->named);
	map_free_values(&module->unnamed);
	map_free_values(&module->frames);
	vector_deinit_each(chain, &module->chains, free(*chain));
	vector_deinit(&module->debug_hashes);
	vector_deinit(&module->notes);
	free(module);
}

void profile_code_deinit(struct profile_code *code)
{
	vector_deinit_each(definition, &code->definitions, definition_destroy(*definition));
	vector_deinit_each(module, &code->modules, destroy_module(*module));
	vector_deinit(&code->kernel_hashes);
	map_deinit(&code->definitions_by_id);
	map_deinit(&code->modules_by_identity);
	map_deinit(&code->kernel_functions);
	map_deinit(&code->kernel_pages);
	profile_generated_deinit(&code->generated);
	symbol_kernel_deinit(&code->kernel);
}

static void add_texts(struct texts *texts, const struct texts *more)
{
	vector_for_each(text, more)
		texts_add(texts, *text);
}

void profile_code_note(struct profile_code *code, struct profile_module *module, const char *text)
{
	texts_add(&module->notes, names_intern(code->names, text));
}

static struct profile_module *create_module(struct profile_code *code, enum result_module_kind kind,
					    const char *name)
{
	struct profile_module *module = xcalloc(1, sizeof(*module));

	module->kind = kind;
	module->index = code->modules.count;
	module->name = module->base_name = names_intern(code->names, name);
	module->path = module->hash = module->problem = module->build_id = module->debug_link = "";
	vector_push(&code->modules, module);
	return module;
}

/* Modules are known by an interned text: a file by its hash, and any other by its name. */
static uint64_t identity_of(struct profile_code *code, enum result_module_kind kind,
			    const char *text)
{
	return (uintptr_t)names_intern(code->names, text) * RESULT_MODULE_KINDS + kind;
}

struct profile_module *profile_code_special(struct profile_code *code, enum result_module_kind kind,
					    const char *name)
{
	uint64_t identity = identity_of(code, kind, name);

	return map_get_or_put(&code->modules_by_identity, identity,
			      create_module(code, kind, name));
}

static const char *base_name_of(const struct definition *definition)
{
	const char *name = basename(definition->path);

	return *name && definition->kind == RESULT_MODULE_FILE ?
		       name :
		       result_frame_kinds[definition->kind].name;
}

static struct profile_module *settle_file(struct profile_code *code,
					  const struct definition *definition)
{
	const char *hash = definition->hashes.count ? definition->hashes.items[0] : "";
	uint64_t identity = identity_of(code, definition->kind, hash);
	struct profile_module *module = map_get(&code->modules_by_identity, identity);

	if (module)
		return module;
	module = create_module(code, definition->kind, base_name_of(definition));
	module->id = definition->id;
	module->path = definition->path;
	module->hash = hash;
	module->problem = definition->problem ?: "the collection ended before its file was stored";
	/* Without their content, two files cannot be known to be one. */
	if (*hash || definition->kind == RESULT_MODULE_VDSO)
		map_put(&code->modules_by_identity, identity, module);
	return module;
}

/* Copies the smaller into the larger: a small map filled in a large one's order probes very far. */
static void merge_sets(struct map *into, struct map *from)
{
	struct map smaller = from->count > into->count ? *into : *from;

	if (from->count > into->count)
		*into = *from;
	*from = (struct map){};
	map_for_each(slot, &smaller)
		map_put(into, slot->key, slot->value);
	map_deinit(&smaller);
}

static struct profile_module *merge_into(struct definition *definition,
					 struct profile_module *module)
{
	add_texts(&module->debug_hashes, &definition->debug_hashes);
	add_texts(&module->notes, &definition->notes);
	merge_sets(&module->frames, &definition->offsets);
	return module;
}

static struct profile_module *settle_kernel(struct profile_code *code,
					    const struct definition *definition)
{
	add_texts(&code->kernel_hashes, &definition->hashes);
	code->kernel_problem = definition->problem ?: code->kernel_problem;
	return profile_code_special(code, definition->kind,
				    result_frame_kinds[definition->kind].name);
}

/* One runtime's processes share a module. If any has no names, its problem is shown. */
static struct profile_module *settle_generated(struct profile_code *code,
					       struct definition *definition)
{
	bool has_names = profile_generated_has_names(&code->generated, definition->id);
	const struct result_frame_kind *kind = &result_frame_kinds[definition->kind];
	const char *name = has_names ? kind->name_with_names : kind->name;
	struct profile_module *module;

	if (text_starts_with(definition->path, kind->prefix) &&
	    text_ends_with(definition->path, "]"))
		name = definition->path;
	module = profile_code_special(code, definition->kind, name);
	if (definition->problem && (!has_names || !*module->problem))
		module->problem = definition->problem;
	return module;
}

static struct profile_module *settle(struct profile_code *code, struct definition *definition)
{
	switch (result_naming_of(definition->kind)) {
	case RESULT_NAMED_BY_FILE:
		return merge_into(definition, settle_file(code, definition));
	case RESULT_NAMED_BY_KERNEL:
		return settle_kernel(code, definition);
	case RESULT_NAMED_BY_RUNTIME:
		return merge_into(definition, settle_generated(code, definition));
	default:
		return NULL;
	}
}

/* A file must not pass for the kernel, or for one of the modules in brackets. */
static bool has_reserved_name(const struct profile_module *module)
{
	return module->kind == RESULT_MODULE_FILE &&
	       (module->name[0] == '[' || !strcmp(module->name, "vmlinux") ||
		text_ends_with(module->name, ".ko"));
}

static void disambiguate(struct profile_code *code, struct profile_module *module)
{
	if (result_naming_of(module->kind) != RESULT_NAMED_BY_FILE)
		return;
	if (*module->hash)
		module->name = names_print(code->names, "%s#%.*s", module->base_name,
					   SHORT_HASH_LENGTH, module->hash);
	else
		module->name = names_print(code->names, "%s#%u", module->base_name, module->id);
}

void profile_code_settle(struct profile_code *code)
{
	CLEANUP(map_deinit) struct map by_name = {};

	vector_for_each(definition, &code->definitions)
		(*definition)->module = settle(code, *definition);
	vector_for_each(module, &code->modules) {
		struct profile_module *namesake = map_put(&by_name, (uintptr_t)(*module)->base_name,
							  *module);

		map_for_each(slot, &(*module)->frames)
			slot->value = xcalloc(1, sizeof(struct profile_frame));
		if (namesake)
			disambiguate(code, namesake);
		if (namesake || has_reserved_name(*module))
			disambiguate(code, *module);
	}
}

struct profile_module *profile_code_module(struct profile_code *code, uint64_t id)
{
	const struct definition *definition =
		map_get(&code->definitions_by_id, profile_generated_module(&code->generated, id));

	if (definition && definition->module)
		return definition->module;
	return profile_code_special(code, RESULT_MODULE_UNKNOWN,
				    result_frame_kinds[RESULT_MODULE_UNKNOWN].name);
}
