// SPDX-License-Identifier: GPL-2.0-only
#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/text.h"

static void *must(void *memory)
{
	if (!memory) {
		fputs("runsa: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void cleanup_close(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

void cleanup_fclose(FILE **file)
{
	if (*file)
		fclose(*file);
}

void *xcalloc(size_t count, size_t size)
{
	return must(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	return must(reallocarray(memory, count ?: 1, size ?: 1));
}

void *xmemdup(const void *memory, size_t size)
{
	void *copy = xreallocarray(NULL, size, 1);

	return size ? memcpy(copy, memory, size) : copy;
}

char *xstrdup(const char *text)
{
	return must(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return must(strndup(text, length));
}

char *xvasprintf(const char *format, va_list list)
{
	char *text;

	return must(vasprintf(&text, format, list) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	return TEXT_FORMATTED(format);
}

void *secret_alloc(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	must(memory == MAP_FAILED ? NULL : memory);
	madvise(memory, size, MADV_DONTDUMP);
	madvise(memory, size, MADV_WIPEONFORK);
	madvise(memory, size, MADV_NOHUGEPAGE);
	mlock2(memory, size, MLOCK_ONFAULT);
	return memory;
}

void secret_free(void *memory, size_t size)
{
	if (memory)
		munmap(memory, size);
}
