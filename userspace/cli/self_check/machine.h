/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Describes everything about this machine that matters for profiling. The text is meant for bug
 * reports, so it names no host and no user.
 */
#ifndef CLI_SELF_CHECK_MACHINE_H
#define CLI_SELF_CHECK_MACHINE_H

#include "base/vector.h"

/* Writes labelled lines, and appends to @fixes a remedy for each obstacle. Changes nothing. */
void machine_describe(FILE *out, struct strings *fixes);

#endif
