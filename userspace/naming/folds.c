// SPDX-License-Identifier: GPL-2.0-only
/* Telling folded functions apart by their callers. */
#include "naming/code.h"
#include "symbol/demangle.h"

struct profile_fold *profile_fold_create(struct profile_module *module, const char *label,
					 size_t count)
{
	struct profile_function *function = (void *)profile_code_named(module, label);

	if (function->fold)
		return NULL;
	function->fold = xcalloc(1, sizeof(*function->fold) + count * sizeof(void *));
	function->fold->count = count;
	return function->fold;
}

void profile_folds_deinit(struct profile_module *module)
{
	map_for_each(slot, &module->named) {
		struct profile_fold *fold = ((struct profile_function *)slot->value)->fold;

		if (!fold)
			continue;
		dict_deinit(&fold->callees);
		free(fold);
	}
	map_deinit(&module->folded_sources);
	if (module->calls)
		symbol_calls_deinit(module->calls);
	free(module->calls);
}

const struct profile_function *profile_fold_find(const struct profile_fold *fold, const char *name)
{
	const struct profile_function *found = NULL;
	size_t count = 0;

	for (size_t i = 0; i < fold->count; i++) {
		if (!strcmp(fold->functions[i]->name, name))
			return fold->functions[i];
		if (symbol_function_has_name(fold->functions[i]->name, name)) {
			found = fold->functions[i];
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

/* Callers are often folded because their callees were, and then each has a callee of its own. */
static const struct profile_function *find_callee(struct profile_code *code,
						  const struct profile_fold *fold, uint64_t offset,
						  const struct profile_function *caller)
{
	const struct symbol_calls *calls = profile_code_calls(code, caller->module);
	const struct profile_fold *callers =
		profile_code_file_frame(code, caller->module, offset).function->fold;

	for (size_t i = symbol_calls_from(calls, offset);
	     i < calls->list.count && calls->list.items[i].offset == offset; i++)
		if (!callers || profile_fold_find(callers, calls->list.items[i].caller) == caller)
			return profile_fold_find(fold, calls->list.items[i].callee);
	return NULL;
}

const struct profile_function *profile_code_callee(struct profile_code *code,
						   const struct profile_function *folded,
						   const struct result_frame *call,
						   const struct profile_function *caller)
{
	const uint64_t key[] = { (uintptr_t)caller, call->offset };
	struct profile_fold *fold = folded->fold;

	if (caller->fold || caller->module->kind != RESULT_MODULE_FILE)
		return folded;
	return *dict_get(&fold->callees, key, sizeof(key), find_callee(code, fold, call->offset, caller)) ?:
		       folded;
}

struct profile_frame profile_code_unfolded(const struct profile_function *function, uint64_t offset)
{
	const struct profile_source *source = map_get(&function->module->folded_sources, offset);
	const struct profile_source *outermost = source;

	while (outermost && outermost->caller)
		outermost = outermost->caller;
	return (struct profile_frame){ function, outermost && outermost->function == function ?
							 source :
							 NULL };
}

bool profile_function_has_name(const struct profile_function *function, const char *name)
{
	for (size_t i = 0; function->fold && i < function->fold->count; i++)
		if (!strcmp(function->fold->functions[i]->name, name))
			return true;
	return !strcmp(function->name, name);
}
