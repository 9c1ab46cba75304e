/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names the code that JIT compilers generate. For each sampled address space that has such code, it
 * starts a follower (follow.h) and keeps a table (table.h), from which the names that samples need
 * go into the result. Names from ITT's JIT API go into the same tables.
 */
#ifndef RUNTIME_JIT_JIT_H
#define RUNTIME_JIT_JIT_H

#include "record/feature.h"
#include "runtime/jit/table.h"

struct jit;

/* It takes part in every collection. Its state is a struct jit. */
extern const struct feature jit_feature;

/* Adds a name that did not come from a follower, for the address space with the mapping @place. */
void jit_add_name(struct jit *jit, const struct sampdrv_mapping *place,
		  const struct jit_name *name);

#endif
