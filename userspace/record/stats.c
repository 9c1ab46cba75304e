// SPDX-License-Identifier: GPL-2.0-only
#include "record/stats.h"

#include <sys/sysinfo.h>

#include "base/clock.h"

static struct result_event describe_event(const struct sampler *sampler, const struct event *event)
{
	uint32_t modes = sampler_modes(sampler, event);

	return (struct result_event){
		.name = event->name,
		.role = event->role,
		.period = event->config.period,
		.flags = (modes & SAMPDRV_EVENT_USER ? RESULT_EVENT_USER : 0) |
			 (modes & SAMPDRV_EVENT_KERNEL ? RESULT_EVENT_KERNEL : 0) |
			 (event->config.precise ? RESULT_EVENT_PRECISE : 0),
	};
}

void stats_describe_run(struct result_run *run, struct utsname *host, const struct sampler *sampler,
			const struct events *events)
{
	const struct processor *processor = processor_get();

	uname(host);
	run->tool_version = RUNSA_VERSION;
	run->host = host->nodename;
	run->kernel = host->release;
	run->processor = processor->name;
	run->hypervisor = processor->hypervisor;
	run->emulated = processor->emulated;
	run->cpu_count = get_nprocs();
	run->nominal_frequency = processor->nominal_frequency;
	run->start_date = clock_read(CLOCK_REALTIME);
	run->event_count = events->count;
	for (size_t i = 0; i < events->count; i++)
		run->events[i] = describe_event(sampler, &events->items[i]);
}

void stats_deinit(struct stats *stats)
{
	vector_deinit(&stats->shares);
}

struct stats stats_copy(const struct stats *stats)
{
	struct stats copy = { stats->counts };

	vector_for_each(share, &stats->shares)
		vector_push(&copy.shares, *share);
	return copy;
}

void stats_update(struct stats *stats, struct sampler *sampler, const struct events *events)
{
	struct result_counts total = { .time = sampler->time };
	struct sampdrv_books counts;

	stats->shares.count = 0;
	for (uint32_t cpu = 0; cpu < sampler->cpu_limit; cpu++) {
		if (!sampler->operations->read_stats(sampler, cpu, &counts))
			counts = (struct sampdrv_books){};
		total.taken += counts.taken;
		total.stored += counts.stored;
		total.lost += counts.lost;
		total.filtered += counts.filtered;
		total.throttled += counts.throttled;
		total.sideband_lost += counts.sideband_lost;
		for (uint32_t i = 0; i < events->count; i++)
			vector_push(&stats->shares,
				    (struct result_share){ cpu, i, counts.events[i].enabled_time,
							   counts.events[i].counting_time });
	}
	stats->counts = total;
}

void stats_write(const struct stats *stats, const struct stats *since, struct result_writer *writer)
{
	for (size_t i = 0; i < stats->shares.count; i++) {
		struct result_share share = stats->shares.items[i], before = {};

		if (share.counting_time >= share.enabled_time)
			continue;
		if (i < since->shares.count)
			before = since->shares.items[i];
		share.enabled_time -= MIN(before.enabled_time, share.enabled_time);
		share.counting_time -= MIN(before.counting_time, share.counting_time);
		result_add_share(writer, &share);
	}
	result_add_counts(writer, &stats->counts);
}
