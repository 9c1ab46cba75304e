// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/reply.h"

#include "base/pool.h"
#include "base/text.h"
#include "symbol/demangle.h"
#include "symbol/dwarf.h"
#include "symbol/folds.h"
#include "symbol/job.h"

struct replier {
	struct symbol_job job;
	struct buffer *out;
	struct pool texts; /* a symbol's key has its NUL, which sets it apart from a plain text */
	bool *described; /* for each of the job's addresses, whether it has a chain */
	struct symbol_folds folds;
	struct map sent_folds; /* by start: the place in the list of folded functions, plus one */
	size_t folded_count; /* in that list */
};

static void put_text(struct replier *replier, const char *text, bool is_symbol)
{
	AUTO_FREE char *name = NULL;
	bool added;

	buffer_varint(replier->out, pool_intern(&replier->texts, text,
						*text ? strlen(text) + is_symbol : 0, &added));
	if (added && is_symbol)
		name = symbol_function_name(text);
	if (added)
		buffer_string(replier->out, name ?: text);
}

static const struct strings *fold_at(const struct replier *replier, struct symbol_place place)
{
	return place.name ? map_get(&replier->folds.by_start, place.address) : NULL;
}

static void put_fold(struct replier *replier, uint64_t start, const struct strings *functions)
{
	uintptr_t sent = (uintptr_t)map_get(&replier->sent_folds, start);

	buffer_varint(replier->out, sent ? sent - 1 : replier->folded_count);
	if (sent)
		return;
	map_put(&replier->sent_folds, start, (void *)(replier->folded_count + 1));
	replier->folded_count += functions->count;
	vector_for_each(function, functions)
		put_text(replier, *function, false);
}

static void put_location(struct replier *replier, uint64_t offset)
{
	struct symbol_place place = symbol_file_find(replier->job.file, offset);
	const struct strings *fold = fold_at(replier, place);
	AUTO_FREE char *label = fold ? symbol_fold_label(fold) : NULL;

	put_text(replier, label ?: place.name ?: "", !label && !place.is_go);
	buffer_varint(replier->out, place.address);
	buffer_varint(replier->out, fold ? fold->count : 0);
	if (fold)
		put_fold(replier, place.address, fold);
}

/* DWARF gives a static C++ function its bare name, while its symbol has scope and parameters. */
static struct symbol_scope outermost_scope(const struct replier *replier, uint64_t address,
					   struct symbol_scope scope)
{
	struct symbol_place place = symbol_file_at(replier->job.file, address);

	if (place.name && !fold_at(replier, place) &&
	    (!*scope.name || (!scope.is_symbol && text_starts_with(place.name, "_Z")))) {
		scope.name = place.name;
		scope.is_symbol = !place.is_go;
	}
	return scope;
}

static void put_scope(struct replier *replier, struct symbol_scope scope)
{
	put_text(replier, scope.name, scope.is_symbol);
	put_text(replier, scope.file, false);
	buffer_varint(replier->out, scope.line);
}

/* An inlined function whose name is in a missing file is left out, with its line. */
static void put_chain(void *context, size_t index, const struct symbol_scope *chain, size_t depth)
{
	struct replier *replier = context;
	size_t named = 0;

	replier->described[index] = true;
	for (size_t i = 0; i + 1 < depth; i++)
		named += *chain[i].name != '\0';
	buffer_varint(replier->out, named + 1);
	buffer_varint(replier->out, replier->job.numbers[index]);
	for (size_t i = 0; i + 1 < depth; i++)
		if (*chain[i].name)
			put_scope(replier, chain[i]);
	put_scope(replier,
		  outermost_scope(replier, replier->job.addresses.items[index], chain[depth - 1]));
}

static void put_go_line(struct replier *replier, size_t index)
{
	uint64_t address = replier->job.addresses.items[index];
	struct symbol_scope scope = { .name = "" };
	struct object_go_function function;

	if (replier->described[index] ||
	    !object_go_find(&replier->job.file->go, address, &function))
		return;
	scope.line = object_go_line(&replier->job.file->go, &function, address, &scope.file);
	if (scope.line)
		put_chain(replier, index, &scope, 1);
}

/* Returns the note, or NULL. */
static char *put_chains(struct replier *replier)
{
	struct symbol_addresses addresses = replier->job.addresses;

	/* The search for folds may have opened units that have no samples. */
	replier->job.units.missing_split = NULL;
	replier->described = xcalloc(addresses.count, sizeof(*replier->described));
	symbol_dwarf_visit(&replier->job.units, addresses, put_chain, replier);
	for (size_t i = 0; i < addresses.count; i++)
		put_go_line(replier, i);
	return symbol_units_note(&replier->job.units);
}

static void put_header(struct replier *replier)
{
	struct object_identity identity;

	object_identity_init(&identity, &replier->job.file->object);
	object_identity_encode(&identity, replier->out);
	buffer_varint(replier->out, replier->job.file->stripped);
	pool_intern(&replier->texts, "", 0, NULL);
}

static void put_all(struct replier *replier)
{
	const struct symbol_request *request = replier->job.request;
	AUTO_FREE char *note = NULL;

	put_header(replier);
	symbol_folds_find(&replier->folds, replier->job.file,
			  request->without_dwarf ? NULL : &replier->job.units,
			  replier->job.addresses);
	for (size_t i = 0; i < request->count; i++)
		put_location(replier, request->offsets[i]);
	note = request->sources ? put_chains(replier) : NULL;
	buffer_varint(replier->out, 0);
	buffer_string(replier->out, note);
}

void symbol_reply(const void *request, struct buffer *reply)
{
	struct replier replier = { .out = reply };

	if (symbol_job_init(&replier.job, request))
		put_all(&replier);
	free(replier.described);
	map_deinit(&replier.sent_folds);
	symbol_folds_deinit(&replier.folds);
	pool_deinit(&replier.texts);
	symbol_job_deinit(&replier.job);
}
