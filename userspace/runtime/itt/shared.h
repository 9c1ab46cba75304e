/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The collector's access to the buffer that an instrumented process shares with it (itt/ring.h).
 * The process can change any of it at any time, so read each field once, and trust none.
 */
#ifndef RUNTIME_ITT_SHARED_H
#define RUNTIME_ITT_SHARED_H

#include "base/memory.h"
#include "itt/ring.h"
#include "uapi/sampdrv.h"

#define itt_peek(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

/* Whether @mapping is the one by which a process announces its buffer. */
bool itt_is_announcement(const struct sampdrv_mapping *mapping);

/*
 * Maps the shared buffer that @mapping announces, and counts the caller among its collectors. @held
 * is a descriptor of the mapped file, or -1. Returns NULL, and sets *@problem, if it is no shared
 * buffer or is out of reach. Nothing but a memfd is ever opened, and reading the shared buffer
 * cannot fault or wait. *@file is set to a descriptor of the shared buffer, which lasts until it is
 * detached.
 */
struct itt_shared *itt_shared_attach(const struct sampdrv_mapping *mapping, int held, int *file,
				     const char **problem);
void itt_shared_detach(struct itt_shared *shared, int file);

/* Has the process record until @time on its clock. Returns whether it was recording. */
bool itt_shared_lease(struct itt_shared *shared, uint64_t time);

/*
 * These copy from the shared buffer's @file. The process chooses where they read, and through the
 * mapping each page that it has never written would be allocated at the collector's cost.
 */
void itt_shared_name(int file, uint32_t id, char name[static ITT_MAX_NAME_LENGTH + 1]);
void itt_shared_code(int file, size_t offset, void *bytes, size_t size);

#endif
