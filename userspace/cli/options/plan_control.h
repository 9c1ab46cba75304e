/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a plan that says when and where to sample, and how much to keep. */
#ifndef CLI_OPTIONS_PLAN_CONTROL_H
#define CLI_OPTIONS_PLAN_CONTROL_H

#include "cli/options/options.h"
#include "session/collection.h"

#define PLAN_MOST_SAVED 10000

MUST_CHECK struct error *plan_read_max_saved(const struct options *options, uint32_t *max_saved);

/* @plan has its duration already. */
MUST_CHECK struct error *plan_read_control(struct collection_plan *plan,
					   const struct options *options);

#endif
