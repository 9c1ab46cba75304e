// SPDX-License-Identifier: GPL-2.0-only
/*
 * The feature that keeps up with containers. It writes their names to the result as they become
 * known, and has the sampler follow a selected container into the cgroup of each restart.
 */
#include "session/parts.h"

struct error *collection_follow_containers(const struct feature_context *context)
{
	struct error *error = NULL;

	for (const char *path; !error && (path = containers_next_target(context->containers));) {
		if (context->request->by_cgroup)
			error = context->sampler->operations->add_cgroup(context->sampler, path);
	}
	return error;
}

static void write_names(void *state)
{
	const struct feature_context *context = state;

	for (const struct result_cgroup *cgroup; (cgroup = containers_poll(context->containers));)
		result_add_cgroup(context->writer, cgroup);
}

static void *create(struct feature_context *context)
{
	return context;
}

static void watch(void *state, struct loop *loop)
{
	const struct feature_context *context = state;

	loop_watch(loop, containers_fd(context->containers));
}

static void tick(void *state)
{
	write_names(state);
	collection_note_error(state, collection_follow_containers(state));
}

static void finish(void *state, struct loop *loop)
{
	const struct feature_context *context = state;

	(void)loop;
	containers_finish(context->containers);
	write_names(state);
	if (containers_note(context->containers))
		result_add_note(context->writer, containers_note(context->containers));
}

const struct feature containers_feature = {
	.create = create,
	.watch = watch,
	.tick = tick,
	.stop = write_names,
	.finish = finish,
};
