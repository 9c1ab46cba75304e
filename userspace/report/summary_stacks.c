// SPDX-License-Identifier: GPL-2.0-only
/* What the summary says of call stacks: how many are whole, and why the others are not. */
#include "output/text.h"
#include "query/breakage.h"
#include "report/summary.h"

void summary_write_whole(const struct profile *profile, FILE *out)
{
	struct profile_breakage breakage;

	profile_breakage_init(&breakage, profile);
	if (!breakage.samples)
		return;
	text_write_field(out, "Stacks", "%s%% whole",
			 summary_share(breakage.whole, breakage.samples).text);
	if (breakage.samples < profile->samples)
		text_write_field(out, "", "(%s samples, as of precise events, have no callers)",
				 number_grouped(profile->samples - breakage.samples).text);
}

void summary_write_broken(const struct profile *profile, FILE *out)
{
	struct profile_breakage breakage;

	profile_breakage_init(&breakage, profile);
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

static json_t *break_to_json(const struct profile_break *found, uint64_t samples)
{
	json_t *object = json_object();

	json_put(object, "samples", json_count(found->samples));
	json_put(object, "percent", json_figure(profile_percent(found->samples, samples)));
	json_put(object, "root", json_text(found->ending->root));
	json_put(object, "module", json_text(found->module->name));
	json_put(object, "module_samples", json_count(found->module_samples));
	json_put(object, "cause", json_text(found->ending->cause));
	json_put(object, "remedy", json_text(found->remedy));
	return object;
}

json_t *summary_stacks_to_json(const struct profile *profile)
{
	json_t *object = json_object(), *endings = json_object();
	struct profile_breakage breakage;

	profile_breakage_init(&breakage, profile);
	json_put(object, "samples", json_count(breakage.samples));
	json_put(object, "leaf_only", json_count(profile->samples - breakage.samples));
	json_put(object, "whole", json_count(breakage.whole));
	json_put(object, "whole_percent",
		 json_figure(profile_percent(breakage.whole, breakage.samples)));
	for (size_t i = 0; i < breakage.count; i++)
		json_put(endings, breakage.breaks[i].ending->name,
			 break_to_json(&breakage.breaks[i], breakage.samples));
	json_put(object, "endings", endings);
	return object;
}
