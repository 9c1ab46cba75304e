// SPDX-License-Identifier: GPL-2.0-only
#include "events/catalog.h"

#include <perfmon/pfmlib.h>
#include <stdlib.h>
#include <string.h>

static bool describes(const pfm_pmu_info_t *table, const struct core_type *type)
{
	if (type->table)
		return !strcmp(table->name, type->table);
	/* The architectural table holds only what is built in. */
	return table->is_present && table->type == PFM_PMU_TYPE_CORE &&
	       table->pmu != PFM_PMU_INTEL_X86_ARCH;
}

/*
 * libpfm4's table of perf's own events would read every tracepoint, which mounts tracefs. Only
 * the environment can turn that off. It is restored afterwards, for the profiled command's sake.
 */
static bool start_library(void)
{
	static const char variable[] = "LIBPFM_DISABLED_PMUS";
	AUTO_FREE char *users = getenv(variable) ? xstrdup(getenv(variable)) : NULL;
	AUTO_FREE char *ours = users && *users ? xasprintf("%s,perf", users) : xstrdup("perf");
	int status;

	setenv(variable, ours, 1);
	status = pfm_initialize();
	if (users)
		setenv(variable, users, 1);
	else
		unsetenv(variable);
	return status == PFM_SUCCESS;
}

static bool find_table(const struct core_type *type, pfm_pmu_info_t *table)
{
	if (!start_library())
		return false;
	/* A newer library has tables beyond this header's PFM_PMU_MAX. */
	for (int number = PFM_PMU_NONE; number < 4 * PFM_PMU_MAX; number++) {
		*table = (pfm_pmu_info_t){ .size = sizeof(*table) };
		if (pfm_get_pmu_info(number, table) == PFM_SUCCESS && describes(table, type))
			return true;
	}
	return false;
}

static enum catalog_answer answer_for(int status)
{
	switch (status) {
	case PFM_SUCCESS:
		return CATALOG_FOUND;
	case PFM_ERR_UMASK:
		return CATALOG_NEEDS_MASK;
	case PFM_ERR_FEATCOMB:
	case PFM_ERR_ATTR_VAL:
	case PFM_ERR_ATTR_SET:
		return CATALOG_BAD_ATTRIBUTE;
	default:
		return CATALOG_UNKNOWN;
	}
}

static enum catalog_answer encode(const char *table, const char *name, struct catalog_code *found)
{
	AUTO_FREE char *full_name = xasprintf("%s::%s", table, name);
	uint64_t codes[4] = {};
	pfm_pmu_encode_arg_t request = {
		.size = sizeof(request),
		.codes = codes,
		.count = ARRAY_SIZE(codes),
	};
	int status = pfm_get_os_event_encoding(full_name, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE,
					       &request);

	*found = (struct catalog_code){ codes[0], codes[1] };
	return answer_for(status);
}

enum catalog_answer catalog_find(const struct core_type *type, const char *name,
				 struct catalog_code *found)
{
	pfm_pmu_info_t table;
	size_t length;

	if (!find_table(type, &table))
		return CATALOG_NO_TABLE;
	length = strlen(table.name);
	if (!strncasecmp(name, table.name, length) && !strncmp(name + length, "::", 2))
		name += length + 2;
	return encode(table.name, name, found);
}

unsigned int catalog_count(const struct processor *processor, const char *name)
{
	struct catalog_code code;
	unsigned int count = 0;

	for (unsigned int i = 0; i < processor->core_type_count; i++)
		count += catalog_find(&processor->core_types[i], name, &code) == CATALOG_FOUND;
	return count;
}

/* Returns whether the event has unit masks. */
static bool visit_unit_masks(const pfm_event_info_t *event, struct event_visitor *visitor)
{
	bool any = false;

	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };
		AUTO_FREE char *name = NULL;

		if (pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		name = xasprintf("%s.%s", event->name, mask.name);
		visitor->visit(visitor, name, mask.desc ?: "");
		any = true;
	}
	return any;
}

void catalog_visit(const struct core_type *type, struct event_visitor *visitor)
{
	pfm_pmu_info_t table;

	if (!find_table(type, &table))
		return;
	for (int index = table.first_event; index >= 0; index = pfm_get_event_next(index)) {
		pfm_event_info_t event = { .size = sizeof(event) };

		if (pfm_get_event_info(index, PFM_OS_NONE, &event) == PFM_SUCCESS &&
		    !visit_unit_masks(&event, visitor))
			visitor->visit(visitor, event.name, event.desc ?: "");
	}
}
