// SPDX-License-Identifier: MIT
/* System calls go through syscall(), which every C library has and which no thread is cancelled in. */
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

#define NOT_JOINED                                               \
	{                                                        \
		UINT64_MAX, NULL, (struct itt_commons *)ITT_PAGE \
	}
#define LOWEST_DESCRIPTOR 3

/* Before glibc 2.34, a program with one thread may be without these. */
#pragma weak pthread_key_create
#pragma weak pthread_setspecific

struct itt_process itt_process;
__thread struct itt_thread itt_self = NOT_JOINED;

static struct itt_slot unread_slot;
static struct itt_commons unread_commons;
static uint64_t last_generation;
static bool sees_forks;
static bool sees_exits;
static pthread_key_t exit_key;

/* For collectors that may not follow mappings. The program may close it, and use its number. */
static struct descriptor {
	int fd;
	struct stat status;
} kept = { -1 };

static void leave(void *unused)
{
	struct itt_board *board = itt_process.board;
	struct itt_slot *slot = itt_self.slot;

	(void)unused;
	if (!itt_has_joined() || slot == &unread_slot)
		return;
	itt_abandon_tasks();
	itt_self = (struct itt_thread)NOT_JOINED;
	publish(slot->tid, 0);
	publish(itt_process.taken[slot - board->slots], false);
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
	       limit.rlim_cur >= sizeof(struct itt_board);
}

/* It stays clear of the standard streams, which a daemon may have closed and yet write to. */
static int create_file(void)
{
	long first = syscall(SYS_memfd_create, ITT_BOARD_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	long fd = first;

	if (first >= 0 && first < LOWEST_DESCRIPTOR) {
		fd = syscall(SYS_fcntl, first, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
		syscall(SYS_close, first);
	}
	if (fd < 0 ||
	    (!syscall(SYS_ftruncate, fd, sizeof(struct itt_board)) &&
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

bool itt_board_open_up(void *part, size_t size, bool inherit)
{
	int saved = errno;
	bool opened = !syscall(SYS_mprotect, part, size, PROT_READ | PROT_WRITE) &&
		      (!inherit || !syscall(SYS_madvise, part, size, MADV_DOFORK));

	errno = saved;
	return opened;
}

/* Parts are opened as they are needed, since mlockall() would fill all that can be written. */
static struct itt_board *map_board(int fd)
{
	struct itt_board *board = map_file(fd, sizeof(*board), PROT_NONE, MAP_SHARED);

	if (board && !(itt_board_open_up(board, offsetof(struct itt_board, code), false) &&
		       itt_board_open_up(board, ITT_PAGE, true))) {
		syscall(SYS_munmap, board, sizeof(*board));
		return NULL;
	}
	if (board) {
		board->commons.header = (struct itt_header){ ITT_MAGIC, .birth = itt_clock() };
		board->commons.header.lease = board->commons.header.birth + ITT_FIRST_LEASE;
		itt_copy_names(board);
	}
	return board;
}

/* A child has no use for its parent's. */
static void keep_descriptor(int fd)
{
	struct stat status;

	if (kept.fd >= 0 && !syscall(SYS_fstat, kept.fd, &status) &&
	    status.st_dev == kept.status.st_dev && status.st_ino == kept.status.st_ino)
		syscall(SYS_close, kept.fd);
	kept.fd = syscall(SYS_fstat, fd, &kept.status) ? -1 : fd;
}

/* Threads that come at once each make a board, and all but one give theirs up. */
static void create_board(void)
{
	int fd = sees_forks && may_have_file() ? create_file() : -1;
	struct itt_board *board = fd < 0 ? NULL : map_board(fd);

	if (board && replace(itt_process.board, NULL, board)) {
		itt_copy_names(board);
		itt_inherit_code(board);
		keep_descriptor(fd);
		map_file(fd, ITT_PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE);
		itt_inherit_pause();
		return;
	}
	if (board)
		syscall(SYS_munmap, board, sizeof(*board));
	else
		publish(itt_process.failed, true);
	if (fd >= 0)
		syscall(SYS_close, fd);
}

struct itt_board *itt_board(void)
{
	int saved = errno;

	if (!peek(itt_process.board) && !peek(itt_process.failed))
		create_board();
	errno = saved;
	return peek(itt_process.board);
}

static void count_slot(struct itt_header *header, uint32_t index)
{
	for (uint32_t count; (count = peek(header->slot_count)) <= index;)
		replace(header->slot_count, count, index + 1);
}

static struct itt_slot *take_slot(struct itt_board *board)
{
	for (uint32_t i = 0; i < ITT_SLOTS; i++) {
		if (peek(itt_process.taken[i]) || !replace(itt_process.taken[i], false, true))
			continue;
		if (!itt_board_open_up(&board->slots[i], sizeof(struct itt_slot), false))
			break;
		count_slot(&board->commons.header, i);
		return &board->slots[i];
	}
	increase(board->commons.header.refused_threads, 1);
	return NULL;
}

void itt_join(void)
{
	struct itt_board *board = itt_board();
	struct itt_slot *slot;
	int saved = errno;

	if (itt_has_joined())
		return;
	replace(itt_process.generation, 0, increase(last_generation, 1) + 1);
	slot = board ? take_slot(board) : NULL;
	itt_self = (struct itt_thread){ itt_process.generation, slot ?: &unread_slot,
					slot ? &board->commons : &unread_commons,
					syscall(SYS_gettid) };
	if (slot) {
		slot->name = 0;
		publish(slot->tid, itt_self.tid);
	}
	if (sees_exits)
		pthread_setspecific(exit_key, &exit_key);
	errno = saved;
}
