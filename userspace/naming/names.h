/* SPDX-License-Identifier: GPL-2.0-only */
/* Interned texts: equal texts get one lasting address, and so compare as pointers. */
#ifndef NAMING_NAMES_H
#define NAMING_NAMES_H

#include "base/pool.h"

/* A zeroed set is empty. */
struct names {
	struct pool pool;
	struct strings texts;
};

static inline const char *names_intern(struct names *names, const char *text)
{
	bool added;
	uint32_t number = pool_intern(&names->pool, text, strlen(text), &added);

	if (added)
		vector_push(&names->texts, xstrdup(text));
	return names->texts.items[number];
}

/* Likewise for a @text from malloc(), which it frees. */
static inline const char *names_take(struct names *names, char *text)
{
	const char *interned = names_intern(names, text);

	free(text);
	return interned;
}

/* Likewise for the text that a format and its arguments make. */
#define names_print(names, ...) names_take(names, xasprintf(__VA_ARGS__))

static inline void names_deinit(struct names *names)
{
	pool_deinit(&names->pool);
	strings_deinit(&names->texts);
}

#endif
