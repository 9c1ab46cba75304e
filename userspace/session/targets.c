// SPDX-License-Identifier: GPL-2.0-only
/* Finding the containers and processes that a plan names, and describing them to the user. */
#include "base/text.h"
#include "procfs/namespace.h"
#include "session/parts.h"
#include "target/process_names.h"

#define MAX_DESCRIBED_TARGETS 4
#define MAX_DESCRIPTION_LENGTH 200

char *collection_describe_targets(const struct collection *collection)
{
	const struct strings *all = &collection->targets.descriptions;
	const struct cpu_mask *mask = &collection->plan->cpus;
	AUTO_FREE char *cpus = mask->limited ? cpu_mask_describe(mask) : NULL;
	struct buffer text = {};

	if (!request_has_targets(&collection->request))
		text_append(&text, "the whole %s%s",
			    namespace_is_nested(NAMESPACE_PID) ? "pid namespace" : "system",
			    all->count ? ", during " : "");
	for (size_t i = 0; i < MIN(all->count, MAX_DESCRIBED_TARGETS); i++)
		text_append(&text, "%s%.*s%s", i ? ", " : "", MAX_DESCRIPTION_LENGTH, all->items[i],
			    strlen(all->items[i]) > MAX_DESCRIPTION_LENGTH ? "..." : "");
	if (all->count > MAX_DESCRIBED_TARGETS)
		text_append(&text, " and %zu more", all->count - MAX_DESCRIBED_TARGETS);
	if (cpus)
		text_append(&text, ", on %s", cpus);
	return buffer_text(&text);
}

/* Some may end before they are attached, which matters only if all do. */
static struct error *attach_by_name(struct targets *targets, const char *name)
{
	AUTO_FREE struct proc_ids pids = {};
	struct error *error = process_names_find(name, &pids);
	bool any = false;

	vector_for_each(pid, &pids) {
		struct error *failure = targets_attach(targets, (pid_t)*pid);

		any |= !failure;
		error = error_first(error, failure);
	}
	if (!any)
		return error;
	error_destroy(error);
	return NULL;
}

static char *describe_command(const struct collection_plan *plan)
{
	struct buffer text = {};

	if (!plan->keeps_arguments)
		return xstrdup(basename(plan->command[0]));
	for (char *const *word = plan->command; *word; word++)
		text_append(&text, "%s%s", *word, word[1] ? " " : "");
	return buffer_text(&text);
}

static struct error *prepare_command(struct collection *collection)
{
	const struct collection_plan *plan = collection->plan;
	struct targets *targets = &collection->targets;
	AUTO_FREE char *description = describe_command(plan);
	struct error *error;

	if (plan->stacks)
		preview_map(&targets->preview, plan->command[0], plan->working_directory);
	error = targets_prepare(targets, plan->command, plan->working_directory,
				&collection->signals.former_mask, description);
	preview_unmap(&targets->preview);
	return error;
}

static struct error *select_container(struct collection *collection,
				      const struct container_choice *choice)
{
	static const char *const nouns[] = {
		[SELECT_CONTAINER] = "container", [SELECT_POD] = "pod", [SELECT_CGROUP] = "cgroup"
	};

	vector_push(&collection->targets.descriptions,
		    xasprintf("%s %s", nouns[choice->selector], choice->text));
	return containers_select(collection->context.containers, choice->selector, choice->text);
}

struct error *collection_find_targets(struct collection *collection)
{
	const struct collection_plan *plan = collection->plan;
	struct error *error = NULL;

	/* First, while runsa has no workers that could go by the same name. */
	vector_for_each(name, &plan->process_names)
		error = error ?: attach_by_name(&collection->targets, *name);
	vector_for_each(choice, &plan->containers)
		error = error ?: select_container(collection, choice);
	vector_for_each(pid, &plan->pids)
		error = error ?: targets_attach(&collection->targets, *pid);
	return error || !plan->command ? error : prepare_command(collection);
}

static void add_descendant(void *state, uint32_t pid)
{
	struct feature_context *context = state;

	context->sampler->operations->add_process(context->sampler, (pid_t)pid);
	features_call(context, add_process, pid);
}

void collection_find_descendants(struct feature_context *context)
{
	family_find_descendants(&context->family, add_descendant, context);
}
