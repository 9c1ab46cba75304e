/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a result says of its collection as a whole: the machine and the events, how many samples
 * were taken and lost, and for what share of the time each event had a counter.
 */
#ifndef RECORD_STATS_H
#define RECORD_STATS_H

#include <sys/utsname.h>

#include "result/writer.h"
#include "sampler/sampler.h"

/* Sets the fields that tell of the machine and the events. They point into @host and @events. */
void stats_describe_run(struct result_run *run, struct utsname *host, const struct sampler *sampler,
			const struct events *events);

/* The totals at one moment. Zeroed, they are those of the start. */
struct stats {
	struct result_counts counts;
	VECTOR(struct result_share) shares; /* one for each CPU and event, or none at all */
};

void stats_deinit(struct stats *stats);
struct stats stats_copy(const struct stats *stats);

/* Sums up what @sampler has counted on each CPU. */
void stats_update(struct stats *stats, struct sampler *sampler, const struct events *events);

/* Adds the counts and the shares. The shares are of the time after @since. */
void stats_write(const struct stats *stats, const struct stats *since,
		 struct result_writer *writer);

#endif
