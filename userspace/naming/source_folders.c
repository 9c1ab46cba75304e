// SPDX-License-Identifier: GPL-2.0-only
#include "naming/source_folders.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#define MAX_PARTS 64

struct error *source_folders_add(struct source_folders *folders, const struct strings *paths)
{
	vector_for_each(path, paths) {
		int fd = open(*path, O_PATH | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0)
			return error_remedy(error_errno(errno, "cannot open the folder '%s'",
							*path),
					    "give -source-search-dir a folder that holds sources");
		vector_push(&folders->list, (struct source_folder){ xstrdup(*path), fd });
	}
	return NULL;
}

void source_folders_deinit(struct source_folders *folders)
{
	vector_for_each(folder, &folders->list) {
		free(folder->path);
		close(folder->fd);
	}
	vector_deinit(&folders->list);
}

/* The parts of @path, with "." and ".." worked out by their spelling alone. */
static void split(const char *path, struct strings *parts)
{
	for (const char *end; *path; path = *end ? end + 1 : end) {
		AUTO_FREE char *part = NULL;

		end = strchrnul(path, '/');
		part = xstrndup(path, end - path);
		if (!strcmp(part, "..") && parts->count)
			free(parts->items[--parts->count]);
		else if (*part && strcmp(part, ".") != 0 && strcmp(part, "..") != 0)
			vector_push(parts, steal(part));
	}
}

/* Looks before opening, since merely opening a device can have effects. */
static int open_below(int folder, char *const *parts, size_t count)
{
	AUTO_CLOSE int inner = -1;
	struct stat status;

	if (parts[0][0] == '.')
		return -1;
	if (count > 1) {
		inner = openat(folder, parts[0], O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		return inner < 0 ? -1 : open_below(inner, parts + 1, count - 1);
	}
	if (fstatat(folder, parts[0], &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode))
		return -1;
	return openat(folder, parts[0], O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static char *join(const char *folder, char *const *parts, size_t count)
{
	struct buffer path = {};

	text_append(&path, "%s", folder);
	for (size_t i = 0; i < count; i++)
		text_append(&path, "%s%s", path.items[path.count - 1] == '/' ? "" : "/", parts[i]);
	return buffer_text(&path);
}

static int find(const struct source_folders *folders, const char *recorded, char **path)
{
	CLEANUP(strings_deinit) struct strings parts = {};

	split(recorded, &parts);
	for (size_t count = MIN(parts.count, MAX_PARTS); count; count--) {
		char *const *end = parts.items + parts.count - count;

		vector_for_each(folder, &folders->list) {
			int fd = open_below(folder->fd, end, count);

			if (fd < 0)
				continue;
			*path = join(folder->path, end, count);
			return fd;
		}
	}
	return -1;
}

static void split_lines(struct source_text *text)
{
	char *start = (char *)text->bytes.items;

	for (char *line = start + text_mark_size(start), *end; *line; line = end) {
		end = strchrnul(line, '\n');
		if (end > line && end[-1] == '\r')
			end[-1] = 0;
		if (*end)
			*end++ = 0;
		vector_push(&text->lines, line);
	}
}

static const char *read_text(int fd, struct source_text *text)
{
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    file_read_all(fd, SOURCE_MAX_SIZE, &text->bytes))
		return "it cannot be read, or is larger than 16 MB";
	if (memchr(text->bytes.items, 0, text->bytes.count))
		return "the file of that name is not text; offer another folder";
	text->modified = MAX(status.st_mtim.tv_sec, 0) * SECOND + status.st_mtim.tv_nsec;
	split_lines(text);
	return NULL;
}

const char *source_folders_read(const struct source_folders *folders, const char *recorded,
				struct source_text *text)
{
	AUTO_CLOSE int fd = -1;
	const char *problem;

	if (!folders->list.count)
		return "no sources were offered; add -source-search-dir DIR";
	fd = find(folders, recorded, &text->path);
	if (fd < 0)
		return "it is in no folder of -source-search-dir, or is hidden or a link";
	problem = read_text(fd, text);
	if (problem)
		source_text_deinit(text);
	return problem;
}

void source_text_deinit(struct source_text *text)
{
	free(steal(text->path));
	vector_deinit(&text->lines);
	buffer_deinit(&text->bytes);
}
