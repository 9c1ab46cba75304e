// SPDX-License-Identifier: GPL-2.0-only
#include "profile/thread.h"

#include "base/text.h"
#include "profile/profile.h"

/* Far above what the writer puts in a segment. */
#define MAX_THREADS (1 << 20)

static const char *intern_name(struct profile *profile, const char *name)
{
	return names_intern(&profile->names, *name ? name : "[unknown]");
}

/* Each CPU has an idle task, "swapper/N". Together they are one process. */
static struct profile_thread thread_of(struct profile *profile,
				       const struct result_thread *recorded)
{
	bool idle = !recorded->pid && (!*recorded->process_name ||
				       text_starts_with(recorded->process_name, "swapper"));

	return (struct profile_thread){
		.pid = recorded->pid,
		.tid = recorded->tid,
		.inner_pid = recorded->inner_pid,
		.inner_tid = recorded->inner_tid,
		.container = profile_containers_find(&profile->containers, recorded->cgroup),
		.process_name = intern_name(profile, idle ? "swapper" : recorded->process_name),
		.thread_name = intern_name(profile, idle && !*recorded->thread_name ?
							    "swapper" :
							    recorded->thread_name),
		.idle = idle,
	};
}

static void define_thread(void *context, uint32_t number, const struct result_thread *recorded)
{
	struct profile_pass *pass = context;
	struct profile_thread thread;

	if (pass->threads.count >= MAX_THREADS)
		return;
	thread = thread_of(pass->profile, recorded);
	free(map_put(&pass->threads, number, xmemdup(&thread, sizeof(thread))));
}

static void end_segment(void *context)
{
	struct profile_pass *pass = context;

	map_free_values(&pass->threads);
	if (pass->end_segment)
		pass->end_segment(pass);
}

struct error *profile_pass_run(struct profile_pass *pass, struct result_visitor visitor)
{
	struct error *error;

	pass->end_segment = visitor.segment;
	visitor.segment = end_segment;
	visitor.thread = define_thread;
	error = result_read(&pass->profile->reader, &visitor, pass, &pass->outcome);
	end_segment(pass);
	return error;
}

struct profile_thread profile_thread_lost(struct profile *profile)
{
	const char *name = intern_name(profile, "");

	return (struct profile_thread){ .container = profile->containers.lost,
					.process_name = name,
					.thread_name = name };
}
