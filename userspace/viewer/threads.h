/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of one result's threads in a page, to which samples and tasks refer by number. */
#ifndef VIEWER_THREADS_H
#define VIEWER_THREADS_H

#include "viewer/record.h"

/* Returns the number of @thread, and adds it to @record if it is new. */
uint32_t viewer_threads_add(struct viewer_record *record, const struct profile_thread *thread);
void viewer_threads_to_json(const struct viewer_record *record, struct json *json);

#endif
