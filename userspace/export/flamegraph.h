/* SPDX-License-Identifier: GPL-2.0-only */
/* A flame graph as one SVG file, which zooms and searches where scripts may run. */
#ifndef EXPORT_FLAMEGRAPH_H
#define EXPORT_FLAMEGRAPH_H

#include "export/export.h"

/* With a baseline, colours show how each box has changed. */
MUST_CHECK exporter export_flamegraph;

#endif
