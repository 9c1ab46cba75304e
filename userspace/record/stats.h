/* SPDX-License-Identifier: GPL-2.0-only */
/* What a result says of its collection as a whole: what was run, and the books. */
#ifndef RECORD_STATS_H
#define RECORD_STATS_H

#include <sys/utsname.h>

#include "result/writer.h"
#include "sampler/sampler.h"

/* Sets the fields that tell of the machine and the events. They point into @host and @events. */
void ledger_describe_run(struct result_run *run, struct utsname *host,
			 const struct sampler *sampler, const struct events *events);

/* The totals at one moment. Zeroed, they are those of the start. */
struct ledger {
	struct result_books books;
	VECTOR(struct result_share) shares; /* by CPU, and then by event */
};

void ledger_deinit(struct ledger *ledger);
struct ledger ledger_copy(const struct ledger *ledger);

void ledger_update(struct ledger *ledger, struct sampler *sampler, const struct events *events);

/* Adds the books and the shares. The shares are of the time after @since. */
void ledger_write(const struct ledger *ledger, const struct ledger *since,
		  struct result_writer *writer);

#endif
