/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Growable arrays. A zeroed vector is empty. Growing moves the items. A vector begins with the
 * pointer to them, so AUTO_FREE on a local one frees them.
 */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <string.h>

#include "base/memory.h"

#define VECTOR(type) NAMED_VECTOR(, type)

/* Defines `struct @name`, for a vector that is passed to functions. */
#define NAMED_VECTOR(name, type) \
	struct name {            \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

/* Makes room for @extra more items. */
#define vector_reserve(vector, extra)                                        \
	((vector)->items = vector_grow((vector)->items, &(vector)->capacity, \
				       (vector)->count + (extra),            \
				       sizeof(__typeof__(*(vector)->items))))

#define vector_push(vector, ...) \
	(vector_reserve(vector, 1), (void)((vector)->items[(vector)->count++] = __VA_ARGS__))

/* A pointer to the last item, or NULL. */
#define vector_last(vector) ((vector)->count ? &(vector)->items[(vector)->count - 1] : NULL)

#define vector_for_each(item, vector)                              \
	for (__typeof__(&*(vector)->items) item = (vector)->items; \
	     item && item < (vector)->items + (vector)->count; item++)

/* Removes the item at @index, and keeps the order of the rest. */
#define vector_remove(vector, index)                                             \
	((void)memmove((vector)->items + (index), (vector)->items + (index) + 1, \
		       (--(vector)->count - (index)) * sizeof(__typeof__(*(vector)->items))))

/* Keeps, in order, each @item for which @condition holds. That may free what it rejects. */
#define vector_filter(item, vector, condition)                          \
	do {                                                            \
		size_t item##_kept = 0;                                 \
                                                                        \
		vector_for_each(item, vector)                           \
			if (condition)                                  \
				(vector)->items[item##_kept++] = *item; \
		(vector)->count = item##_kept;                          \
	} while (0)

/* An empty vector has no items, which qsort() does not allow. */
#define vector_sort(vector, compare)                                              \
	((vector)->count ? qsort((vector)->items, (vector)->count,                \
				 sizeof(__typeof__(*(vector)->items)), compare) : \
			   (void)0)
#define vector_sort_with(vector, compare, context)                                           \
	((vector)->count ? qsort_r((vector)->items, (vector)->count,                         \
				   sizeof(__typeof__(*(vector)->items)), compare, context) : \
			   (void)0)

/*
 * Binary search. Of the values of @index from 0 up to @count, @condition must hold for the first
 * ones only. Returns how many those are.
 */
#define count_leading(index, count, condition)                                      \
	({                                                                          \
		size_t search_low = 0, search_high = (count);                       \
                                                                                    \
		while (search_low < search_high) {                                  \
			size_t index = search_low + (search_high - search_low) / 2; \
                                                                                    \
			if (condition)                                              \
				search_low = index + 1;                             \
			else                                                        \
				search_high = index;                                \
		}                                                                   \
		search_low;                                                         \
	})

/* For sorting numbers, or structures that begin with one. */
static inline int order_u64(const void *a, const void *b)
{
	return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Frees the vector, and leaves it empty. */
#define vector_deinit(vector) \
	(free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

/* Likewise, after evaluating @release for each @item, to free what that owns. */
#define vector_deinit_each(item, vector, release) \
	do {                                      \
		vector_for_each(item, vector)     \
			release;                  \
		vector_deinit(vector);            \
	} while (0)

NEVER_NULL static inline void *vector_grow(void *items, size_t *capacity, size_t needed,
					   size_t size)
{
	if (likely(items && needed <= *capacity))
		return items;
	*capacity = MAX(needed, *capacity * 2 + 4);
	return xreallocarray(items, *capacity, size);
}

/* A list that owns its strings. */
NAMED_VECTOR(strings, char *);

static inline bool strings_have(const struct strings *strings, const char *text)
{
	vector_for_each(known, strings)
		if (!strcmp(*known, text))
			return true;
	return false;
}

/* Adds a copy of @text unless the list has it, and returns whether it did. */
static inline bool strings_add_once(struct strings *strings, const char *text)
{
	if (strings_have(strings, text))
		return false;
	vector_push(strings, xstrdup(text));
	return true;
}

static inline void strings_deinit(struct strings *strings)
{
	vector_deinit_each(text, strings, free(*text));
}

#endif
