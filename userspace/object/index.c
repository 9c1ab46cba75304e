// SPDX-License-Identifier: GPL-2.0-only
/* Finding debug files in directories of any layout. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>

#include "object/search.h"

bool object_starts_like_elf(int fd)
{
	char magic[SELFMAG];

	return pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

static void add_file(struct object_index *index, const char *path)
{
	AUTO_CLOSE int fd = object_open_regular(AT_FDCWD, path);
	struct object_index_entry entry = {};
	struct object_identity identity;

	if (fd < 0 || !object_starts_like_elf(fd) || !object_identify(fd, &identity) ||
	    (object_debug_level_of(&identity) == OBJECT_NOTHING && !identity.has_split_units))
		return;
	if (identity.has_split_units)
		object_split_ids(fd, &entry.split_ids);
	entry.path = xstrdup(path);
	memcpy(entry.build_id, identity.build_id, sizeof(entry.build_id));
	vector_push(&index->entries, entry);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

int object_index_add(struct object_index *index, const char *directory)
{
	AUTO_FREE char *start = xstrdup(directory);
	FTS *walk;

	if (access(directory, R_OK))
		return errno;
	walk = fts_open((char *[]){ start, NULL }, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
			compare_names);
	if (!walk)
		return errno;
	for (const FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
			add_file(index, entry->fts_path);
	fts_close(walk);
	return 0;
}

void object_index_deinit(struct object_index *index)
{
	vector_for_each(entry, &index->entries) {
		free(entry->path);
		buffer_deinit(&entry->split_ids);
	}
	vector_deinit(&index->entries);
}

static bool may_belong(const struct object_index_entry *entry, const struct object_identity *wanted)
{
	return (*wanted->build_id && !strcmp(entry->build_id, wanted->build_id)) ||
	       !strcmp(basename(entry->path), wanted->link);
}

void object_search_index(struct object_search *search, const struct object_index *index)
{
	vector_for_each(entry, &index->entries)
		if (object_search_continues(search) && may_belong(entry, &search->wanted))
			object_search_offer(search, object_open_regular(AT_FDCWD, entry->path),
					    entry->path);
}
