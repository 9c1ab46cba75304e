/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A result refers to modules by id, and describes each id in records that may come anywhere and
 * more than once. A definition gathers those, until modules.c merges the definitions into modules.
 */
#ifndef NAMING_DEFINITION_H
#define NAMING_DEFINITION_H

#include "naming/code.h"

/* What the records say about one id. */
struct definition {
	uint32_t id;
	enum result_module_kind kind;
	const char *path;
	const char *problem;
	struct texts hashes;
	struct texts debug_hashes;
	struct texts notes;
	struct map offsets; /* a set, until they go to the module */
	struct profile_module *module;
};

void definition_destroy(struct definition *definition);

/* Adds the interned @text unless it is there. Once the list is full, it takes the last place. */
void texts_add(struct texts *texts, const char *text);

#endif
