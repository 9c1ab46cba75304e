// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rows for code that has no names, and whose bytes the result lacks. Nothing shows where its
 * functions start, so addresses that lie close together are taken for one.
 */
#include "naming/code.h"

#define MAX_DISTANCE 256
#define MAX_SPAN 4096

static void find_clusters(struct profile_code *code, struct profile_module *module)
{
	AUTO_FREE uint64_t *offsets = profile_module_offsets(module);
	uint64_t first = 0;

	qsort(offsets, module->frames.count, sizeof(*offsets), order_u64);
	for (size_t i = 0; i < module->frames.count; i++) {
		struct profile_frame *frame = map_get(&module->frames, offsets[i]);

		if (!i || offsets[i] - offsets[i - 1] > MAX_DISTANCE ||
		    offsets[i] - first >= MAX_SPAN)
			first = offsets[i];
		frame->function = frame->function ?: profile_code_unnamed(code, module, first);
	}
}

const struct profile_function *profile_code_cluster(struct profile_code *code,
						    struct profile_module *module, uint64_t offset)
{
	const struct profile_frame *frame = map_get(&module->frames, offset);

	if (!frame)
		return profile_code_unnamed(code, module, offset);
	if (!frame->function)
		find_clusters(code, module);
	return frame->function;
}
