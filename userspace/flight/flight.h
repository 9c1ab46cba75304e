/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The flight recorder, which is -ring-buffer. It keeps only the latest window of a collection, by
 * deleting old segments. On -command dump, or when -trigger sees a spike of CPU use, it saves that
 * window as a result of its own, and the collection goes on.
 */
#ifndef FLIGHT_FLIGHT_H
#define FLIGHT_FLIGHT_H

#include "record/feature.h"

extern const struct feature flight_feature;

#endif
