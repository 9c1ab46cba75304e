// SPDX-License-Identifier: GPL-2.0-only
#include "export/export.h"

#include "query/warning.h"

void export_list_remarks(const struct profile *profile, struct strings *remarks)
{
	CLEANUP(strings_deinit) struct strings warnings = {};
	AUTO_FREE char *sampler = profile_describe_sampler(profile);

	vector_push(remarks, xasprintf("sampler: %s", sampler));
	profile_list_warnings(profile, &warnings);
	vector_for_each(warning, &warnings)
		vector_push(remarks, xasprintf("warning: %s", *warning));
}
