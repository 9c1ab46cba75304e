// SPDX-License-Identifier: GPL-2.0-only
#include "profile/thread.h"

#include "base/text.h"
#include "profile/profile.h"

/* Far above what the writer puts in a segment. */
#define MAX_THREADS (1 << 20)

static const char *task_name(struct profile *profile, const char *name)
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
		.process_name = task_name(profile, idle ? "swapper" : recorded->process_name),
		.thread_name = task_name(profile, idle && !*recorded->thread_name ?
							  "swapper" :
							  recorded->thread_name),
		.idle = idle,
	};
}

void profile_threads_define(struct profile_threads *threads, struct profile *profile,
			    uint32_t number, const struct result_thread *recorded)
{
	struct profile_thread thread;

	if (threads->by_number.count >= MAX_THREADS)
		return;
	thread = thread_of(profile, recorded);
	free(map_put(&threads->by_number, number, xmemdup(&thread, sizeof(thread))));
}

void profile_threads_clear(struct profile_threads *threads)
{
	map_free_values(&threads->by_number);
}

struct profile_thread profile_thread_lost(struct profile *profile)
{
	const char *name = task_name(profile, "");

	return (struct profile_thread){ .container = profile->containers.lost,
					.process_name = name,
					.thread_name = name };
}
