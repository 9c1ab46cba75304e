// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/dump_lines.h"

#define SAME_FILE "\xff"
#define MAX_PADDING 7

/* V8 gives lines the addresses that they have after perf has put an ELF header before the code. */
#define V8_SHIFT 0x40

/* Node.js 18 and 20 write file names that they have freed, and free() puts its own data at their start. */
#define FREED_SIZE 16
#define MAX_GUESSES 8

/* Returns where the path ends in "JS:*name /path:line:column", which may lack the column; or NULL. */
static const char *end_of_script(const char *name)
{
	const char *last = strrchr(name, ':');
	const char *before = last ? memrchr(name, ':', last - name) : NULL;

	return before && before + 1 + strspn(before + 1, "0123456789") == last ? before : last;
}

/* Puts the script of @name at @file, if what is left there is the rest of it. */
static void mend(char *file, size_t room, const char *name)
{
	const char *end = end_of_script(name), *script = name;

	if (!end || strnlen(file, room) >= sizeof(void *) ||
	    !strncmp(file, SAME_FILE, MIN(room, 2)))
		return;
	for (int i = 0; i < MAX_GUESSES && (script = memchr(script, ' ', end - script)); i++) {
		size_t length = end - ++script, lost = MIN(length, FREED_SIZE);

		if (length < room && !file[length] &&
		    !memcmp(file + lost, script + lost, length - lost)) {
			memcpy(file, script, lost);
			return;
		}
	}
}

void jit_dump_take_lines(struct jit_name *name, uint8_t *record, size_t size, bool is_v8,
			 struct jit_lines *lines)
{
	struct cursor in = cursor_over(record, size);
	const char *file = "";

	lines->count = 0;
	if (cursor_u64(&in) != name->start)
		return;
	for (uint64_t count = cursor_u64(&in); count && !in.failed; count--) {
		uint64_t offset = cursor_u64(&in) - name->start - (is_v8 ? V8_SHIFT : 0);
		uint32_t line = cursor_u32(&in);
		const char *text;

		cursor_u32(&in);
		if (is_v8)
			mend((char *)record + size - in.left, in.left, name->name);
		text = cursor_string(&in);
		file = strcmp(text, SAME_FILE) ? text : file;
		in.failed |= is_v8 && offset > name->size;
		if (offset < name->size)
			vector_push(lines, (struct result_line){
						   offset, line > INT32_MAX ? 0 : line, file });
	}
	if (in.failed || !lines->count || (is_v8 && in.left > MAX_PADDING))
		return;
	vector_sort(lines, jit_compare_lines);
	name->lines = lines->items;
	name->line_count = lines->count;
}
