/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The open perf events, in sets called attachments. An attachment has every sampling event and a
 * sideband event on every CPU, for one subject: the whole system, a cgroup, or a thread together
 * with all that it starts.
 *
 * A thread that is born while its parent is being attached may inherit all, part or none of the
 * parent's set, so it gets an attachment of its own as well. To avoid counting it twice, only the
 * records of its highest-numbered attachment are used.
 *
 * When cgroups are sampled, be it as targets or as the common cgroup of common_cgroup.h, one global
 * sideband event on each CPU reports on all tasks, and the attachments' own sideband events only
 * measure time. With a common cgroup, threads are attached only for their context switches.
 */
#ifndef SAMPLER_PERF_COUNTERS_H
#define SAMPLER_PERF_COUNTERS_H

#include "base/map.h"
#include "sampler/perf/rings.h"

#define PERF_SWITCHES SAMPDRV_MAX_EVENTS
#define PERF_SIDEBAND (PERF_SWITCHES + 1)

struct perf_counter {
	struct perf_counter *next; /* on its CPU */
	int fd; /* negative once closed; its last reading stays */
	uint32_t event; /* an index, PERF_SWITCHES or PERF_SIDEBAND */
	uint32_t attachment; /* or PERF_GLOBAL_SIDEBAND or PERF_COMMON_CGROUP */
	bool is_inherited; /* it is a thread's, and passes to all that this starts */
	struct perf_reading reading;
	uint64_t paused_time; /* the part of the reading's time before the start or in a pause */
};

struct perf_cpu {
	struct perf_counter *counters; /* a list */
	struct perf_counter
		*probe; /* a sideband event that stops if the CPU goes offline, or NULL */
	int core_type;
};

struct perf_counters {
	const struct perf_plan *plan;
	const struct perf_rings *rings;
	struct perf_cpu *cpus;
	struct map by_id;
	uint32_t attachment; /* the latest */
	bool running;
};

/* Zeroed @counters need perf_counters_deinit() whatever the outcome. */
MUST_CHECK struct error *perf_counters_init(struct perf_counters *counters,
					    const struct perf_plan *plan,
					    const struct perf_rings *rings,
					    const struct sampler_request *request);
void perf_counters_deinit(struct perf_counters *counters);

/*
 * At any time: opens the events of @attachment, in place of any that it has, for the cgroup whose
 * directory is open as @cgroup. A negative @cgroup is the whole system.
 */
MUST_CHECK struct error *perf_counters_attach_cgroup(struct perf_counters *counters, int cgroup,
						     uint32_t attachment);

/* At any time: attaches the threads of one more process, if they need that. */
MUST_CHECK struct error *perf_counters_attach_process(struct perf_counters *counters, pid_t pid);

/* Closes an attachment's events. Their readings stay. */
void perf_counters_detach(struct perf_counters *counters, uint32_t attachment);

MUST_CHECK struct error *perf_counters_start(struct perf_counters *counters);

/* Ends sampling, until another start, and takes the last readings. */
void perf_counters_disable(struct perf_counters *counters);

/* Gives the counters back, which is slower. The readings stay. */
void perf_counters_close(struct perf_counters *counters);

/* Takes new readings on @cpu, unless sampling is disabled. */
void perf_counters_read(struct perf_counters *counters, uint32_t cpu);

/*
 * Takes up each CPU that has come online, or all if the machine @has_slept, and tells whether there
 * was one. Cgroups then need attaching again. Threads need none of this.
 */
bool perf_counters_revive(struct perf_counters *counters, bool has_slept);

/*
 * The sums of the last readings on @cpu, by event. Sideband events never wait for a counter, so
 * the time of @totals[PERF_SIDEBAND] is how long the others could have counted since the start.
 */
void perf_counters_total(const struct perf_counters *counters, uint32_t cpu,
			 struct perf_reading totals[PERF_SIDEBAND + 1]);

/* The rest is for counters.c and attach.c. */

/* Opens @attachment's events for all tasks on a CPU that may have come back. Errors are ignored. */
void perf_counters_attach_cpu(struct perf_counters *counters, uint32_t cpu, uint32_t attachment);

/* Starts the events that were just attached, if the others run. Passes @error on. */
MUST_CHECK struct error *perf_counters_catch_up(struct perf_counters *counters,
						struct error *error);

#endif
