// SPDX-License-Identifier: GPL-2.0-only
#include "export/export.h"

#include "query/warning.h"

void export_list_remarks(const struct profile_query *query, struct strings *remarks)
{
	CLEANUP(strings_deinit) struct strings warnings = {};
	AUTO_FREE char *sampler = profile_describe_sampler(query->profile);

	vector_push(remarks, xasprintf("sampler: %s", sampler));
	profile_list_warnings(query, &warnings);
	vector_for_each(warning, &warnings)
		vector_push(remarks, xasprintf("warning: %s", *warning));
}
