/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The feature that finds the targets which have loaded librunsa-itt.so, keeps them awake and
 * reads their shared buffers. The work that they can cause between two drains is bounded.
 */
#ifndef RUNTIME_ITT_ITT_H
#define RUNTIME_ITT_ITT_H

#include "record/feature.h"

/* It takes part in every collection. */
extern const struct feature itt_feature;

#endif
