// SPDX-License-Identifier: GPL-2.0-only
#include "flight/spike.h"

#include "base/clock.h"

/* Under a quota work comes in bursts, so one reading can be this low though the mean is not. */
#define DIP 0.8
#define CALM_TIME (2 * SECOND)

bool spike_update(struct spike *spike, const struct spike_rule *rule, uint64_t time, uint64_t usage,
		  double cpus)
{
	uint64_t from = spike->time, used = usage > spike->usage ? usage - spike->usage : 0;
	double threshold = rule->share * cpus * (double)(time - from);

	spike->time = time;
	spike->usage = usage;
	if (!from || time <= from)
		return false;
	spike->excess += (double)used - threshold;
	if (spike->excess <= 0 || (double)used < DIP * threshold) {
		spike->since = 0;
		spike->excess = 0;
	} else if (!spike->since) {
		spike->since = from;
	}
	if ((double)used > threshold)
		spike->last_high = time;
	else if (time - spike->last_high >= CALM_TIME)
		*spike = (struct spike){ time, usage };
	if (spike->reported || !spike->since || time - spike->since < rule->duration)
		return false;
	spike->reported = true;
	return true;
}
