/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Allocation and scoped cleanup. Allocation does not fail: without memory the process aborts, and
 * a result being written is left as after any other sudden death. Sizes that come from outside
 * must be bounded before they get here.
 */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define ORDER(a, b) (((a) > (b)) - ((a) < (b))) /* as qsort() wants it */
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* Unlike the C library's, these evaluate each argument once. The `if` keeps the warning of signs. */
#undef MIN
#undef MAX
#define MIN(a, b) EXTREME(<, a, b, __COUNTER__)
#define MAX(a, b) EXTREME(>, a, b, __COUNTER__)
#define EXTREME(beats, a, b, id) EXTREME_NAMED(beats, a, b, id)
#define EXTREME_NAMED(beats, a, b, id)                                      \
	({                                                                  \
		__typeof__(0 ? (a) : (b)) one_##id = (a), other_##id = (b); \
		if (0)                                                      \
			(void)((a)beats(b));                                \
		one_##id beats other_##id ? one_##id : other_##id;          \
	})

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define MUST_CHECK __attribute__((warn_unused_result))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Calls @function with the variable's address when it goes out of scope. */
#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(cleanup_free)
#define AUTO_CLOSE CLEANUP(cleanup_close)
#define AUTO_FCLOSE CLEANUP(cleanup_fclose)

/* Takes a pointer, or a descriptor, out of its variable's care. */
#define steal(variable)                                   \
	({                                                \
		__typeof__(variable) stolen = (variable); \
		(variable) = NULL;                        \
		stolen;                                   \
	})

static inline int steal_fd(int *fd)
{
	int stolen = *fd;

	*fd = -1;
	return stolen;
}

static inline void cleanup_free(void *pointer)
{
	free(*(void **)pointer);
}

/* Closes *@fd unless it is negative, and sets it to -1. Keeps errno. */
void cleanup_close(int *fd);
void cleanup_fclose(FILE **file);

/* Zeroed memory for @count elements. */
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *memory, size_t count, size_t size);
NEVER_NULL void *xmemdup(const void *memory, size_t size);
/*
 * Zeroed memory for other processes' data. It is in no core dump, reads as zero in a child, and is
 * not swapped if the limit on locked memory allows. Its pages cost nothing until they are used.
 */
NEVER_NULL void *secret_alloc(size_t size);
void secret_free(void *memory, size_t size);

NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL PRINTF_LIKE(1) char *xasprintf(const char *format, ...);
NEVER_NULL __attribute__((format(printf, 1, 0))) char *xvasprintf(const char *format, va_list list);

#endif
