/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of one result's threads in a page, to which samples and tasks refer by number. */
#ifndef VIEWER_THREADS_H
#define VIEWER_THREADS_H

#include "output/json.h"
#include "profile/profile.h"

/* Returns the number of @given, and adds it to the pool @threads if it is new. */
uint32_t viewer_threads_add(struct pool *threads, const struct profile_thread *given);
void viewer_threads_to_json(const struct pool *threads, struct json *json);

#endif
