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
			continue;
		total.taken += counts.taken;
		total.stored += counts.stored;
		total.lost += counts.lost;
		total.filtered += counts.filtered;
		total.throttled += counts.throttled;
		total.sideband_lost += counts.sideband_lost;
		for (uint32_t i = 0; i < events->count; i++) {
			struct result_share share = { cpu, i, counts.events[i].enabled_time,
						      counts.events[i].counting_time };

			if (share.enabled_time)
				vector_push(&stats->shares, share);
		}
	}
	stats->counts = total;
}

static int compare_shares(const void *first, const void *second)
{
	const struct result_share *a = first, *b = second;

	return a->cpu != b->cpu ? (int)a->cpu - (int)b->cpu : (int)a->event - (int)b->event;
}

static struct result_share share_since(struct result_share share, const struct stats *since)
{
	const struct result_share *before = since->shares.count ?
						    bsearch(&share, since->shares.items,
							    since->shares.count, sizeof(share),
							    compare_shares) :
						    NULL;

	if (before) {
		share.enabled_time -= MIN(before->enabled_time, share.enabled_time);
		share.counting_time -= MIN(before->counting_time, share.counting_time);
	}
	return share;
}

void stats_write(const struct stats *stats, const struct stats *since, struct result_writer *writer)
{
	vector_for_each(total, &stats->shares) {
		struct result_share share = share_since(*total, since);

		if (total->counting_time < total->enabled_time)
			result_add_share(writer, &share);
	}
	result_add_counts(writer, &stats->counts);
}
