// SPDX-License-Identifier: GPL-2.0-only
/* From the ids in a result to modules as users know them. */
#include "naming/code.h"

#include "base/text.h"

#define MAX_DEFINITIONS (1 << 22)
#define MAX_FRAMES (1 << 24)
#define MAX_KERNEL_PAGES (1 << 20)
#define MAX_TEXTS 64
#define MAX_DEMANGLINGS 4096
#define SHORT_HASH_LENGTH 8

/* What the records say about one id. */
struct definition {
	uint32_t id;
	enum result_module_kind kind;
	const char *path;
	const char *problem;
	struct texts hashes;
	struct texts debug_hashes;
	struct texts notes;
	struct map offsets; /* a set, until they go to the module */
	struct profile_module *module;
};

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

static void destroy_definition(struct definition *definition)
{
	vector_deinit(&definition->hashes);
	vector_deinit(&definition->debug_hashes);
	vector_deinit(&definition->notes);
	map_deinit(&definition->offsets);
	free(definition);
}

void profile_code_deinit(struct profile_code *code)
{
	vector_for_each(definition, &code->definitions)
		destroy_definition(*definition);
	vector_for_each(module, &code->modules)
		destroy_module(*module);
	vector_deinit(&code->definitions);
	vector_deinit(&code->modules);
	vector_deinit(&code->kernel_hashes);
	map_deinit(&code->definitions_by_id);
	map_deinit(&code->modules_by_identity);
	map_deinit(&code->kernel_functions);
	map_deinit(&code->kernel_pages);
	profile_generated_deinit(&code->generated);
	symbol_kernel_deinit(&code->kernel);
}

/* Finds or adds the definition of @id. NULL if there are too many already. */
static struct definition *definition_of(struct profile_code *code, uint32_t id)
{
	struct definition *definition = map_get(&code->definitions_by_id, id);

	if (definition || code->definitions.count >= MAX_DEFINITIONS)
		return definition;
	definition = xcalloc(1, sizeof(*definition));
	definition->id = id;
	map_put(&code->definitions_by_id, id, definition);
	vector_push(&code->definitions, definition);
	return definition;
}

void profile_code_add_module(struct profile_code *code, const struct result_module *module)
{
	struct definition *definition = definition_of(code, module->id);

	if (!definition)
		return;
	definition->kind = module->kind;
	definition->path = names_intern(code->names, module->path);
}

/* Once the list is full, the latest takes its last place. */
static void add_text(struct texts *texts, const char *text)
{
	vector_for_each(known, texts)
		if (*known == text)
			return;
	if (texts->count == MAX_TEXTS)
		texts->count--;
	vector_push(texts, text);
}

static void add_texts(struct texts *texts, const struct texts *more)
{
	vector_for_each(text, more)
		add_text(texts, *text);
}

void profile_code_note(struct profile_code *code, struct profile_module *module, const char *text)
{
	add_text(&module->notes, names_intern(code->names, text));
}

void profile_code_add_content(struct profile_code *code, const struct result_content *content)
{
	struct definition *definition = definition_of(code, content->module);

	if (!definition)
		return;
	if (*content->hash)
		add_text(&definition->hashes, names_intern(code->names, content->hash));
	else if (*content->problem)
		definition->problem = names_intern(code->names, content->problem);
	if (*content->debug_hash)
		add_text(&definition->debug_hashes, names_intern(code->names, content->debug_hash));
	if (*content->debug_note)
		add_text(&definition->notes, names_intern(code->names, content->debug_note));
}

/* In the result's order, so that every report gives a page the same number. */
static void number_kernel_page(struct profile_code *code, uint64_t address)
{
	struct map *pages = &code->kernel_pages;
	uint64_t page = address / KERNEL_PAGE_SIZE;

	if (pages->count < MAX_KERNEL_PAGES && !map_get(pages, page))
		map_put(pages, page, (void *)(pages->count + 1));
}

/* Of the kernel, only the pages have to be known beforehand. */
void profile_code_add_frame(struct profile_code *code, const struct result_frame *frame)
{
	struct definition *definition = frame->module <= UINT32_MAX ?
						definition_of(code, frame->module) :
						NULL;
	size_t *count;

	if (frame->offset >= KERNEL_ALIAS_START)
		number_kernel_page(code, frame->offset);
	if (!definition || definition->kind == RESULT_MODULE_KERNEL)
		return;
	count = result_naming_of(definition->kind) == RESULT_NAMED_BY_RUNTIME ?
			&code->generated_frame_count :
			&code->frame_count;
	if (*count < MAX_FRAMES)
		*count += !map_put(&definition->offsets, frame->offset, definition);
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
	struct profile_module *module = map_get(&code->modules_by_identity, identity);

	if (!module) {
		module = create_module(code, kind, name);
		map_put(&code->modules_by_identity, identity, module);
	}
	return module;
}

static char *base_name_of(const struct definition *definition)
{
	const char *slash = strrchr(definition->path, '/');
	const char *name = slash ? slash + 1 : definition->path;

	return xstrdup(*name && definition->kind == RESULT_MODULE_FILE ?
			       name :
			       result_frame_kinds[definition->kind].name);
}

static struct profile_module *settle_file(struct profile_code *code,
					  const struct definition *definition)
{
	const char *hash = definition->hashes.count ? definition->hashes.items[0] : "";
	uint64_t identity = identity_of(code, definition->kind, hash);
	struct profile_module *module = map_get(&code->modules_by_identity, identity);
	AUTO_FREE char *name = base_name_of(definition);

	if (module)
		return module;
	module = create_module(code, definition->kind, name);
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
	AUTO_FREE char *name = NULL;

	if (*module->hash)
		name = xasprintf("%s#%.*s", module->base_name, SHORT_HASH_LENGTH, module->hash);
	else
		name = xasprintf("%s#%u", module->base_name, module->id);
	if (result_naming_of(module->kind) == RESULT_NAMED_BY_FILE)
		module->name = names_intern(code->names, name);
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
