// SPDX-License-Identifier: GPL-2.0-only
#include "target/preview.h"

#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/file.h"

#define MAX_LIST_SIZE (1 << 20)
#define OPEN_FLAGS (O_RDONLY | O_NONBLOCK | O_CLOEXEC) /* it could be a FIFO */

/* Only the loaders of glibc and musl are known to answer --list without running the program. */
#define KNOWN_LOADERS "*/ld-@(linux|musl)-x86[-_]64.so.[12]"

/* Returns the program's path, to be freed, or NULL. */
static char *find_program(const char *name, const char *directory)
{
	AUTO_FREE char *folders = xstrdup(strchr(name, '/') ? "" :
					  getenv("PATH")    ?:
							      "/bin:/usr/bin");
	char *rest = folders;

	for (const char *folder; (folder = strsep(&rest, ":"));) {
		AUTO_FREE char *given = xasprintf("%s%s%s", folder, *folder ? "/" : "", name);
		AUTO_FREE char *path = xasprintf("%s/%s", *given == '/' ? "" : directory, given);

		/* A library's $ORIGIN is where the program really is. */
		if (!access(path, X_OK))
			return realpath(path, NULL);
	}
	return NULL;
}

/* Returns false if it is no ELF file that may be run. */
static bool map_file(struct preview *preview, int file, Elf64_Ehdr *header)
{
	struct stat status;
	void *start;

	if (preview->count == PREVIEW_MAX_FILES ||
	    pread(file, header, sizeof(*header), 0) != sizeof(*header) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_X86_64 ||
	    fstat(file, &status))
		return false;
	start = mmap(NULL, status.st_size, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
	if (start == MAP_FAILED)
		return false;
	preview->files[preview->count++] = (struct iovec){ start, status.st_size };
	return true;
}

/* @loader has PATH_MAX bytes, all 0. */
static bool find_loader(int file, const Elf64_Ehdr *header, char *loader)
{
	for (size_t i = 0; i < header->e_phnum; i++) {
		Elf64_Phdr segment;

		if (pread(file, &segment, sizeof(segment),
			  (off_t)(header->e_phoff + i * sizeof(segment))) != sizeof(segment))
			return false;
		if (segment.p_type == PT_INTERP)
			return pread(file, loader, PATH_MAX - 1, (off_t)segment.p_offset) > 0 &&
			       !fnmatch(KNOWN_LOADERS, loader, FNM_EXTMATCH);
	}
	return false;
}

static void list_libraries(char *loader, char *program, const char *directory, struct buffer *list)
{
	char *arguments[] = { loader, "--list", program, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], failure;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_addchdir_np(&actions, directory);
	failure = posix_spawn(&child, loader, &actions, NULL, arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (file_read_all(ends[0], MAX_LIST_SIZE, list))
		list->count = 0;
	close(ends[0]);
	if (!failure)
		waitpid(child, NULL, 0);
}

/* Its lines are "NAME => PATH (0xADDRESS)", or the same without a name. */
static void map_libraries(struct preview *preview, char *list, const char *directory)
{
	for (char *line, *end; (line = strsep(&list, "\n"));) {
		char *arrow = strstr(line, " => "),
		     *given = arrow ? arrow + 4 : line + (*line == '\t');
		AUTO_FREE char *path = NULL;
		AUTO_CLOSE int file = -1;
		Elf64_Ehdr header;

		end = strstr(given, " (0x");
		if (!end || !memchr(given, '/', end - given))
			continue;
		path = xasprintf("%s/%.*s", *given == '/' ? "" : directory, (int)(end - given),
				 given);
		file = open(path, OPEN_FLAGS);
		map_file(preview, file, &header);
	}
}

void preview_map(struct preview *preview, const char *name, const char *directory)
{
	const char *folder = directory ?: ".";
	AUTO_FREE char *program = find_program(name, folder);
	CLEANUP(buffer_deinit) struct buffer list = {};
	char loader[PATH_MAX] = "";
	Elf64_Ehdr header;
	AUTO_CLOSE int file = program ? open(program, OPEN_FLAGS) : -1;

	if (file >= 0 && map_file(preview, file, &header) && find_loader(file, &header, loader))
		list_libraries(loader, program, folder, &list);
	if (list.count)
		map_libraries(preview, (char *)list.items, folder);
}

void preview_unmap(const struct preview *preview)
{
	for (size_t i = 0; i < preview->count; i++)
		munmap(preview->files[i].iov_base, preview->files[i].iov_len);
}

bool preview_has(const struct preview *preview, uint64_t address)
{
	for (size_t i = 0; i < preview->count; i++) {
		if (address - (uintptr_t)preview->files[i].iov_base < preview->files[i].iov_len)
			return true;
	}
	return false;
}
