// SPDX-License-Identifier: GPL-2.0-only
#include "object/split_search.h"

#include <ar.h>
#include <fcntl.h>

#include "base/clock.h"
#include "base/text.h"
#include "object/split.h"

#define MAX_SKELETONS (1 << 20)
#define MAX_MEMBER_SIZE 9999999999 /* all that its header has room for */

static void put_skeletons(Dwarf *dwarf, struct buffer *reply)
{
	struct object_skeleton skeleton;
	Dwarf_Die die;

	for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL);) {
		if (!die.addr || !object_skeleton_init(&skeleton, &die))
			continue;
		buffer_varint(reply, skeleton.id);
		buffer_string(reply, skeleton.name);
		buffer_string(reply, skeleton.directory);
	}
}

/* Most files have no table of addresses, which spares unpacking their DWARF. */
static void list_skeletons(const void *fd, struct buffer *reply)
{
	CLEANUP(object_deinit) struct object object;
	Dwarf *dwarf;

	if (!object_init(&object, *(const int *)fd) || !object_dwarf_section(&object, "addr").left)
		return;
	dwarf = object_open_dwarf(&object);
	if (dwarf)
		put_skeletons(dwarf, reply);
	dwarf_end(dwarf);
}

void object_split_search_init(struct object_split_search *search, int fd, object_split_keeper *keep,
			      void *context)
{
	struct cursor in;

	*search = (struct object_split_search){ keep, context };
	in = object_parse_sandboxed(list_skeletons, fd, &search->listing);
	while (in.left && search->skeletons.count < MAX_SKELETONS) {
		struct object_skeleton skeleton = { .id = cursor_varint(&in) };

		skeleton.name = cursor_string(&in);
		skeleton.directory = cursor_string(&in);
		vector_push(&search->skeletons, skeleton);
	}
	vector_for_each(skeleton, &search->skeletons)
		map_put(&search->missing, skeleton->id, skeleton);
}

void object_split_search_deinit(struct object_split_search *search)
{
	buffer_deinit(&search->listing);
	vector_deinit(&search->skeletons);
	map_deinit(&search->missing);
	free(steal(search->note));
}

static bool continues(const struct object_split_search *search)
{
	return search->missing.count && !search->failed;
}

/* Returns whether any of the units in @fd was missing. */
static bool mark_found(struct object_split_search *search, int fd)
{
	CLEANUP(buffer_deinit) struct buffer reply = {};
	size_t before = search->missing.count;

	for (struct cursor ids = object_split_ids(fd, &reply); ids.left;)
		map_remove(&search->missing, cursor_u64(&ids));
	return search->missing.count < before;
}

void object_split_search_exclude(struct object_split_search *search, int fd)
{
	if (continues(search))
		mark_found(search, fd);
}

static void keep(struct object_split_search *search, int fd, const struct stat *status)
{
	const char *lead = !search->kept ? ARMAG : search->needs_padding ? "\n" : "";
	AUTO_FREE char *name = xasprintf("%zu.dwo/", search->kept++);
	AUTO_FREE char *header = xasprintf("%s%-16s%-12d%-6d%-6d%-8o%-10jd" ARFMAG, lead, name, 0,
					   0, 0, S_IRUSR | S_IWUSR, (intmax_t)status->st_size);

	search->needs_padding = status->st_size % 2;
	search->failed = !search->keep(search->context, header, fd, status);
}

static void reject(struct object_split_search *search, const char *path)
{
	if (!search->note)
		search->note = xasprintf(
			"stale or damaged split DWARF was rejected, as its id differs: %s", path);
}

PRINTF_LIKE(3)
static void try_path(struct object_split_search *search, int root, const char *format, ...)
{
	AUTO_FREE char *path = TEXT_FORMATTED(format);
	AUTO_CLOSE int fd = continues(search) ? object_open_regular(root, path) : -1;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return;
	if (status.st_size <= MAX_MEMBER_SIZE && object_starts_like_elf(fd) &&
	    mark_found(search, fd))
		keep(search, fd, &status);
	else
		reject(search, path);
}

static bool is_missing(const struct object_split_search *search,
		       const struct object_skeleton *skeleton)
{
	return map_get(&search->missing, skeleton->id);
}

/* Where the compiler wrote it, and then beside the program, which is in @home. */
static void try_unit(struct object_split_search *search, int root, const char *home,
		     const struct object_skeleton *skeleton)
{
	const char *name = skeleton->name, *directory = skeleton->directory;

	if (*name == '/')
		try_path(search, root, "%s", name);
	else if (*directory == '/')
		try_path(search, root, "%s/%s", directory, name);
	if (is_missing(search, skeleton) && *name != '/')
		try_path(search, root, "%s/%s", home, name);
	if (is_missing(search, skeleton) && strchr(name, '/'))
		try_path(search, root, "%s/%s", home, basename(name));
}

void object_split_search_root(struct object_split_search *search, int root, const char *path,
			      uint64_t deadline)
{
	const char *slash = strrchr(path, '/');
	AUTO_FREE char *home = xstrndup(path, slash ? slash - path : 0);

	try_path(search, root, "%s.dwp", path);
	try_path(search, root, OBJECT_DEBUG_ROOT "%s.dwp", path);
	vector_for_each(skeleton, &search->skeletons)
		if (is_missing(search, skeleton) && clock_now() < deadline)
			try_unit(search, root, home, skeleton);
}

static bool has_missing_unit(const struct object_split_search *search, const struct buffer *ids)
{
	for (struct cursor in = cursor_over(ids->items, ids->count); in.left;)
		if (map_get(&search->missing, cursor_u64(&in)))
			return true;
	return false;
}

static void reject_namesakes(struct object_split_search *search, const struct object_index *index)
{
	map_for_each(slot, &search->missing) {
		const char *name = basename(((struct object_skeleton *)slot->value)->name);

		vector_for_each(entry, &index->entries)
			if (!strcmp(basename(entry->path), name))
				return reject(search, entry->path);
	}
}

void object_split_search_index(struct object_split_search *search, const struct object_index *index)
{
	vector_for_each(entry, &index->entries)
		if (has_missing_unit(search, &entry->split_ids))
			try_path(search, AT_FDCWD, "%s", entry->path);
	reject_namesakes(search, index);
}
