// SPDX-License-Identifier: GPL-2.0-only
#include "binary/debug_file.h"

#include "base/text.h"
#include "object/search.h"

int debug_file_find(int file, int root, const char *path, char note[static DEBUG_FILE_NOTE_SIZE])
{
	CLEANUP(object_search_deinit) struct object_search search = { .fd = -1 };
	struct object_identity identity;

	note[0] = '\0';
	if (!object_identify(file, &identity))
		return -1;
	object_search_init(&search, &identity);
	if (root >= 0)
		object_search_root(&search, root, path);
	object_search_host(&search);
	snprintf(note, DEBUG_FILE_NOTE_SIZE, "%s", search.note ?: "");
	return steal_fd(&search.fd);
}

const char *debug_file_path_in_root(int root, const char *path)
{
	AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", root);
	AUTO_CLOSE int found = root < 0 ? -1 : object_open_regular(root, path);
	char prefix[PATH_MAX] = "";
	ssize_t length = readlink(link, prefix, sizeof(prefix) - 1);

	if (found < 0 && length > 0 && text_starts_with(path, prefix) && path[length] == '/')
		return path + length;
	return path;
}
