/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists and opens the results in the directory that is served, which is the current one. No name
 * and no link can lead to a result elsewhere.
 */
#ifndef SERVE_FOLDER_H
#define SERVE_FOLDER_H

#include "output/json.h"
#include "profile/query.h"

#define SERVE_MAX_LISTED 200

/*
 * Like profile_query_open() without a filter, but @query is to be closed after an error too. Where
 * there is no such result, it gives a usage error with ENOENT.
 */
MUST_CHECK struct error *serve_folder_open(struct profile_query *query, const char *name);

/* Adds "folder"; "results", the latest start first; and how many "more" there are. */
MUST_CHECK struct error *serve_folder_list(struct json *json);

#endif
