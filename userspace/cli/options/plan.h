/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the options of a collection into the plan that session/collection.h carries out. */
#ifndef CLI_OPTIONS_PLAN_H
#define CLI_OPTIONS_PLAN_H

#include "cli/options/options.h"
#include "session/collection.h"

#define PLAN_DEFAULT_RESULT "r@@@{at}"

/* The plan points into @options. It is to be deinitialised after an error too. */
MUST_CHECK struct error *plan_init(struct collection_plan *plan, const struct options *options);
void plan_deinit(struct collection_plan *plan);

/* Finds what "{at}" in a result's name stands for. Unlike a plan, it is the same on any machine. */
MUST_CHECK struct error *plan_analysis_code(const struct options *options, const char **code);

#endif
