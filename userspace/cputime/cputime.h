/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The feature that records what reports need to turn samples into CPU time: the time that the
 * kernel charges to processes (accounts.h), and how fast each CPU ran (speeds.h). It takes part if
 * one of the events measures time.
 */
#ifndef CPUTIME_CPUTIME_H
#define CPUTIME_CPUTIME_H

#include "record/feature.h"

extern const struct feature cputime_feature;

#endif
