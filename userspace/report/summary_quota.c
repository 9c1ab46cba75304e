// SPDX-License-Identifier: GPL-2.0-only
/* What the summary says of CPU quotas. */
#include "output/text.h"
#include "report/summary.h"

#define MAX_QUOTAS_SHOWN 10

static double cpus_of(const struct result_quota *quota)
{
	return (double)quota->quota / (double)quota->period;
}

static void write_quota(const struct result_quota *quota, const char *label, FILE *out)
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

void summary_write_quotas(const struct profile *profile, FILE *out)
{
	CLEANUP(profile_quotas_deinit)
	struct profile_quotas totals = profile_quotas_total(&profile->quotas, &profile->span,
							    profile->range);

	for (size_t i = 0; i < MIN(totals.count, MAX_QUOTAS_SHOWN); i++)
		write_quota(&totals.items[i], i ? "" : "Quota", out);
	if (totals.count > MAX_QUOTAS_SHOWN)
		text_write_field(out, "", "(and %zu more, which -format json lists)",
				 totals.count - MAX_QUOTAS_SHOWN);
}

static json_t *quota_to_json(const struct result_quota *quota)
{
	json_t *object = json_object();

	json_put(object, "cgroup", json_text(quota->path));
	json_put(object, "container",
		 json_text(*quota->container_name ? quota->container_name : NULL));
	json_put(object, "cpus", json_figure(cpus_of(quota)));
	json_put(object, "periods", json_count(quota->periods));
	json_put(object, "throttled_periods", json_count(quota->throttled_periods));
	json_put(object, "throttled_time", json_figure(number_seconds(quota->throttled_time)));
	return object;
}

json_t *summary_quotas_to_json(const struct profile *profile)
{
	CLEANUP(profile_quotas_deinit)
	struct profile_quotas totals = profile_quotas_total(&profile->quotas, &profile->span,
							    profile->range);
	json_t *array = json_array();

	vector_for_each(quota, &totals)
		json_array_append_new(array, quota_to_json(quota));
	return array;
}
