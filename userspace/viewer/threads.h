/* SPDX-License-Identifier: GPL-2.0-only */
/* The threads of one result, numbered as a page refers to them. They are kept in a pool. */
#ifndef VIEWER_THREADS_H
#define VIEWER_THREADS_H

#include "output/json.h"
#include "profile/profile.h"

uint32_t viewer_threads_add(struct pool *threads, const struct profile_thread *given);
void viewer_threads_to_json(const struct pool *threads, struct json *json);

#endif
