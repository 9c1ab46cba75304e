/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Compiles a module's unwind table, in a sandbox. Like copy.h, this runs only in the worker process
 * of copier.h.
 */
#ifndef BINARY_COMPILE_H
#define BINARY_COMPILE_H

#include "binary/copy.h"

/*
 * Answers the requests on @channel until it closes. A reply has no hash, or that of the
 * table, whose bytes come beside it in a descriptor: see file_tables_get(). Nothing is stored.
 */
void compile_serve(int channel, const void *directory);

#endif
