/* SPDX-License-Identifier: GPL-2.0-only */
/* The source lines in a jitdump's debug records. */
#ifndef RUNTIME_JIT_DUMP_LINES_H
#define RUNTIME_JIT_DUMP_LINES_H

#include "runtime/jit/message.h"

/*
 * Gives @name the lines in @record, which has no header, if they are its code's. They are kept in
 * @lines, and their files in @record, which may be changed.
 */
void jit_dump_take_lines(struct jit_name *name, uint8_t *record, size_t size, bool is_v8,
			 struct jit_lines *lines);

#endif
