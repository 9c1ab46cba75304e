/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adding to a result after its collection, or beside one that still runs. What is added goes into
 * stored files and a segment of its own, each of which appears whole or not at all.
 */
#ifndef RESULT_ADDITION_H
#define RESULT_ADDITION_H

#include "result/directory.h"
#include "result/reader.h"
#include "result/store.h"

/*
 * Opens the result that @reader has open for writing, once nobody else adds to it. What is then
 * made belongs to the result's owner.
 */
MUST_CHECK struct error *result_addition_init(struct result_directory *directory,
					      const struct result_reader *reader);

/* To store a file: start, append up to @limit bytes of each of its parts, and finish, which sets @hash. */
void result_addition_start(struct result_upload *upload, const struct result_directory *directory);
void result_addition_append(struct result_upload *upload, int fd, uint64_t limit);
MUST_CHECK struct error *result_addition_finish(struct result_upload *upload,
						char hash[RESULT_HASH_LENGTH + 1]);

/* Adds a segment that holds @content. */
MUST_CHECK struct error *result_addition_commit(const struct result_directory *directory,
						const struct result_reader *reader,
						const struct result_content *content);

#endif
