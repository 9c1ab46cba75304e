// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/kernel.h"

#include <zstd.h>

#include "base/file.h"
#include "base/text.h"

#define MAX_PACKED_SIZE (64 << 20)
#define MAX_TEXT_SIZE (512 << 20) /* of all snapshots together */

static bool decompress(const struct buffer *packed, size_t limit, struct buffer *text)
{
	ZSTD_DCtx *decompressor = ZSTD_createDCtx();
	ZSTD_inBuffer in = { packed->items, packed->count, 0 };
	size_t status = 1;

	while (decompressor && text->count <= limit && (status || in.pos < in.size)) {
		ZSTD_outBuffer out;

		vector_reserve(text, ZSTD_DStreamOutSize());
		out = (ZSTD_outBuffer){ text->items + text->count, ZSTD_DStreamOutSize(), 0 };
		status = ZSTD_decompressStream(decompressor, &out, &in);
		text->count += out.pos;
		if (ZSTD_isError(status) || (in.pos == in.size && !out.pos))
			break;
	}
	ZSTD_freeDCtx(decompressor);
	buffer_string(text, "");
	return !status && text->count <= limit;
}

static enum symbol_rank rank_of(char type, const char *name)
{
	if (!strcmp(name, "_etext") || !strcmp(name, "_einittext"))
		return SYMBOL_MARKER;
	if (type == 'T' && (strstr(name, "_text_start") || strstr(name, "_text_end")))
		return SYMBOL_FALLBACK;
	if (type == 'T' || type == 't')
		return type == 'T' ? SYMBOL_GLOBAL : SYMBOL_LOCAL;
	return type == 'W' || type == 'w' ? SYMBOL_WEAK : SYMBOL_MARKER;
}

/* A line is "ADDRESS TYPE NAME", then perhaps a tab and "[MODULE]", and for an alias " OFFSET". */
static void add_line(struct symbol_table *table, char *line)
{
	char *rest, *module;
	uint64_t address = strtoull(line, &rest, 16), offset = 0;

	if (rest[0] != ' ' || !rest[1] || rest[2] != ' ' || !rest[3])
		return;
	module = strchrnul(rest + 3, '\t');
	if (*module) {
		char *bracket = strchrnul(module, ']');

		offset = *bracket ? strtoull(bracket + 1, NULL, 16) : 0;
		*bracket = *module++ = 0;
		module += *module == '[';
	}
	symbol_table_add(table, &(struct symbol){ .start = address,
						  .end = address + 1,
						  .name = rest + 3,
						  .module = module,
						  .rank = rank_of(rest[1], rest + 3),
						  .offset = offset });
}

/*
 * The list has no sizes. A function runs up to the next symbol, but what follows the last of a
 * module is unknown, so that one stops with its page.
 */
static uint64_t end_of(const struct symbol *symbol, const struct symbol *next)
{
	uint64_t page_end = (symbol->start | (KERNEL_PAGE_SIZE - 1)) + 1 ?: UINT64_MAX;

	if (!next)
		return page_end;
	if (!strcmp(symbol->module, next->module) &&
	    (next->rank != SYMBOL_MARKER || !*symbol->module || !strcmp(symbol->module, "bpf")))
		return next->start;
	return MIN(page_end, next->start);
}

/* These tags stand for many pieces of code, each placed by itself. */
static bool is_generated(const struct symbol *symbol)
{
	return !strcmp(symbol->module, "bpf") || text_starts_with(symbol->module, "__builtin__");
}

/* A module's text starts with the page of its first function. */
static void set_offsets(struct symbol_table *table)
{
	const char *module = NULL;
	uint64_t base = 0;

	vector_for_each(symbol, &table->symbols) {
		if (!symbol_is_kernel_address(symbol->start))
			continue;
		if (!module || strcmp(module, symbol->module) != 0)
			base = symbol->start - symbol->start % KERNEL_PAGE_SIZE;
		module = symbol->module;
		symbol->offset = is_generated(symbol) ? 0 : symbol->start - base;
	}
}

void symbol_kernel_parse(char *text, struct symbol_table *table)
{
	size_t count, kept = 0;

	for (char *line; (line = strsep(&text, "\n"));)
		add_line(table, line);
	symbol_table_seal(table);
	count = table->symbols.count;
	/* Hidden addresses all read as 0. */
	if (count == 1 && !table->symbols.items[0].start)
		count = 0;
	for (size_t i = 0; i < count; i++) {
		struct symbol *symbol = &table->symbols.items[i];

		symbol->end = end_of(symbol, i + 1 < count ? symbol + 1 : NULL);
		if (symbol->rank != SYMBOL_MARKER)
			table->symbols.items[kept++] = *symbol;
	}
	table->symbols.count = kept;
	set_offsets(table);
}

const char *symbol_kernel_add(struct symbol_kernel *kernel, int fd)
{
	CLEANUP(buffer_deinit) struct buffer packed = {};
	CLEANUP(buffer_deinit) struct buffer text = {};
	struct symbol_table table = {};

	if (file_read_all(fd, MAX_PACKED_SIZE, &packed) ||
	    !decompress(&packed, MAX_TEXT_SIZE - kernel->text_size, &text))
		return "the stored list of kernel symbols is unreadable or too large";
	symbol_kernel_parse((char *)text.items, &table);
	if (!table.symbols.count) {
		symbol_table_deinit(&table);
		return "/proc/kallsyms hid its addresses; collect as root, with "
		       "kernel.kptr_restrict below 2";
	}
	kernel->text_size += text.count;
	vector_push(&kernel->texts, (char *)steal(text.items));
	vector_push(&kernel->snapshots, table);
	return NULL;
}

const struct symbol *symbol_kernel_find(const struct symbol_kernel *kernel, uint64_t address)
{
	const struct symbol *agreed = NULL;

	vector_for_each(snapshot, &kernel->snapshots) {
		const struct symbol *symbol = symbol_table_find(snapshot, address);

		if (symbol && agreed &&
		    (strcmp(symbol->name, agreed->name) != 0 ||
		     strcmp(symbol->module, agreed->module) != 0))
			return NULL;
		agreed = symbol ?: agreed;
	}
	return agreed;
}

char *symbol_kernel_module_name(const struct symbol *symbol)
{
	if (!*symbol->module)
		return xstrdup("vmlinux");
	if (is_generated(symbol))
		return xasprintf("[%s]", symbol->module);
	return xasprintf("%s.ko", symbol->module);
}

void symbol_kernel_deinit(struct symbol_kernel *kernel)
{
	vector_deinit_each(snapshot, &kernel->snapshots, symbol_table_deinit(snapshot));
	strings_deinit(&kernel->texts);
}
