/* SPDX-License-Identifier: MIT */
/* The JIT API. All code is kept on the board, also while dormant, for a collector that comes later. */
#ifndef ITT_CODE_H
#define ITT_CODE_H

#include "itt/shared.h"

/* For shared.c: puts what the parent had at the fork on the child's new @board. */
__attribute__((visibility("hidden"))) void itt_inherit_code(struct itt_board *board);

#endif
