// SPDX-License-Identifier: GPL-2.0-only
#include "naming/definition.h"

#define MAX_DEFINITIONS (1 << 22)
#define MAX_FRAMES (1 << 24)
#define MAX_KERNEL_PAGES (1 << 20)
#define MAX_TEXTS 64

void definition_destroy(struct definition *definition)
{
	vector_deinit(&definition->hashes);
	vector_deinit(&definition->debug_hashes);
	vector_deinit(&definition->notes);
	map_deinit(&definition->offsets);
	free(definition);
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

void texts_add(struct texts *texts, const char *text)
{
	vector_for_each(known, texts)
		if (*known == text)
			return;
	if (texts->count == MAX_TEXTS)
		texts->count--;
	vector_push(texts, text);
}

void profile_code_add_content(struct profile_code *code, const struct result_content *content)
{
	struct definition *definition = definition_of(code, content->module);

	if (!definition)
		return;
	if (*content->hash)
		texts_add(&definition->hashes, names_intern(code->names, content->hash));
	else if (*content->problem)
		definition->problem = names_intern(code->names, content->problem);
	if (*content->debug_hash)
		texts_add(&definition->debug_hashes,
			  names_intern(code->names, content->debug_hash));
	if (*content->debug_note)
		texts_add(&definition->notes, names_intern(code->names, content->debug_note));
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
