// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/threads.h"

/* Without padding, so that it can be interned. */
struct thread {
	const char *container;
	const char *process;
	const char *name;
	uint32_t pid;
	uint32_t tid;
	uint32_t inner_pid;
	uint32_t idle;
};

uint32_t viewer_threads_add(struct pool *threads, const struct profile_thread *given)
{
	struct thread thread = { .container = given->container->label,
				 .process = given->process_name,
				 .name = given->thread_name,
				 .pid = given->pid,
				 .tid = given->tid,
				 .inner_pid = given->inner_pid,
				 .idle = given->idle };

	return pool_intern(threads, &thread, sizeof(thread), NULL);
}

void viewer_threads_to_json(const struct pool *threads, struct json *json)
{
	json_begin_array(json, "threads");
	for (size_t i = 0; i < pool_count(threads); i++) {
		const struct thread *thread = pool_key(threads, i);

		json_begin_object(json, NULL);
		json_text(json, "container", thread->container);
		json_text(json, "process", thread->process);
		json_text(json, "name", thread->name);
		json_count(json, "pid", thread->pid);
		json_count(json, "tid", thread->tid);
		json_count(json, "innerPid", thread->inner_pid);
		json_flag(json, "idle", thread->idle);
		json_end(json);
	}
	json_end(json);
}
