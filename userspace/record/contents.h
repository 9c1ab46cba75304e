/* SPDX-License-Identifier: GPL-2.0-only */
/* The modules that a result's frames are in: defining them in each segment, and storing their files. */
#ifndef RECORD_CONTENTS_H
#define RECORD_CONTENTS_H

#include "binary/copier.h"
#include "binary/kernel_code.h"
#include "process/tasks.h"
#include "record/feature.h"
#include "record/retained.h"
#include "result/writer.h"

/* Reading the kernel's symbols is slow, and files must be caught while their processes live. */
enum copier_lane {
	LANE_FILES,
	LANE_KERNEL,
	LANE_COUNT,
};

struct contents {
	const struct feature_context *context;
	struct result_writer *writer;
	struct sampler *sampler; /* NULL unless it is yielding samples */
	struct copier copiers[LANE_COUNT];
	struct module *kernel;
	struct module *unknown;
	uint32_t module_count;
	struct kernel_code kernel_code;
	struct kernel_map *kernel_map; /* made when first needed */
	struct retained_files *retained; /* NULL unless old segments are dropped */
	uint32_t first_segment;
};

/* The context's writer need not have begun. */
void contents_init(struct contents *contents, const struct feature_context *context);
void contents_deinit(struct contents *contents);

/* Has the file of a mapping in @sample's address space stored, unless it is. */
void contents_store(struct contents *contents, const struct mapping *mapping,
		    const struct sampdrv_sample *sample);

/* Returns the id of @module, which is defined in this segment. */
uint32_t contents_define(struct contents *contents, struct module *module);

/* Records what has changed about its content. */
void contents_update(struct contents *contents, struct module *module);

/* These give a frame as the result has it, with its module defined and on its way to being stored. */
struct result_frame contents_kernel_frame(struct contents *contents, uint64_t address);
struct result_frame contents_user_frame(struct contents *contents, struct space *space,
					uint64_t address, const struct sampdrv_sample *sample);
struct result_frame contents_typed_frame(struct contents *contents, struct space *space,
					 const struct sampdrv_frame *typed,
					 const struct sampdrv_sample *sample);

/* Before the writer begins: copies the kernel's symbols, otherwise done at their first sample. */
void contents_copy_kernel_now(struct contents *contents);

/* Removes what was stored for a writer that never began. */
void contents_discard(struct contents *contents);

/* Copies the kernel's symbols again if its code has changed. Only now and then @thoroughly. */
void contents_follow_kernel(struct contents *contents, bool thoroughly);

/* Records the copies that have ended. Returns whether any are left. */
bool contents_collect(struct contents *contents);

/* The segments before @first are gone. What only they used is removed, and copied again if needed. */
void contents_forget(struct contents *contents, uint32_t first);

/* The first errno in writing a file to the result, or 0. */
int contents_failure(const struct contents *contents);

#endif
