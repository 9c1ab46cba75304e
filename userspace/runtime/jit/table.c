// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/table.h"

#include <search.h>

#define GRANULE_BITS 8
#define MAX_GRANULES_CHECKED 256
#define MAX_SAMPLED_GRANULES (1 << 20)
#define MAX_MOVED_BYTES (8 << 10)
#define MAX_SEGMENT_BYTES (64 << 20)
#define NODE_SIZE 48

struct piece {
	struct result_code code; /* owns its name, its lines and their files */
	size_t memory;
	uint32_t segment; /* the last that has it */
};

static int compare_ranges(const void *first, const void *second)
{
	const struct result_code *a = first, *b = second;

	return a->start + a->size <= b->start ? -1 : b->start + b->size <= a->start;
}

static struct piece *find(void *const *tree, uint64_t start, uint64_t size)
{
	struct piece **found = tfind(&(struct result_code){ .start = start, .size = size }, tree,
				     compare_ranges);

	return found ? *found : NULL;
}

static void destroy_piece(void *pointer)
{
	struct piece *piece = pointer;
	const struct result_line *lines = piece->code.lines;

	for (size_t i = 0; i < piece->code.line_count; i++) {
		if (i + 1 == piece->code.line_count || lines[i].file != lines[i + 1].file)
			free((char *)lines[i].file);
	}
	free((void *)lines);
	free((char *)piece->code.name);
	free(piece);
}

void jit_table_deinit(struct jit_table *table)
{
	for (size_t i = 0; i < ARRAY_SIZE(table->trees); i++)
		tdestroy(steal(table->trees[i]), destroy_piece);
	map_deinit(&table->sampled);
	table->memory = 0;
}

int jit_compare_lines(const void *first, const void *second)
{
	return ORDER(((const struct result_line *)first)->offset,
		     ((const struct result_line *)second)->offset);
}

static const char *copy_text(struct piece *piece, const char *text)
{
	char *copy = xstrndup(text ?: "", JIT_MAX_NAME_LENGTH);

	piece->memory += strlen(copy) + 1;
	return copy;
}

/* Neighbours share their file's name. Lines beyond a megabyte have none, so that a record fits. */
static void copy_lines(struct piece *piece, const struct result_line *given, size_t count)
{
	struct result_line *lines = xmemdup(given, count * sizeof(*lines));
	const char *last = NULL;

	qsort(lines, count, sizeof(*lines), jit_compare_lines);
	for (size_t i = 0; i < count; i++) {
		const char *file = piece->memory < 1 << 20 ? lines[i].file ?: "" : "";

		if (!last || strncmp(file, last, JIT_MAX_NAME_LENGTH) != 0)
			last = copy_text(piece, file);
		lines[i].file = last;
	}
	piece->memory += count * sizeof(*lines);
	piece->code.lines = lines;
	piece->code.line_count = count;
}

static struct piece *create_piece(struct jit_table *table, const struct jit_name *name)
{
	struct piece *piece = xcalloc(1, sizeof(*piece));
	bool untimed = name->flags & RESULT_CODE_UNTIMED;

	piece->memory = sizeof(*piece) + NODE_SIZE;
	piece->code = (struct result_code){
		.start = name->start,
		.size = name->size,
		.number = table->piece_count++,
		.time = name->time,
		.doubt = untimed ? name->time - MIN(name->earliest, name->time) : 0,
		.flags = name->flags & (RESULT_CODE_UNTIMED | RESULT_CODE_PREDATES),
		.name = copy_text(piece, name->name),
	};
	if (name->line_count)
		copy_lines(piece, name->lines, MIN(name->line_count, JIT_MAX_LINES));
	return piece;
}

static void write_piece(struct jit_table *table, struct piece *piece)
{
	uint32_t segment = table->writer->segment;

	if (!table->module || piece->segment == segment)
		return;
	table->written = (table->segment == segment ? table->written : 0) + piece->memory;
	table->segment = piece->segment = segment;
	piece->code.module = table->module;
	result_add_code(table->writer, &piece->code);
}

static bool may_be_sampled(const struct jit_table *table, const struct result_code *code)
{
	uint64_t first = code->start >> GRANULE_BITS;
	uint64_t last = (code->start + code->size - 1) >> GRANULE_BITS;

	if (last - first >= MAX_GRANULES_CHECKED || table->sampled.count >= MAX_SAMPLED_GRANULES)
		return true;
	while (first <= last && !map_get(&table->sampled, first))
		first++;
	return first <= last;
}

/* Samples of the old code may still be on their way, unless both were found at one look. */
static void evict(struct jit_table *table, void **tree, struct piece *old, struct piece *new,
		  uint64_t settled)
{
	if (new->code.time > settled &&new->code.time != old->code.time)
		write_piece(table, old);
	if ((new->code.flags &RESULT_CODE_UNTIMED) &&
	    ((old->code.flags & RESULT_CODE_REUSED) || strcmp(old->code.name, new->code.name) != 0))
		new->code.flags |= RESULT_CODE_REUSED;
	tdelete(old, tree, compare_ranges);
	table->memory -= old->memory;
	destroy_piece(old);
}

/* A map that is written anew repeats most of its lines. */
static bool is_repeat(const struct piece *old, const struct jit_name *name)
{
	return old && (name->flags & RESULT_CODE_UNTIMED) && old->code.start == name->start &&
	       old->code.size == name->size &&
	       !strncmp(old->code.name, name->name, JIT_MAX_NAME_LENGTH);
}

static void insert(struct jit_table *table, const struct jit_name *name, uint64_t settled)
{
	void **tree = &table->trees[!!(name->flags & RESULT_CODE_UNTIMED)];
	struct piece *piece, *old;

	if (!name->size || name->size > JIT_MAX_CODE_SIZE || name->start > INT64_MAX ||
	    is_repeat(find(tree, name->start, name->size), name))
		return;
	piece = create_piece(table, name);
	while ((old = find(tree, name->start, name->size)))
		evict(table, tree, old, piece, settled);
	if (!tsearch(piece, tree, compare_ranges))
		abort();
	table->memory += piece->memory;
	if (may_be_sampled(table, &piece->code))
		write_piece(table, piece);
}

/* The new place may overlap the old one. A move is cheap to ask for, so it copies few lines. */
static void move(struct jit_table *table, struct jit_name name, uint64_t settled)
{
	const struct piece *old = find(table->trees, name.moved_from, 1);
	struct piece *copy;
	size_t line_count;

	name.name = "";
	if (!old || old->code.start != name.moved_from) {
		insert(table, &name, settled);
		return;
	}
	line_count = old->memory <= MAX_MOVED_BYTES ? old->code.line_count : 0;
	copy = create_piece(table, &(struct jit_name){ .name = old->code.name,
						       .line_count = line_count,
						       .lines = old->code.lines });
	insert(table, &(struct jit_name){ old->code.start, old->code.size, name.time, "" },
	       settled);
	name.name = copy->code.name;
	name.line_count = copy->code.line_count;
	name.lines = copy->code.lines;
	insert(table, &name, settled);
	destroy_piece(copy);
}

void jit_table_add(struct jit_table *table, const struct jit_name *name, uint64_t settled)
{
	const struct piece *gone = *name->name || name->size ? NULL :
							       find(table->trees, name->start, 1);

	if (table->closed)
		return;
	if (name->moved_from)
		move(table, *name, settled);
	else if (gone)
		insert(table,
		       &(struct jit_name){ gone->code.start, gone->code.size, name->time, "" },
		       settled);
	else
		insert(table, name, settled);
	table->overflowed = table->memory > JIT_TABLE_MEMORY || table->written > MAX_SEGMENT_BYTES;
	if (table->overflowed)
		jit_table_close(table, name->time);
}

void jit_table_sample(struct jit_table *table, uint64_t address)
{
	if (table->sampled.count < MAX_SAMPLED_GRANULES)
		map_put(&table->sampled, address >> GRANULE_BITS, table);
	for (size_t i = 0; i < ARRAY_SIZE(table->trees); i++) {
		struct piece *piece = find(&table->trees[i], address, 1);

		if (piece)
			write_piece(table, piece);
	}
}

bool jit_table_inherit(const struct jit_table *table, const struct jit_table *parent,
		       uint64_t address, uint64_t time, struct jit_name *name)
{
	const struct piece *piece = find(&parent->trees[0], address, 1) ?:
					    find(&parent->trees[1], address, 1);
	const struct result_code *code = piece ? &piece->code : NULL;

	if (!code || !*code->name ||
	    code->time - (code->flags & RESULT_CODE_REUSED ? 0 : code->doubt) > time)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(table->trees); i++) {
		if (find(&table->trees[i], code->start, code->size))
			return false;
	}
	*name = (struct jit_name){ code->start,		code->size,	  0,
				   code->name,		code->line_count, code->lines,
				   .flags = code->flags };
	return true;
}

/* Each tree is left with one piece, which says that everything is gone. */
void jit_table_close(struct jit_table *table, uint64_t time)
{
	if (table->closed)
		return;
	jit_table_deinit(table);
	table->closed = true;
	for (uint32_t untimed = 0; untimed < ARRAY_SIZE(table->trees); untimed++) {
		struct piece *piece = create_piece(
			table, &(struct jit_name){ 0, INT64_MAX, time, "", .earliest = time,
						   .flags = untimed * RESULT_CODE_UNTIMED });

		if (!tsearch(piece, &table->trees[untimed], compare_ranges))
			abort();
		write_piece(table, piece);
	}
}
