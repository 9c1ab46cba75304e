/* SPDX-License-Identifier: MIT */
/*
 * ITT's JIT API, through which a program names the code that it generates. Every name is appended
 * to the shared buffer, even while the process is dormant, for collectors that come later.
 */
#ifndef ITT_CODE_H
#define ITT_CODE_H

#include "itt/shared.h"

/* For shared.c: copies the names that the parent had at the fork to the child's new buffer. */
__attribute__((visibility("hidden"))) void itt_inherit_code(struct itt_shared *shared);

#endif
