/* SPDX-License-Identifier: GPL-2.0-only */
/* Making a file's unwind table. The file is untrusted, so this belongs in a sandbox. */
#ifndef UNWIND_COMPILE_H
#define UNWIND_COMPILE_H

#include "object/object.h"
#include "unwind/table.h"

/* Appends the table's bytes to the empty @out. Every file gets a valid table, though it may have no rules. */
void unwind_compile(const struct object *object, struct buffer *out);

#endif
