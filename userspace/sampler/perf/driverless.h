/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The sampler that needs no module. It opens events with perf_event_open(), and translates their
 * records into the driver's. attributes.h decides what to ask for, counters.h holds the events,
 * rings.h reads them, and records.c passes each record to the file that translates it.
 */
#ifndef SAMPLER_PERF_DRIVERLESS_H
#define SAMPLER_PERF_DRIVERLESS_H

#include "sampler/sampler.h"

/*
 * Raises this process's limit on open files, since it needs one for each thread, CPU and event.
 * The sampler's list() first yields whatever has arrived, samples included, and must not be called
 * from within a sink.
 */
MUST_CHECK struct error *driverless_open(const struct sampler_request *request,
					 struct sampler **sampler);

#endif
