// SPDX-License-Identifier: GPL-2.0-only
/* From a shared buffer's names and thread ids to a result's labels and threads. */
#include "runtime/itt/program.h"

/* Against the budget. */
#define LABEL_COST 64
#define UNKNOWN_THREAD_COST 16

#define NAME_BITS 28
#define MAX_UNKNOWN_NAMES 4096

static const enum result_track_kind kinds[ITT_KINDS] = {
	[ITT_NESTED] = RESULT_TRACK_TASK,     [ITT_OVERLAPPED] = RESULT_TRACK_OVERLAPPED,
	[ITT_FRAME] = RESULT_TRACK_FRAME,     [ITT_REGION] = RESULT_TRACK_REGION,
	[ITT_EVENT] = RESULT_TRACK_EVENT,     [ITT_MARKER] = RESULT_TRACK_MARKER,
	[ITT_COUNTER] = RESULT_TRACK_COUNTER, [ITT_PAUSE] = RESULT_TRACK_PROCESS_PAUSE,
};

static void enter_segment(struct itt_program *program, const struct result_writer *writer)
{
	if (likely(program->segment == writer->segment))
		return;
	program->segment = writer->segment;
	map_free_values(&program->labels);
	map_free_values(&program->unknown_threads);
}

static uint32_t remember(struct map *map, uint64_t key, uint32_t number)
{
	free(map_put(map, key, xmemdup(&number, sizeof(number))));
	return number;
}

uint32_t itt_label_number(struct itt_program *program, struct itt_round *round,
			  const struct itt_record *record)
{
	uint64_t key = ((uint64_t)record->kind << NAME_BITS | record->domain) << NAME_BITS |
		       record->name;
	char domain[ITT_MAX_NAME_LENGTH + 1], name[ITT_MAX_NAME_LENGTH + 1];
	struct result_writer *writer = round->context->writer;
	const uint32_t *known;

	enter_segment(program, writer);
	known = map_get(&program->labels, key);
	if (likely(known))
		return *known;
	round->budget -= LABEL_COST;
	itt_shared_name(program->file, record->domain, domain);
	itt_shared_name(program->file, record->name, name);
	return remember(&program->labels, key,
			result_add_label(writer, &(struct result_label){ kinds[record->kind],
									 domain, name }));
}

static struct thread *look_up(const struct itt_program *program, const struct tasks *tasks,
			      uint32_t inner_tid)
{
	const uint32_t *tid = map_get(&program->tids, inner_tid);
	struct thread *thread = map_get(&tasks->threads, tid ? *tid : inner_tid);

	return thread && thread->process->pid == program->announcement.pid &&
			       thread->inner_tid == inner_tid ?
		       thread :
		       NULL;
}

/* All threads are gone through at most once a round, whatever ids a program makes up. */
static struct thread *find_thread(struct itt_program *program, const struct tasks *tasks,
				  uint32_t inner_tid)
{
	struct thread *thread = look_up(program, tasks, inner_tid);

	if (likely(thread) || program->has_fresh_tids)
		return thread;
	program->has_fresh_tids = true;
	map_free_values(&program->tids);
	map_for_each(slot, &tasks->threads) {
		thread = slot->value;
		if (thread->process->pid == program->announcement.pid)
			remember(&program->tids, thread->inner_tid, thread->tid);
	}
	return look_up(program, tasks, inner_tid);
}

static const char *read_thread_name(const struct itt_program *program, uint32_t name,
				    char text[static ITT_MAX_NAME_LENGTH + 1])
{
	itt_shared_name(program->file, name, text);
	text[sizeof((struct thread){}.given_name) - 1] = 0;
	return text;
}

static uint32_t number_unknown_thread(struct itt_program *program, struct itt_round *round,
				      uint32_t inner_tid)
{
	uint32_t pid = program->announcement.pid;
	const struct process *process = map_get(&round->context->tasks->processes, pid);
	struct result_thread thread = { pid, .inner_tid = inner_tid, program->cgroup };
	const uint32_t *known, *name = map_get(&program->unknown_names, inner_tid);
	char text[ITT_MAX_NAME_LENGTH + 1];

	enter_segment(program, round->context->writer);
	known = map_get(&program->unknown_threads, inner_tid);
	if (known)
		return *known;
	round->budget -= UNKNOWN_THREAD_COST;
	if (name)
		thread.thread_name = read_thread_name(program, *name, text);
	if (process) {
		thread.process_name = process->name;
		thread.inner_pid = process->inner_pid;
		thread.tid = process->inner_pid == pid ? inner_tid : 0;
	}
	return remember(&program->unknown_threads, inner_tid,
			recorder_add_thread(round->context->recorder, &thread));
}

bool itt_thread_number(struct itt_program *program, struct itt_round *round, uint32_t inner_tid,
		       bool overlooked, uint32_t *number)
{
	const struct thread *thread = find_thread(program, round->context->tasks, inner_tid);

	if (likely(thread))
		*number = recorder_find_thread(round->context->recorder, thread->process->pid,
					       thread->tid, thread->cgroup ?: program->cgroup)
				  ->number;
	else if (overlooked)
		*number = number_unknown_thread(program, round, inner_tid);
	return thread || overlooked;
}

bool itt_name_thread(struct itt_program *program, struct itt_round *round, uint32_t inner_tid,
		     uint32_t name)
{
	struct thread *thread = find_thread(program, round->context->tasks, inner_tid);
	char text[ITT_MAX_NAME_LENGTH + 1];

	if (!thread) {
		if (program->unknown_names.count == MAX_UNKNOWN_NAMES)
			map_free_values(&program->unknown_names);
		remember(&program->unknown_names, inner_tid, name);
		return false;
	}
	if (!strcmp(read_thread_name(program, name, text), thread->given_name))
		return true;
	round->budget -= UNKNOWN_THREAD_COST;
	memcpy(thread->given_name, text, strlen(text) + 1);
	thread->segment = 0;
	round->context->tasks->last_thread = NULL;
	return true;
}
