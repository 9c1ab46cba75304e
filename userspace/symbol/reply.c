// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/reply.h"

#include "base/pool.h"
#include "base/text.h"
#include "symbol/demangle.h"
#include "symbol/dwarf.h"
#include "symbol/file.h"

struct point {
	uint64_t address;
	size_t number; /* of its offset */
	bool described;
};

struct replier {
	const struct symbol_request *request;
	struct symbol_file *file;
	struct buffer *out;
	struct pool texts; /* a symbol's key has its NUL, which sets it apart from a plain text */
	VECTOR(struct point) points; /* the offsets that are loaded, by address */
};

static void put_text(struct replier *replier, const char *text, bool is_symbol)
{
	AUTO_FREE char *name = NULL;
	bool added;

	buffer_varint(replier->out, pool_intern(&replier->texts, text,
						*text ? strlen(text) + is_symbol : 0, &added));
	if (added && is_symbol)
		name = symbol_demangle(text);
	if (added)
		buffer_string(replier->out, name ?: text);
}

static void put_locations(struct replier *replier)
{
	for (size_t i = 0; i < replier->request->count; i++) {
		struct symbol_place place = symbol_file_find(replier->file,
							     replier->request->offsets[i]);

		put_text(replier, place.name ?: "", true);
		buffer_varint(replier->out, place.address);
	}
}

/* DWARF gives a static C++ function its bare name, while its symbol has scope and parameters. */
static struct symbol_scope outermost_scope(const struct replier *replier, const struct point *point,
					   struct symbol_scope scope)
{
	const char *symbol =
		symbol_file_find(replier->file, replier->request->offsets[point->number]).name;

	if (symbol && (!*scope.name || (!scope.is_symbol && text_starts_with(symbol, "_Z")))) {
		scope.name = symbol;
		scope.is_symbol = true;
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
	struct point *point = &replier->points.items[index];
	size_t named = 0;

	point->described = true;
	for (size_t i = 0; i + 1 < depth; i++)
		named += *chain[i].name != '\0';
	buffer_varint(replier->out, named + 1);
	buffer_varint(replier->out, point->number);
	for (size_t i = 0; i + 1 < depth; i++)
		if (*chain[i].name)
			put_scope(replier, chain[i]);
	put_scope(replier, outermost_scope(replier, point, chain[depth - 1]));
}

static int compare_points(const void *first, const void *second)
{
	const struct point *a = first, *b = second;

	return ORDER(a->address, b->address);
}

static void list_points(struct replier *replier)
{
	vector_reserve(&replier->points, replier->request->count);
	for (size_t i = 0; i < replier->request->count; i++) {
		struct point point = { .number = i };

		if (object_address_of(&replier->file->object, replier->request->offsets[i],
				      &point.address))
			vector_push(&replier->points, point);
	}
	vector_sort(&replier->points, compare_points);
}

/* A file of shared DWARF is the one that loads nothing. */
static struct object *find_dwarf(struct symbol_file *file)
{
	if (object_has_dwarf(&file->object))
		return &file->object;
	vector_for_each(debug, &file->debug_files)
		if (debug->loads.count && object_has_dwarf(debug))
			return debug;
	return NULL;
}

static struct object *find_shared(struct symbol_file *file, const char *id)
{
	vector_for_each(debug, &file->debug_files) {
		struct object_identity identity;

		object_identity_init(&identity, debug);
		if (*id && !strcmp(identity.build_id, id))
			return debug;
	}
	return NULL;
}

/* Returns the note, or NULL. */
static char *put_dwarf_chains(struct replier *replier, struct object *object)
{
	AUTO_FREE uint64_t *addresses = xcalloc(replier->points.count, sizeof(*addresses));
	struct symbol_dwarf_query query = { .object = object,
					    .addresses = addresses,
					    .count = replier->points.count,
					    .visit = put_chain,
					    .context = replier };
	struct object_identity identity;

	for (size_t i = 0; i < query.count; i++)
		addresses[i] = replier->points.items[i].address;
	object_identity_init(&identity, object);
	query.shared = find_shared(replier->file, identity.shared_id);
	if (!symbol_dwarf_visit(&query))
		return xstrdup("its DWARF is damaged, so it has no source lines");
	if (*identity.shared_id && !query.shared)
		return xasprintf("inlined functions may be missing: runsa -finalize can add the "
				 "DWARF that it shares with other files (build id %s)",
				 identity.shared_id);
	return NULL;
}

static void put_go_line(struct replier *replier, size_t index)
{
	const struct point *point = &replier->points.items[index];
	struct symbol_scope scope = { .name = "" };
	struct object_go_function function;

	if (point->described || !object_go_find(&replier->file->go, point->address, &function))
		return;
	scope.line = object_go_line(&replier->file->go, &function, point->address, &scope.file);
	if (scope.line)
		put_chain(replier, index, &scope, 1);
}

/* Returns the note, or NULL. */
static char *put_chains(struct replier *replier)
{
	struct object *dwarf = find_dwarf(replier->file);
	char *note;

	list_points(replier);
	note = dwarf ? put_dwarf_chains(replier, dwarf) : NULL;
	for (size_t i = 0; i < replier->points.count; i++)
		put_go_line(replier, i);
	return note;
}

static void put_header(struct replier *replier)
{
	struct object_identity identity;

	object_identity_init(&identity, &replier->file->object);
	object_identity_encode(&identity, replier->out);
	buffer_varint(replier->out, replier->file->stripped);
	pool_intern(&replier->texts, "", 0, NULL);
}

void symbol_reply(const void *context, struct buffer *reply)
{
	const struct symbol_request *request = context;
	struct replier replier = { request,
				   symbol_file_create(request->files[0], request->files + 1,
						      request->file_count - 1),
				   reply };
	AUTO_FREE char *note = NULL;

	if (!replier.file)
		return;
	put_header(&replier);
	put_locations(&replier);
	note = request->sources ? put_chains(&replier) : NULL;
	buffer_varint(reply, 0);
	buffer_string(reply, note);
	vector_deinit(&replier.points);
	pool_deinit(&replier.texts);
	symbol_file_destroy(replier.file);
}
