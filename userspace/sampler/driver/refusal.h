/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the code with which the driver refuses a configuration into an error with a cause and a
 * remedy.
 */
#ifndef SAMPLER_DRIVER_REFUSAL_H
#define SAMPLER_DRIVER_REFUSAL_H

#include "events/event.h"

/* @config has been refused, with the errno @code. */
ERROR_MAKER struct error *refusal_explain(const struct sampdrv_config *config, int code,
					  const struct events *events);

/* Why the pmu sampler is not to be tried, so that the watchdog is not paused for nothing. */
MUST_CHECK struct error *refusal_check_pmu(const struct events *events);

#endif
