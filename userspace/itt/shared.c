// SPDX-License-Identifier: MIT
/*
 * System calls go through syscall(), which every C library has and which no thread is cancelled in.
 */
#include "itt/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "itt/code.h"
#include "itt/names.h"
#include "itt/spans.h"

#define NOT_JOINED                                              \
	{                                                       \
		UINT64_MAX, NULL, (struct itt_common *)ITT_PAGE \
	}
#define LOWEST_DESCRIPTOR 3

/* Before glibc 2.34, a program with one thread may be without these. */
#pragma weak pthread_key_create
#pragma weak pthread_setspecific

struct itt_process itt_process;
__thread struct itt_thread itt_self = NOT_JOINED;

static struct itt_slot unread_slot;
static struct itt_common unread_common;
static uint64_t last_generation;
static bool sees_forks;
static bool sees_exits;
static pthread_key_t exit_key;

/*
 * The buffer's descriptor stays open for collectors that may not read /proc/PID/map_files. The
 * program may close it and reuse its number.
 */
static struct descriptor {
	int fd;
	struct stat status;
} kept = { -1 };

static void leave(void *unused)
{
	struct itt_shared *shared = itt_process.shared;
	struct itt_slot *slot = itt_self.slot;

	(void)unused;
	if (!itt_has_joined() || slot == &unread_slot)
		return;
	itt_abandon_spans();
	itt_self = (struct itt_thread)NOT_JOINED;
	publish(slot->tid, 0);
	publish(itt_process.taken[slot - shared->slots], false);
}

static __attribute__((constructor)) void prepare(void)
{
	int saved = errno;

	sees_forks = !syscall(SYS_madvise, &itt_process, sizeof(itt_process), MADV_WIPEONFORK);
	sees_exits = pthread_key_create && pthread_setspecific &&
		     !pthread_key_create(&exit_key, leave);
	errno = saved;
}

/* Growing a file beyond the limit would raise a signal. */
static bool may_have_file(void)
{
	struct rlimit limit;

	return !syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) &&
	       limit.rlim_cur >= sizeof(struct itt_shared);
}

/* It stays clear of the standard streams, which a daemon may have closed and yet write to. */
static int create_file(void)
{
	long first = syscall(SYS_memfd_create, ITT_SHARED_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	long fd = first;

	if (first >= 0 && first < LOWEST_DESCRIPTOR) {
		fd = syscall(SYS_fcntl, first, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
		syscall(SYS_close, first);
	}
	if (fd < 0 ||
	    (!syscall(SYS_ftruncate, fd, sizeof(struct itt_shared)) &&
	     !syscall(SYS_fcntl, fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)))
		return (int)fd;
	syscall(SYS_close, fd);
	return -1;
}

static void *map_file(int fd, size_t size, long protection, long sharing)
{
	long address = syscall(SYS_mmap, NULL, size, protection, sharing, (long)fd, 0L);

	if (address == -1)
		return NULL;
	syscall(SYS_madvise, address, size, MADV_DONTFORK);
	syscall(SYS_madvise, address, size, MADV_DONTDUMP);
	return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

bool itt_shared_enable(void *part, size_t size, bool inherit)
{
	int saved = errno;
	bool opened = !syscall(SYS_mprotect, part, size, PROT_READ | PROT_WRITE) &&
		      (!inherit || !syscall(SYS_madvise, part, size, MADV_DOFORK));

	errno = saved;
	return opened;
}

/* Parts are opened as they are needed, since mlockall() would fill all that can be written. */
static struct itt_shared *map_shared(int fd)
{
	struct itt_shared *shared = map_file(fd, sizeof(*shared), PROT_NONE, MAP_SHARED);

	if (shared && !(itt_shared_enable(shared, offsetof(struct itt_shared, code), false) &&
			itt_shared_enable(shared, ITT_PAGE, true))) {
		syscall(SYS_munmap, shared, sizeof(*shared));
		return NULL;
	}
	if (shared) {
		shared->common.header = (struct itt_header){ ITT_MAGIC, .birth = itt_clock() };
		shared->common.header.lease = shared->common.header.birth + ITT_FIRST_LEASE;
		itt_copy_names(shared);
	}
	return shared;
}

/* Closes the descriptor that a child has inherited, if that still is its parent's buffer. */
static void keep_descriptor(int fd)
{
	struct stat status;

	if (kept.fd >= 0 && !syscall(SYS_fstat, kept.fd, &status) &&
	    status.st_dev == kept.status.st_dev && status.st_ino == kept.status.st_ino)
		syscall(SYS_close, kept.fd);
	kept.fd = syscall(SYS_fstat, fd, &kept.status) ? -1 : fd;
}

/* Threads that come at once each make a shared buffer, and all but one give theirs up. */
static void create_shared(void)
{
	int fd = sees_forks && may_have_file() ? create_file() : -1;
	struct itt_shared *shared = fd < 0 ? NULL : map_shared(fd);

	if (shared && replace(itt_process.shared, NULL, shared)) {
		itt_copy_names(shared);
		itt_inherit_code(shared);
		keep_descriptor(fd);
		map_file(fd, ITT_PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE);
		itt_inherit_pause();
		return;
	}
	if (shared)
		syscall(SYS_munmap, shared, sizeof(*shared));
	else
		publish(itt_process.failed, true);
	if (fd >= 0)
		syscall(SYS_close, fd);
}

struct itt_shared *itt_shared(void)
{
	int saved = errno;

	if (!peek(itt_process.shared) && !peek(itt_process.failed))
		create_shared();
	errno = saved;
	return peek(itt_process.shared);
}

static void count_slot(struct itt_header *header, uint32_t index)
{
	for (uint32_t count; (count = peek(header->slot_count)) <= index;)
		replace(header->slot_count, count, index + 1);
}

static struct itt_slot *take_slot(struct itt_shared *shared)
{
	for (uint32_t i = 0; i < ITT_SLOTS; i++) {
		if (peek(itt_process.taken[i]) || !replace(itt_process.taken[i], false, true))
			continue;
		if (!itt_shared_enable(&shared->slots[i], sizeof(struct itt_slot), false))
			break;
		count_slot(&shared->common.header, i);
		return &shared->slots[i];
	}
	increase(shared->common.header.refused_threads, 1);
	return NULL;
}

void itt_join(void)
{
	struct itt_shared *shared = itt_shared();
	struct itt_slot *slot;
	int saved = errno;

	if (itt_has_joined())
		return;
	replace(itt_process.generation, 0, increase(last_generation, 1) + 1);
	slot = shared ? take_slot(shared) : NULL;
	itt_self = (struct itt_thread){ itt_process.generation, slot ?: &unread_slot,
					slot ? &shared->common : &unread_common,
					syscall(SYS_gettid) };
	if (slot) {
		slot->name = 0;
		publish(slot->tid, itt_self.tid);
	}
	if (sees_exits)
		pthread_setspecific(exit_key, &exit_key);
	errno = saved;
}
