/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for generated code, from whatever source, on their way into the result. */
#ifndef RUNTIME_JIT_JIT_H
#define RUNTIME_JIT_JIT_H

#include "record/feature.h"
#include "runtime/jit/table.h"

struct jit;

/* It takes part in every collection. Its state is a struct jit. */
extern const struct feature jit_feature;

/* A name that came by other means, for the process and address space that have the mapping @place. */
void jit_add_name(struct jit *jit, const struct sampdrv_mapping *place,
		  const struct jit_name *name);

#endif
