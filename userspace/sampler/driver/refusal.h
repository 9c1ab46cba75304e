/* SPDX-License-Identifier: GPL-2.0-only */
/* The driver's refusals, in the user's words. */
#ifndef SAMPLER_DRIVER_REFUSAL_H
#define SAMPLER_DRIVER_REFUSAL_H

#include "events/event.h"

/* @config has been refused, with the errno @code. */
ERROR_MAKER struct error *refusal_explain(const struct sampdrv_config *config, int code,
					  const struct events *events);

/* Why the pmu sampler is not to be tried, so that the watchdog is not paused for nothing. */
MUST_CHECK struct error *refusal_foresee_pmu(const struct events *events);

#endif
