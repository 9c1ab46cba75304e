/* SPDX-License-Identifier: GPL-2.0-only */
/* Storing files in a result, each once, under the hash of its content. */
#ifndef RESULT_STORE_H
#define RESULT_STORE_H

#include <xxhash.h>

#include "result/directory.h"
#include "result/format.h"

/* A file on its way in. It gets its name only when it is whole. */
struct result_upload {
	const struct result_directory *directory;
	XXH3_state_t *hasher;
	char temporary[32];
	int fd;
	int failure; /* the first errno, or 0 */
};

/* The name of a file with that @digest. */
void result_name_file(XXH128_hash_t digest, char hash[RESULT_HASH_LENGTH + 1]);

/* One process has at most one upload at a time. */
void result_upload_init(struct result_upload *upload, const struct result_directory *directory);

/* Likewise, with the caller's choice of a @temporary name. */
void result_upload_init_as(struct result_upload *upload, const struct result_directory *directory,
			   const char *temporary);

void result_upload_append(struct result_upload *upload, const void *bytes, size_t size);

/* Names the file and sets @hash. Returns 0, or the errno of the first step that failed. */
int result_upload_commit(struct result_upload *upload, char hash[RESULT_HASH_LENGTH + 1]);

/* Removes what the process @uploader, which has been killed, left half-way. */
void result_upload_clear(const struct result_directory *directory, pid_t uploader);

/* Removes the file, unless it was committed. */
void result_upload_deinit(struct result_upload *upload);

#endif
