/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The scan of blocked threads. A thread that blocked before recording began, as in a deadlock,
 * causes no context switch, so its wait would be missing from the result. A worker process
 * therefore looks in /proc at each target thread that has not switched. What it finds is recorded
 * only if the next drain of the rings still shows no switch, which proves that it has been the same
 * wait all along.
 */
#ifndef WAIT_SCAN_H
#define WAIT_SCAN_H

#include "record/feature.h"

/* It takes part if context switches are recorded, for some targets and not the whole system. */
extern const struct feature blocked_scan_feature;

#endif
