// SPDX-License-Identifier: GPL-2.0-only
#include "procfs/maps.h"

#include <string.h>
#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/text.h"
#include "procfs/path.h"

#define ESCAPED_NEWLINE "\\012"
#define ANONYMOUS_HUGE_PAGES "/anon_hugepage (deleted)"
#define MAX_STEPS 8

static char *unescape(char *path)
{
	for (char *found = path; (found = strstr(found, ESCAPED_NEWLINE));) {
		const char *rest = found + strlen(ESCAPED_NEWLINE);

		*found++ = '\n';
		memmove(found, rest, strlen(rest) + 1);
	}
	return path;
}

/* Reads a number and passes its separator. */
static uint64_t take_number(char **text, int base)
{
	uint64_t number = strtoull(*text, text, base);

	*text += !!**text;
	return number;
}

static bool parse_line(char *line, struct proc_mapping *mapping)
{
	unsigned int major;

	mapping->start = take_number(&line, 16);
	mapping->end = take_number(&line, 16);
	if (strnlen(line, 4) < 4)
		return false;
	mapping->is_writable = line[1] == 'w';
	mapping->is_executable = line[2] == 'x';
	mapping->is_shared = line[3] == 's';
	line += 4;
	mapping->offset = take_number(&line, 16);
	major = take_number(&line, 16);
	mapping->device = makedev(major, take_number(&line, 16));
	mapping->inode = take_number(&line, 10);
	mapping->path = unescape(line + strspn(line, " "));
	return mapping->start < mapping->end;
}

/* The kernel lets go of its lock between reads, so a mapping that grew meanwhile can come twice. */
struct proc_maps proc_maps_parse(char *text)
{
	struct proc_maps maps = { .text = text };

	for (struct proc_mapping mapping; text;) {
		if (!parse_line(strsep(&text, "\n"), &mapping))
			continue;
		while (maps.count && maps.items[maps.count - 1].end > mapping.start)
			maps.count--;
		vector_push(&maps, mapping);
	}
	return maps;
}

struct proc_maps proc_maps_read(uint32_t tid)
{
	return proc_maps_parse(file_read_text("/proc/%u/maps", tid));
}

void proc_maps_deinit(struct proc_maps *maps)
{
	vector_deinit(maps);
	free(steal(maps->text));
}

const struct proc_mapping *proc_maps_next(const struct proc_maps *maps, uint64_t address)
{
	size_t before = count_leading(i, maps->count, maps->items[i].end <= address);

	return before < maps->count ? &maps->items[before] : NULL;
}

bool proc_mapping_is_file(const struct proc_mapping *mapping)
{
	return mapping->inode && !(mapping->is_shared && path_is_deleted(mapping->path)) &&
	       strcmp(mapping->path, ANONYMOUS_HUGE_PAGES) != 0;
}

bool proc_mapping_is_memfd(const struct proc_mapping *mapping)
{
	return text_starts_with(mapping->path, "/memfd:");
}

const struct proc_mapping *proc_maps_segment_beside(const struct proc_maps *maps,
						    const struct proc_mapping *mapping, int step)
{
	size_t index = mapping - maps->items;

	for (int i = 0; i < MAX_STEPS && (index += step) < maps->count; i++) {
		const struct proc_mapping *other = &maps->items[index];

		if (proc_mapping_is_file(other) && !other->is_shared &&
		    !(other->is_executable && path_is_deleted(other->path)))
			return other;
	}
	return NULL;
}

/* A file's first segment starts at offset 0, and its last is writable. */
bool proc_maps_is_among_segments(const struct proc_maps *maps, const struct proc_mapping *mapping)
{
	const struct proc_mapping *before = proc_maps_segment_beside(maps, mapping, -1);
	const struct proc_mapping *after = proc_maps_segment_beside(maps, mapping, 1);

	/* libhugetlbfs can give every segment a file of its own. */
	if (proc_mapping_is_file(mapping))
		return !after || after->inode != mapping->inode;
	return (after && after->offset) ||
	       (before && before->end == mapping->start && !before->is_writable);
}
