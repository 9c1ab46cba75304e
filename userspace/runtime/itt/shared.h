/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reaching an instrumented process's board through the process itself. The process can change any
 * of it at any time: read each field once, and trust none.
 */
#ifndef RUNTIME_ITT_SHARED_H
#define RUNTIME_ITT_SHARED_H

#include "base/memory.h"
#include "itt/ring.h"
#include "uapi/sampdrv.h"

#define itt_peek(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

bool itt_is_announcement(const struct sampdrv_mapping *mapping);

/*
 * Maps the board that @mapping announces, and counts the caller among its collectors. @held is a
 * descriptor of the mapped file, or -1. Returns NULL, and sets *@problem, if it is no board or is
 * out of reach. Nothing but a memfd is ever opened, and reading the board cannot fault or wait.
 * *@file is set to a descriptor of the board, which lasts until it is detached.
 */
struct itt_board *itt_board_attach(const struct sampdrv_mapping *mapping, int held, int *file,
				   const char **problem);
void itt_board_detach(struct itt_board *board, int file);

/* Keeps the process awake until @time on its clock. Returns whether it was awake. */
bool itt_board_lease(struct itt_board *board, uint64_t time);

/*
 * These copy from the board's @file. The process chooses where they read, and through the mapping
 * each page that it has never written would be allocated at the collector's cost.
 */
void itt_board_name(int file, uint32_t id, char name[static ITT_MAX_NAME_LENGTH + 1]);
void itt_board_code(int file, size_t offset, void *bytes, size_t size);

#endif
