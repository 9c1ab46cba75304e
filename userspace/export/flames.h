/* SPDX-License-Identifier: GPL-2.0-only */
/* The boxes of a flame graph: a tree by name, so that two results can share it. */
#ifndef EXPORT_FLAMES_H
#define EXPORT_FLAMES_H

#include "export/export.h"
#include "export/measure.h"

/* Boxes refer to each other by number. The bottom is 0, and a parent's is below its children's. */
struct flame {
	const char *name;
	enum result_module_kind kind; /* unknown for a container, a process or a label */
	uint32_t parent;
	uint32_t level;
	uint64_t start; /* the weight to its left; siblings go by name */
	/* Of the lead event alone. Whenever time is compared, that event is the clock too. */
	struct profile_cost count;
	struct profile_cost before; /* in the baseline */
};

/* A zeroed one is empty. */
struct flames {
	VECTOR(struct flame) boxes;
	struct export_measure measure;
	struct names names;
	struct pool frames;
	struct call_tree calls; /* which have the numbers of their boxes */
	bool by_container; /* there is a level for those, below that of the processes */
};

/* Replays @query, and the request's baseline if there is one. */
MUST_CHECK struct error *flames_build(struct flames *flames, struct profile_query *query,
				      const struct export_request *request);
void flames_deinit(struct flames *flames);

#endif
