// SPDX-License-Identifier: GPL-2.0-only
#include "object/search.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "base/path.h"
#include "base/text.h"

/* The kernel's own files pass for regular ones, but reading them can block or have effects. */
static bool is_regular(int fd)
{
	struct statfs filesystem;
	struct stat status;

	return !fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size &&
	       !fstatfs(fd, &filesystem) && filesystem.f_type != PROC_SUPER_MAGIC &&
	       filesystem.f_type != SYSFS_MAGIC;
}

int object_open_regular(int root, const char *path)
{
	AUTO_CLOSE int handle = root == AT_FDCWD ? open(path, O_PATH | O_CLOEXEC) :
						   path_open_in_root(root, path, O_PATH);

	if (handle < 0 || !is_regular(handle))
		return -1;
	return path_reopen(handle, O_RDONLY);
}

enum object_debug_level object_debug_level_of(const struct object_identity *identity)
{
	if (identity->has_dwarf)
		return OBJECT_DWARF;
	return identity->has_symbols ? OBJECT_SYMBOLS : OBJECT_NOTHING;
}

void object_search_init(struct object_search *search, const struct object_identity *wanted)
{
	*search = (struct object_search){ *wanted, object_debug_level_of(wanted), .fd = -1 };
}

void object_search_deinit(struct object_search *search)
{
	cleanup_close(&search->fd);
	free(steal(search->note));
}

bool object_search_continues(const struct object_search *search)
{
	return search->level < OBJECT_DWARF && (*search->wanted.build_id || *search->wanted.link);
}

/* Why @fd is not the debug file of @wanted, or NULL. */
static const char *mismatch(const struct object_identity *wanted, int fd,
			    const struct object_identity *found)
{
	if (*wanted->build_id && *found->build_id)
		return strcmp(wanted->build_id, found->build_id) != 0 ? "its build id differs" :
									NULL;
	if (!*wanted->link)
		return "it has no build id";
	return object_has_crc(fd, wanted->link_crc) ? NULL : "its CRC differs";
}

static void reject(struct object_search *search, const char *kind, const char *label,
		   const char *reason)
{
	if (!search->note)
		search->note = xasprintf("a %s debug file was rejected, as %s: %s", kind, reason,
					 label);
}

void object_search_offer(struct object_search *search, int fd, const char *label)
{
	AUTO_CLOSE int candidate = fd;
	struct object_identity found;
	const char *reason;

	if (candidate < 0)
		return;
	if (!object_identify(candidate, &found)) {
		reject(search, "damaged", label, "it is not a valid ELF file");
		return;
	}
	if (object_debug_level_of(&found) <= search->level)
		return;
	reason = mismatch(&search->wanted, candidate, &found);
	if (reason) {
		reject(search, "stale", label, reason);
		return;
	}
	cleanup_close(&search->fd);
	search->fd = steal_fd(&candidate);
	search->found = found;
	search->level = object_debug_level_of(&found);
}

PRINTF_LIKE(3) static void try_path(struct object_search *search, int root, const char *format, ...)
{
	AUTO_FREE char *path = TEXT_FORMATTED(format);

	if (object_search_continues(search))
		object_search_offer(search, object_open_regular(root, path), path);
}

static void try_build_id(struct object_search *search, int root)
{
	const char *id = search->wanted.build_id;

	if (*id)
		try_path(search, root, OBJECT_DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2);
}

void object_search_root(struct object_search *search, int root, const char *path)
{
	const char *slash = strrchr(path, '/'), *link = search->wanted.link;
	AUTO_FREE char *directory = xstrndup(path, slash ? slash - path : 0);

	try_build_id(search, root);
	if (!*link)
		return;
	try_path(search, root, "%s/%s", directory, link);
	try_path(search, root, "%s/.debug/%s", directory, link);
	try_path(search, root, OBJECT_DEBUG_ROOT "%s/%s", directory, link);
	/* Where /lib is a link into /usr, packages still file their debug files under /lib. */
	if (!strncmp(directory, "/usr/", strlen("/usr/")))
		try_path(search, root, OBJECT_DEBUG_ROOT "%s/%s", directory + strlen("/usr"), link);
}

void object_search_host(struct object_search *search)
{
	try_build_id(search, AT_FDCWD);
}
