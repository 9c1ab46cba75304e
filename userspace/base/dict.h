/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A dictionary: a vector whose items are found by a key of any bytes. Items lie in the order in
 * which their keys first came, and the macros of vector.h apply. Sorting the items parts them from
 * their keys, so sort only after the last lookup. A zeroed dictionary is empty.
 */
#ifndef BASE_DICT_H
#define BASE_DICT_H

#include "base/pool.h"

#define DICT(type)                \
	struct {                  \
		type *items;      \
		size_t count;     \
		size_t capacity;  \
		struct pool keys; \
	}

/*
 * A pointer to the item for the @size bytes at @key, valid until another is added. If the key is
 * new, the last argument is evaluated and becomes its item. Mind padding in a key.
 */
#define dict_get(dict, key, size, ...)                                              \
	({                                                                          \
		uint32_t dict_number = pool_intern(&(dict)->keys, key, size, NULL); \
                                                                                    \
		if (dict_number == (dict)->count)                                   \
			vector_push(dict, __VA_ARGS__);                             \
		&(dict)->items[dict_number];                                        \
	})

#define dict_deinit(dict) (pool_deinit(&(dict)->keys), vector_deinit(dict))

#endif
