// SPDX-License-Identifier: GPL-2.0-only
#include "binary/locate.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/path.h"

/* Opening with O_PATH cannot wait on a FIFO, or wake a device. */
#define LOOK (O_PATH | O_CLOEXEC)

/* The sampled thread may be gone already, and a main thread that has exited has no files. */
static uint32_t live_tid_of(const struct copy_request *request)
{
	AUTO_FREE char *link = xasprintf("/proc/%u/root", request->pid);
	char start;

	return readlink(link, &start, 1) < 0 && errno == ENOENT ? request->tid : request->pid;
}

static int through_driver(const struct copy_request *request)
{
	return fcntl(request->held, F_DUPFD_CLOEXEC, 0);
}

/* It reaches deleted files too, but needs privileges and the mapping's exact bounds. */
static int through_mapping(const struct copy_request *request)
{
	AUTO_FREE char *link = xasprintf("/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
					 live_tid_of(request), request->start, request->end);

	return open(link, LOOK);
}

static int through_program(const struct copy_request *request)
{
	AUTO_FREE char *link = xasprintf("/proc/%u/exe", live_tid_of(request));

	return open(link, LOOK);
}

int locate_root(const struct copy_request *request)
{
	AUTO_FREE char *link = xasprintf("/proc/%u/root", live_tid_of(request));

	return open(link, LOOK | O_DIRECTORY);
}

static int through_root(const struct copy_request *request)
{
	AUTO_CLOSE int root = locate_root(request);

	return root < 0 ? -1 : path_open_in_root(root, request->path, LOOK);
}

static int through_own_root(const struct copy_request *request)
{
	return open(request->path, LOOK);
}

/* Overlays and btrfs show stat() other devices than they show the kernel. */
static const struct way {
	int (*open)(const struct copy_request *request);
	bool is_the_inode; /* what it leads to is the file that was mapped */
	bool is_in_use; /* or is one that the process has mapped now */
	bool needs_device; /* it leads outside the process's own view */
} ways[] = {
	{ through_driver, .is_the_inode = true },   { through_mapping, .is_in_use = true },
	{ through_program, .is_in_use = true },	    { through_root },
	{ through_own_root, .needs_device = true },
};

/*
 * Anybody can set an mtime back after rewriting a file, but not a ctime. Yet that also changes when
 * a file is removed or renamed, so it is overlooked for one that is gone or is still running.
 */
static bool is_mapped_file(const struct copy_request *request, const struct stat *status,
			   const struct way *way)
{
	const struct file_identity *identity = &request->identity;
	bool same_inode = way->is_the_inode ||
			  (status->st_ino == identity->inode &&
			   (!way->needs_device || status->st_dev == identity->device));

	if (!S_ISREG(status->st_mode))
		return false;
	if (identity->address_space)
		return same_inode && (way->is_in_use ||
				      clock_nanoseconds(status->st_ctim) <= request->mapping_date);
	if ((uint64_t)status->st_size != identity->size ||
	    clock_nanoseconds(status->st_mtim) != identity->modified)
		return false;
	if (clock_nanoseconds(status->st_ctim) == identity->changed)
		return same_inode || way->is_in_use;
	return same_inode && (way->is_in_use || !status->st_nlink);
}

int locate_file(const struct copy_request *request, struct stat *status, const char **problem)
{
	*problem = request->held >= 0 ?
			   "it was rewritten before it could be copied" :
			   "its process and its path were gone before it could be copied";
	for (const struct way *way = ways; way < ways + ARRAY_SIZE(ways); way++) {
		AUTO_CLOSE int found = way->open(request);
		int file;

		if (found < 0 && errno == EACCES && way->open == through_root)
			*problem = "runsa may not look into its process; run as root";
		if (found < 0 || fstat(found, status) || !is_mapped_file(request, status, way))
			continue;
		file = path_reopen(found, O_RDONLY);
		if (file >= 0)
			return file;
		*problem = "runsa may not read it; run as root";
	}
	return -1;
}

uint64_t locate_key(const struct stat *status)
{
	const uint64_t fields[] = { status->st_dev, status->st_ino, status->st_size,
				    status->st_ctim.tv_sec, status->st_ctim.tv_nsec };

	return XXH3_64bits(fields, sizeof(fields));
}

struct cursor locate_vdso(void)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);

	return cursor_over(
		image, image ? image->e_shoff + (size_t)image->e_shnum * image->e_shentsize : 0);
}

bool locate_is_unchanged(const struct stat *before, const struct stat *after)
{
	return before->st_size == after->st_size &&
	       clock_nanoseconds(before->st_mtim) == clock_nanoseconds(after->st_mtim);
}

/* The stored copy is still there when the file's container is not. */
int locate_content(int files, const struct copy_request *request, struct stat *status)
{
	AUTO_CLOSE int stored = openat(files, request->hash,
				       O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	const char *problem;

	if (stored >= 0 && !fstat(stored, status) && S_ISREG(status->st_mode))
		return steal_fd(&stored);
	return locate_file(request, status, &problem);
}
