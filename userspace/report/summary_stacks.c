// SPDX-License-Identifier: GPL-2.0-only
/* What the summary says of call stacks: how many are whole, and why the others are not. */
#include "output/text.h"
#include "query/breakage.h"
#include "report/summary.h"

void summary_write_whole_stacks(const struct profile_query *query, FILE *out)
{
	struct profile_breakage breakage;

	profile_breakage_init(&breakage, query);
	if (!breakage.samples)
		return;
	text_write_field(out, "Stacks", "%s%% whole",
			 summary_share(breakage.whole, breakage.samples).text);
	if (breakage.samples < query->samples)
		text_write_field(out, "", "(%s samples, as of precise events, have no callers)",
				 number_grouped(query->samples - breakage.samples).text);
}

void summary_write_broken_stacks(const struct profile_query *query, FILE *out)
{
	struct profile_breakage breakage;

	profile_breakage_init(&breakage, query);
	if (breakage.count)
		fputc('\n', out);
	for (size_t i = 0; i < breakage.count; i++) {
		const struct profile_break *found = &breakage.breaks[i];
		double percent = profile_percent(found->samples, breakage.samples);

		text_write_field(out, i ? "" : "Not whole", "%s%% %s, %s%% of them in %s: %s; %s",
				 number_fixed(percent, 2).text, found->ending->root,
				 summary_share(found->module_samples, found->samples).text,
				 found->module->name, found->ending->cause, found->remedy);
	}
}

static void break_to_json(const struct profile_break *found, uint64_t samples, struct json *json)
{
	json_begin_object(json, found->ending->name);
	json_count(json, "samples", found->samples);
	json_figure(json, "percent", profile_percent(found->samples, samples));
	json_text(json, "root", found->ending->root);
	json_text(json, "module", found->module->name);
	json_count(json, "module_samples", found->module_samples);
	json_text(json, "cause", found->ending->cause);
	json_text(json, "remedy", found->remedy);
	json_end(json);
}

void summary_stacks_to_json(const struct profile_query *query, struct json *json)
{
	struct profile_breakage breakage;

	profile_breakage_init(&breakage, query);
	json_begin_object(json, "stacks");
	json_count(json, "samples", breakage.samples);
	json_count(json, "leaf_only", query->samples - breakage.samples);
	json_count(json, "whole", breakage.whole);
	json_figure(json, "whole_percent", profile_percent(breakage.whole, breakage.samples));
	json_begin_object(json, "endings");
	for (size_t i = 0; i < breakage.count; i++)
		break_to_json(&breakage.breaks[i], breakage.samples, json);
	json_end(json);
	json_end(json);
}
