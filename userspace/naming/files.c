// SPDX-License-Identifier: GPL-2.0-only
/* From frames in ELF files to functions and source lines. */
#include "base/progress.h"
#include "naming/code.h"
#include "symbol/resolve.h"

NAMED_VECTOR(descriptors, int);

/* The sandbox's answer about one module, while it is copied into that module. */
struct loader {
	struct profile_code *code;
	struct profile_module *module;
	struct symbol_answer answer;
	const char **texts; /* the answer's, interned */
	size_t folded_count; /* how many of its folded functions have been taken */
};

static void descriptors_deinit(struct descriptors *files)
{
	vector_deinit_each(fd, files, close(*fd));
}

static bool open_files(struct profile_code *code, struct profile_module *module,
		       struct descriptors *files)
{
	int fd = *module->hash ? profile_code_open(code, module->hash, &module->problem) : -1;
	const char *problem;

	if (fd < 0)
		return false;
	vector_push(files, fd);
	vector_for_each(hash, &module->debug_hashes) {
		fd = profile_code_open(code, *hash, &problem);
		if (fd >= 0)
			vector_push(files, fd);
		else
			profile_code_note(code, module,
					  "a debug file in the result cannot be used");
	}
	return true;
}

static char *describe_stripped(const struct object_identity *identity)
{
	const char *remedy = "add its debug file with runsa -finalize -search-dir DIR";

	if (*identity->build_id)
		return xasprintf("it is stripped; %s or DEBUGINFOD_URLS (build id %s)", remedy,
				 identity->build_id);
	if (*identity->link)
		return xasprintf("it is stripped; %s (it is called %s)", remedy, identity->link);
	return xstrdup("it is stripped and has no build id; a build with symbols has the names");
}

static void explain_unnamed(const struct loader *loader)
{
	const struct symbol_answer *answer = &loader->answer;
	struct names *names = loader->code->names;
	struct profile_module *module = loader->module;

	module->build_id = names_intern(names, answer->identity.build_id);
	module->debug_link = names_intern(names, answer->identity.link);
	if (answer->note)
		profile_code_note(loader->code, module, answer->note);
	if (answer->note && !answer->locations.count)
		module->problem = names_intern(names, answer->note);
	else if (answer->stripped)
		module->problem = names_take(names, describe_stripped(&answer->identity));
	else
		module->problem = "none of its symbols covers that code";
}

static const struct profile_function *function_of(const struct loader *loader, symbol_text name,
						  uint64_t address)
{
	if (name)
		return profile_code_named(loader->module, loader->texts[name]);
	return profile_code_unnamed(loader->code, loader->module, address);
}

static struct profile_source *take_chain(const struct loader *loader,
					 const struct symbol_location *location)
{
	struct profile_source *chain = xcalloc(location->depth, sizeof(*chain));

	vector_push(&loader->module->chains, chain);
	for (size_t i = 0; i < location->depth; i++) {
		const struct symbol_source *found =
			&loader->answer.sources.items[location->first_source + i];

		chain[i].function = function_of(loader, found->function, location->address);
		chain[i].caller = i + 1 < location->depth ? &chain[i + 1] : NULL;
		if (!found->file || !found->line)
			continue;
		chain[i].file = loader->texts[found->file];
		chain[i].line = found->line;
		chain[i].position = names_print(loader->code->names, "%s:%u",
						basename(chain[i].file), found->line);
	}
	return chain;
}

static void take_fold(struct loader *loader, const struct symbol_location *location)
{
	const symbol_text *names = &loader->answer.folded.items[location->first_folded];
	struct profile_fold *fold = profile_fold_create(
		loader->module, loader->texts[location->name], location->folded_count);

	loader->folded_count += location->folded_count;
	for (size_t i = 0; fold && i < fold->count; i++)
		fold->functions[i] = profile_code_named(loader->module, loader->texts[names[i]]);
}

/* The lines of folded code are those of one of its functions, so they are kept for that one. */
static void take_location(struct loader *loader, const struct symbol_location *location,
			  uint64_t offset)
{
	struct profile_frame *frame = map_get(&loader->module->frames, offset);
	struct profile_source *chain = location->depth ? take_chain(loader, location) : NULL;

	if (location->folded_count && location->first_folded == loader->folded_count)
		take_fold(loader, location);
	frame->function = function_of(loader, location->name, location->address);
	frame->source = frame->function->fold ? NULL : chain;
	if (frame->function->fold && chain) {
		struct profile_source *outermost = &chain[location->depth - 1];

		outermost->function =
			profile_fold_find(frame->function->fold, outermost->function->name) ?:
				outermost->function;
		map_put(&loader->module->folded_sources, offset, chain);
	}
}

static void take_answer(struct loader *loader, const uint64_t *offsets)
{
	const struct symbol_answer *answer = &loader->answer;
	AUTO_FREE const char **texts = xcalloc(answer->texts.count, sizeof(*texts));

	for (size_t i = 0; i < answer->texts.count; i++)
		texts[i] = names_intern(loader->code->names, answer->texts.items[i]);
	loader->texts = texts;
	for (size_t i = 0; i < answer->locations.count; i++)
		take_location(loader, &answer->locations.items[i], offsets[i]);
	explain_unnamed(loader);
}

uint64_t *profile_module_offsets(const struct profile_module *module)
{
	uint64_t *offsets = xcalloc(module->frames.count, sizeof(*offsets));
	size_t count = 0;

	map_for_each(slot, &module->frames)
		offsets[count++] = slot->key;
	return offsets;
}

static void load(struct profile_code *code, struct profile_module *module)
{
	CLEANUP(descriptors_deinit) struct descriptors files = {};
	AUTO_FREE uint64_t *offsets = profile_module_offsets(module);
	struct loader loader = { code, module };

	module->loaded = true;
	if (!open_files(code, module, &files))
		return;
	progress_note("naming the code of %s", module->name);
	symbol_resolve(&(struct symbol_request){ files.items, files.count, offsets,
						 module->frames.count, code->wants_sources },
		       &loader.answer);
	take_answer(&loader, offsets);
	symbol_answer_deinit(&loader.answer);
}

const struct symbol_calls *profile_code_calls(struct profile_code *code,
					      struct profile_module *module)
{
	CLEANUP(descriptors_deinit) struct descriptors files = {};
	AUTO_FREE uint64_t *offsets = NULL;

	if (module->calls)
		return module->calls;
	module->calls = xcalloc(1, sizeof(*module->calls));
	offsets = profile_module_offsets(module);
	if (open_files(code, module, &files))
		symbol_calls_init(module->calls,
				  &(struct symbol_request){ files.items, files.count, offsets,
							    module->frames.count });
	return module->calls;
}

struct profile_frame profile_code_file_frame(struct profile_code *code,
					     struct profile_module *module, uint64_t offset)
{
	const struct profile_frame *frame = map_get(&module->frames, offset);

	if (!module->loaded)
		load(code, module);
	if (frame && frame->function)
		return *frame;
	return (struct profile_frame){ profile_code_cluster(code, module, offset), NULL };
}

void profile_code_disassemble(struct profile_code *code, struct profile_module *module,
			      const uint64_t *offsets, size_t count, struct symbol_listing *listing)
{
	CLEANUP(descriptors_deinit) struct descriptors files = {};

	profile_code_want_sources(code);
	if (!open_files(code, module, &files)) {
		*listing = (struct symbol_listing){ xstrdup(module->problem) };
		return;
	}
	progress_note("disassembling %s", module->name);
	symbol_disassemble(&(struct symbol_request){ files.items, files.count, offsets, count },
			   listing);
	vector_for_each(instruction, &listing->instructions)
		map_obtain(&module->frames, instruction->offset, sizeof(struct profile_frame),
			   SIZE_MAX);
	module->loaded = false;
}

void profile_code_want_sources(struct profile_code *code)
{
	if (code->wants_sources)
		return;
	code->wants_sources = true;
	vector_for_each(module, &code->modules)
		(*module)->loaded = false;
}
