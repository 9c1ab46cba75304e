/* SPDX-License-Identifier: GPL-2.0-only */
/* The code that samples land in: files, the vDSO, generated code and the kernel. */
#ifndef PROCESS_MODULE_H
#define PROCESS_MODULE_H

#include "base/map.h"
#include "process/file_table.h"
#include "process/jit_runtime.h"
#include "result/format.h"
#include "uapi/sampdrv.h"

/* What tells one file from another, and from itself after a change. */
struct file_identity {
	uint64_t inode;
	uint64_t size; /* these three only if stamped */
	uint64_t modified;
	uint64_t changed;
	uint64_t address_space; /* only if not: nothing shows that two such mappings are alike */
	uint32_t device;
	uint32_t generation;
};

/* Attempts to open a file. Where one process gives no way to it, the next may. */
struct retry {
	bool under_way;
	uint8_t attempts;
	uint32_t last_pid;
};

struct module {
	uint32_t id; /* 0 until it is sampled */
	enum result_module_kind kind;
	char *path;
	struct file_identity identity;
	uint64_t mapping_time;
	uint32_t handle; /* by which the driver holds it, or 0 */
	size_t references;
	uint32_t segment; /* the last in which it was defined */

	/* Its content. */
	struct retry copying;
	char hash[RESULT_HASH_LENGTH + 1];
	char *problem;
	char debug_hash[RESULT_HASH_LENGTH + 1];
	char split_hash[RESULT_HASH_LENGTH + 1]; /* of the archive of its split DWARF */
	char *debug_note;

	/* Its unwind table. */
	struct retry compiling;
	bool is_large; /* so that it is compiled apart from the others */
	bool is_prefetched; /* it is a target's, and has been put in line for one */
	struct file_table *table; /* a reference, or NULL */
	uint64_t next_offer; /* to the driver, on the records' clock */
	uint8_t refusals;

	enum jit_runtime runtime; /* that its file is part of */
	bool is_precompiled; /* see jit_is_precompiled() */
	struct jit_space *jit; /* the names of generated code, or NULL */

	/* Of memory that may hold a copy of text. `compiling` is the comparing: see record/text_copies.h. */
	struct sampdrv_mapping *origin; /* the record that told of it, without its path */
	struct space *originals; /* the files' text that it was found to hold; NULL until then */
};

/* The modules of files, by identity. A zeroed set is empty. */
struct modules {
	struct map files;
};

/* These return a reference. */
NEVER_NULL struct module *module_create(enum result_module_kind kind, const char *path);
NEVER_NULL struct module *modules_find_file(struct modules *modules,
					    const struct sampdrv_mapping *mapping);

/* For a record made from stat(), which on an overlay shows another device than a sampler does. */
NEVER_NULL struct module *modules_find_stamp(struct modules *modules,
					     const struct sampdrv_mapping *mapping);

struct sampdrv_file_identity module_driver_identity(const struct module *module);

static inline struct module *module_get(struct module *module)
{
	module->references++;
	return module;
}

/* Starts an attempt through @pid, if another is worth making. */
bool retry_begin(struct retry *retry, uint32_t pid);
void retry_end(struct retry *retry, bool hopeless);

/* Accepts NULL. */
void module_put(struct module *module);

/* Forgets the files that nothing maps. Sampled ones that would be recognised again lose only their tables. */
void modules_sweep(struct modules *modules);
void modules_deinit(struct modules *modules);

#endif
