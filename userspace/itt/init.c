// SPDX-License-Identifier: MIT
/*
 * The library's entry point. Intel's static part of ITT, which is linked into the program, calls it
 * to have its function pointers filled in. A process may have several static parts, and each calls
 * once, holding its own lock.
 */
#include <string.h>

#include "itt/calls.h"
#include "itt/names.h"

#define PREFIX "__itt_"

/* The list came with the static part's own way of making counters. */
static bool has_counter_list(const struct itt_global *global)
{
	for (const struct itt_function *function = global->functions; function->name; function++)
		if (!strcmp(function->name, PREFIX "counter_create_typed"))
			return function->fallback;
	return false;
}

static void adopt_handles(const struct itt_global *global)
{
	struct itt_counter *counter = has_counter_list(global) ? global->counters : NULL;

	for (struct itt_domain *domain = global->domains; domain; domain = domain->next)
		domain->id = itt_name(domain->name, SIZE_MAX);
	for (struct itt_string *string = global->strings; string; string = string->next)
		string->id = itt_name(string->name, SIZE_MAX);
	for (; counter; counter = counter->next)
		counter->id = itt_counter_state_create(itt_name(counter->name, SIZE_MAX),
						       itt_name(counter->domain, SIZE_MAX),
						       counter->type)
				      ->handle.id;
}

void __itt_api_init(struct itt_global *global, uint32_t groups)
{
	if (!global || !global->functions)
		return;
	adopt_handles(global);
	for (const struct itt_function *function = global->functions; function->name; function++) {
		bool wanted = function->groups & groups &&
			      !strncmp(function->name, PREFIX, strlen(PREFIX));
		void *ours = wanted ? itt_find_call(function->name + strlen(PREFIX)) : NULL;

		publish(*function->pointer, ours ?: function->fallback);
	}
}
