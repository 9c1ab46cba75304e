// SPDX-License-Identifier: GPL-2.0-only
/* What the summary says of CPU quotas. */
#include "output/text.h"
#include "report/summary.h"

#define MAX_QUOTAS_SHOWN 10

static double cpus_of(const struct profile_quota *quota)
{
	return (double)quota->quota / (double)quota->period;
}

static void write_quota(const struct profile_quota *quota, const char *label, FILE *out)
{
	const char *name = *quota->container_name ? quota->container_name : quota->path;
	struct number cpus = number_fixed(cpus_of(quota), 2);

	if (quota->throttled_periods)
		text_write_field(out, label,
				 "%s has %s CPUs, and was throttled in %s of %s periods, for %s s",
				 name, cpus.text, number_grouped(quota->throttled_periods).text,
				 number_grouped(quota->periods).text,
				 number_fixed(number_seconds(quota->throttled_time), 3).text);
	else
		text_write_field(out, label, "%s has %s CPUs, and was not throttled", name,
				 cpus.text);
}

void summary_write_quotas(const struct profile_query *query, FILE *out)
{
	AUTO_FREE struct profile_quotas totals = profile_quotas_total(
		&query->profile->quotas, &query->profile->extent, query->range);

	for (size_t i = 0; i < MIN(totals.count, MAX_QUOTAS_SHOWN); i++)
		write_quota(&totals.items[i], i ? "" : "Quota", out);
	if (totals.count > MAX_QUOTAS_SHOWN)
		text_write_field(out, "", "(and %zu more, which -format json lists)",
				 totals.count - MAX_QUOTAS_SHOWN);
}

static void quota_to_json(const struct profile_quota *quota, struct json *json)
{
	json_begin_object(json, NULL);
	json_text(json, "cgroup", quota->path);
	json_text(json, "container", *quota->container_name ? quota->container_name : NULL);
	json_figure(json, "cpus", cpus_of(quota));
	json_count(json, "periods", quota->periods);
	json_count(json, "throttled_periods", quota->throttled_periods);
	json_figure(json, "throttled_time", number_seconds(quota->throttled_time));
	json_end(json);
}

void summary_quotas_to_json(const struct profile_query *query, struct json *json)
{
	AUTO_FREE struct profile_quotas totals = profile_quotas_total(
		&query->profile->quotas, &query->profile->extent, query->range);

	json_begin_array(json, "quotas");
	vector_for_each(quota, &totals)
		quota_to_json(quota, json);
	json_end(json);
}
