// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/threads.h"

uint32_t viewer_threads_add(struct viewer_record *record, const struct profile_thread *thread)
{
	const uint64_t key[] = { (uintptr_t)thread->container->label,
				 (uintptr_t)thread->process_name, (uintptr_t)thread->thread_name,
				 (uint64_t)thread->pid << 32 | thread->tid,
				 (uint64_t)thread->inner_pid << 1 | thread->idle };
	const struct profile_thread *known = dict_get(&record->threads, key, sizeof(key), *thread);

	return known - record->threads.items;
}

void viewer_threads_to_json(const struct viewer_record *record, struct json *json)
{
	json_begin_array(json, "threads");
	vector_for_each(thread, &record->threads) {

		json_begin_object(json, NULL);
		json_text(json, "container", thread->container->label);
		json_text(json, "process", thread->process_name);
		json_text(json, "name", thread->thread_name);
		json_count(json, "pid", thread->pid);
		json_count(json, "tid", thread->tid);
		json_count(json, "innerPid", thread->inner_pid);
		json_flag(json, "idle", thread->idle);
		json_end(json);
	}
	json_end(json);
}
