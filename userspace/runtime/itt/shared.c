// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/itt/shared.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/path.h"
#include "base/text.h"
#include "procfs/descriptors.h"
#include "procfs/path.h"

#define SHARED_PATH "/memfd:" ITT_SHARED_NAME
#define MOST_DESCRIPTORS 4096 /* that are looked through */

#define GONE "it ended before runsa could reach it"
#define FORBIDDEN "runsa may not look into it; run as root"
#define FOREIGN "what it shares is not from this version's librunsa-itt.so"

bool itt_is_announcement(const struct sampdrv_mapping *mapping)
{
	const char *path = (const char *)mapping + mapping->path_offset;

	return mapping->header.flags & SAMPDRV_MAPPING_FILE &&
	       text_starts_with(path, SHARED_PATH) && path_name_length(path) == strlen(SHARED_PATH);
}

/* All memfds are on one mount of the kernel's own, where nothing can stall. */
static bool is_on_memory_mount(dev_t device)
{
	AUTO_CLOSE int own = memfd_create("probe", MFD_CLOEXEC);
	struct stat status;

	return !fstat(own, &status) && status.st_dev == device;
}

/* Takes over @found. What is cached is enough to tell, so no other filesystem is entered. */
static int keep_if_mapped(int found, const struct sampdrv_mapping *mapping)
{
	struct statx status;

	if (found >= 0 &&
	    (statx(found, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &status) ||
	     status.stx_ino != mapping->inode ||
	     makedev(status.stx_dev_major, status.stx_dev_minor) != mapping->device))
		cleanup_close(&found);
	return found;
}

static int through_mapping(const struct sampdrv_mapping *mapping, uint32_t tid)
{
	AUTO_FREE char *link = xasprintf("/proc/%u/map_files/%llx-%llx", tid, mapping->start,
					 mapping->end);

	return keep_if_mapped(open(link, O_PATH | O_CLOEXEC), mapping);
}

/* This needs no capability, but the program may have closed the library's descriptor. */
static int through_descriptors(const struct sampdrv_mapping *mapping, uint32_t tid,
			       const char **problem)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/fd", tid);
	DIR *listing = opendir(path);
	const struct dirent *entry;
	int found = -1;

	if (!listing && errno != ENOENT && errno != ESRCH)
		*problem = FORBIDDEN;
	for (size_t i = 0;
	     listing && found < 0 && i < MOST_DESCRIPTORS && (entry = readdir(listing)); i++) {
		char start[sizeof(SHARED_PATH)] = {};

		if (readlinkat(dirfd(listing), entry->d_name, start, sizeof(start) - 1) >= 0 ||
		    errno == EACCES)
			*problem = FORBIDDEN;
		if (!strcmp(start, SHARED_PATH))
			found = keep_if_mapped(
				openat(dirfd(listing), entry->d_name, O_PATH | O_CLOEXEC), mapping);
	}
	if (listing)
		closedir(listing);
	return found;
}

/* A main thread that has exited has no files, and any other may be gone already. */
static int find_file(const struct sampdrv_mapping *mapping, int held, const char **problem)
{
	const uint32_t tids[] = { mapping->pid, mapping->tid };
	int found = keep_if_mapped(fcntl(held, F_DUPFD_CLOEXEC, 0), mapping);

	*problem = GONE;
	for (size_t i = 0; found < 0 && i < ARRAY_SIZE(tids); i++) {
		found = through_mapping(mapping, tids[i]);
		if (found < 0 && errno == EPERM)
			found = through_descriptors(mapping, tids[i], problem);
		else if (found < 0 && errno == EACCES)
			*problem = FORBIDDEN;
	}
	return found;
}

/* The seal comes first, or the file could shrink after its size was seen. */
static struct itt_shared *map_shared(int file)
{
	int seals = fcntl(file, F_GET_SEALS);
	struct itt_shared *shared;
	struct stat status;

	if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(file, &status) ||
	    status.st_size != sizeof(*shared))
		return NULL;
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (shared == MAP_FAILED)
		return NULL;
	madvise(shared, sizeof(*shared), MADV_DONTFORK);
	madvise(shared, sizeof(*shared), MADV_DONTDUMP);
	if (itt_peek(shared->common.header.magic) == ITT_MAGIC)
		return shared;
	munmap(shared, sizeof(*shared));
	return NULL;
}

static int open_shared(const struct sampdrv_mapping *mapping, int held, const char **problem)
{
	AUTO_CLOSE int found = find_file(mapping, held, problem);

	if (found < 0)
		return -1;
	*problem = FOREIGN;
	return path_reopen(found, O_RDWR);
}

struct itt_shared *itt_shared_attach(const struct sampdrv_mapping *mapping, int held, int *file,
				     const char **problem)
{
	AUTO_CLOSE int opened = -1;
	struct itt_shared *shared;

	*problem = FOREIGN;
	descriptors_raise_limit();
	if (is_on_memory_mount(mapping->device))
		opened = open_shared(mapping, held, problem);
	if (opened < 0)
		return NULL;
	if (!descriptors_have_room(opened)) {
		*problem = "runsa has too many files open; raise ulimit -Hn";
		return NULL;
	}
	shared = map_shared(opened);
	if (!shared)
		return NULL;
	__atomic_add_fetch(&shared->common.header.collectors, 1, __ATOMIC_SEQ_CST);
	*file = steal_fd(&opened);
	return shared;
}

void itt_shared_detach(struct itt_shared *shared, int file)
{
	close(file);
	if (!__atomic_sub_fetch(&shared->common.header.collectors, 1, __ATOMIC_SEQ_CST))
		itt_shared_lease(shared, 0);
	munmap(shared, sizeof(*shared));
}

bool itt_shared_lease(struct itt_shared *shared, uint64_t time)
{
	return __atomic_exchange_n(&shared->common.header.lease, time, __ATOMIC_SEQ_CST);
}

static void copy_out(int file, size_t offset, void *bytes, size_t size)
{
	if (pread(file, bytes, size, (off_t)offset) != (ssize_t)size)
		memset(bytes, 0, size);
}

void itt_shared_name(int file, uint32_t id, char name[static ITT_MAX_NAME_LENGTH + 1])
{
	size_t length = MIN(ITT_TEXT_SIZE - MIN(id, ITT_TEXT_SIZE), ITT_MAX_NAME_LENGTH);

	copy_out(file, offsetof(struct itt_shared, text) + id, name, length);
	name[length] = 0;
}

void itt_shared_code(int file, size_t offset, void *bytes, size_t size)
{
	copy_out(file, offsetof(struct itt_shared, code) + offset, bytes, size);
}
