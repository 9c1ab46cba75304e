/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copies a module's content into the result: its ELF file with any debug files, the vDSO, or the
 * kernel's symbols. This enters containers' filesystems and may hang there, so it runs only in the
 * worker process of copier.h.
 */
#ifndef BINARY_COPY_H
#define BINARY_COPY_H

#include <limits.h>

#include "binary/debug_file.h"
#include "binary/kernel_map.h"
#include "process/module.h"
#include "result/directory.h"

#define COPY_MAX_FILE_SIZE (UINT64_C(2) << 30)
#define COPY_MAX_TOTAL_SIZE (UINT64_C(8) << 30)

struct copy_request {
	uint32_t sweep; /* numbers a flight recorder's latest removal of stored files; 0 for none */
	uint64_t total_size; /* of the files so far, which outlasts any one worker */
	char hash[RESULT_HASH_LENGTH + 1]; /* if it is stored already */
	enum result_module_kind kind;
	struct file_identity identity;
	struct kernel_layout layout; /* for the kernel's symbols */
	uint64_t mapping_date; /* nanoseconds since 1970 */
	uint64_t start; /* of a mapping of it, in the thread's address space */
	uint64_t end;
	uint32_t pid;
	uint32_t tid;
	int held; /* as the worker has it: see struct copy_job */
	char path[PATH_MAX];
};

struct copy_reply {
	bool done; /* if not, this shows how far the worker has got */
	bool hopeless; /* a retry through another process would fail the same way */
	bool parsing; /* it will be silent for as long as a sandbox may take */
	int write_failure; /* an errno */
	uint64_t total_size; /* with this file */
	char hash[RESULT_HASH_LENGTH + 1];
	char problem[160];
	char debug_hash[RESULT_HASH_LENGTH + 1];
	char split_hash[RESULT_HASH_LENGTH + 1]; /* of the archive of its split DWARF */
	char debug_note[DEBUG_FILE_NOTE_SIZE];
};

/* The body of the worker. Answers the requests on @channel, one at a time, until it closes. */
void copy_serve(int channel, const void *directory);

#endif
