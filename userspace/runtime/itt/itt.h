/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The feature that records the ITT annotations of instrumented programs. It finds the targets that
 * have loaded librunsa-itt.so, renews their leases so that they go on recording, and reads their
 * shared buffers (itt/ring.h). The programs are untrusted, so the work that they can cause between
 * two drains is bounded.
 */
#ifndef RUNTIME_ITT_ITT_H
#define RUNTIME_ITT_ITT_H

#include "record/feature.h"

/* It takes part in every collection. */
extern const struct feature itt_feature;

#endif
