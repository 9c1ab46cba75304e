/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A perf map or jitdump that is read while its process appends to it. The process may also replace
 * or rewrite it, and its content is untrusted.
 */
#ifndef RUNTIME_JIT_FILE_H
#define RUNTIME_JIT_FILE_H

#include <sys/stat.h>

#include "runtime/jit/message.h"
#include "runtime/jit/process.h"

struct jit_file {
	struct jit_process *process;
	struct jit_outbox *outbox;
	char *name;
	int fd; /* or -1 */
	int folder; /* that it was found in, or -1 */
	struct stat status; /* at the last look */
	uint64_t offset; /* of the first byte that is not dealt with */
	uint64_t tail_hash; /* of the last bytes before that, to notice a rewritten file */
	bool is_abandoned;
	const char *problem; /* with a file of that name that was passed over; or NULL */
};

/* Takes over @name. */
void jit_file_init(struct jit_file *file, struct jit_process *process, struct jit_outbox *outbox,
		   char *name);

/* Follows the file that the O_PATH descriptor @found stands for, unless one is being followed. */
void jit_file_adopt(struct jit_file *file, int found);

/* Looks for it in the process's folders, unless it is open and has not been removed. */
void jit_file_find(struct jit_file *file);

/* Returns whether it has changed. If it was written anew, the offset is 0 again. */
bool jit_file_look(struct jit_file *file);

/* Reads at the offset, but not beyond the size at the last look. Returns how much there was. */
size_t jit_file_read(const struct jit_file *file, void *bytes, size_t size);

/* Call this after moving the offset. */
void jit_file_note_offset(struct jit_file *file);

/* Reads no more of it, and warns that it @problem: "is too large". */
void jit_file_abandon(struct jit_file *file, const char *problem);

/* After the last look: warns of what was passed over or left. */
void jit_file_finish(const struct jit_file *file);

bool jit_file_exists(const struct jit_file *file);
void jit_file_remove(const struct jit_file *file);

#endif
