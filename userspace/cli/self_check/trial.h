/* SPDX-License-Identifier: GPL-2.0-only */
/* Trying one sampler: a real collection of the known workload, read back and judged. */
#ifndef CLI_SELF_CHECK_TRIAL_H
#define CLI_SELF_CHECK_TRIAL_H

#include "cli/self_check/verdict.h"
#include "sampler/sampler.h"

/*
 * Fills in a zeroed @trial, and leaves no file or process behind. An error means that the
 * self-check cannot go on: it was interrupted, or has nowhere to write.
 */
MUST_CHECK struct error *trial_run(struct trial *trial, enum sampler_kind kind);

#endif
