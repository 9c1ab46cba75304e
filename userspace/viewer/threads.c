// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/threads.h"

#include "output/json.h"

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

json_t *viewer_threads_to_json(const struct pool *threads)
{
	json_t *array = json_array();

	for (size_t i = 0; i < pool_count(threads); i++) {
		const struct thread *thread = pool_key(threads, i);
		json_t *object = json_object();

		json_put(object, "container", json_text(thread->container));
		json_put(object, "process", json_text(thread->process));
		json_put(object, "name", json_text(thread->name));
		json_put(object, "pid", json_count(thread->pid));
		json_put(object, "tid", json_count(thread->tid));
		json_put(object, "innerPid", json_count(thread->inner_pid));
		json_put(object, "idle", json_boolean(thread->idle));
		json_array_append_new(array, object);
	}
	return array;
}
