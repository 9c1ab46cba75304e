/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A check that the hardware counters really interrupt. Some hypervisors offer counters that never
 * do, and perf opens events on them regardless.
 */
#ifndef SAMPLER_PERF_TRIAL_H
#define SAMPLER_PERF_TRIAL_H

#include "sampler/perf/attributes.h"

/* Samples this thread's cycles until the first sample arrives, and fails if none does. */
MUST_CHECK struct error *perf_trial(const struct perf_plan *plan);

#endif
