// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/itt/program.h"

#include <xxhash.h>

#include "base/clock.h"
#include "base/text.h"
#include "procfs/proc.h"

#define BUSY_RECORDS (ITT_RING_RECORDS / 64)
#define CLOCK_SLACK SECOND /* for times that the program gives itself */
#define MAX_NOTES 32

/* What one pass over a program's rings goes by. */
struct pass {
	struct itt_program *program;
	struct itt_round *round;
	struct map open; /* records, by identity */
	bool is_last;
};

void itt_program_deinit(struct itt_program *program)
{
	if (program->shared)
		itt_shared_detach(program->shared, program->file);
	free(program->cgroup_path);
	free(program->failure_note);
	vector_deinit(&program->readers);
	map_free_values(&program->labels);
	map_free_values(&program->unknown_threads);
	map_free_values(&program->unknown_names);
	map_free_values(&program->tids);
}

void itt_program_note(struct itt_program *program, struct itt_round *round, const char *format, ...)
{
	const struct process *process = map_get(&round->context->tasks->processes,
						program->announcement.pid);
	AUTO_FREE char *text = TEXT_FORMATTED(format);
	AUTO_FREE char *note = NULL;

	if (round->note_count++ < MAX_NOTES)
		note = xasprintf("ITT of %s (pid %u): %s", process ? process->name : "a process",
				 program->announcement.pid, text);
	else if (round->note_count == MAX_NOTES + 1)
		note = xstrdup("ITT of further processes is incomplete too");
	if (note && program->is_broken && !program->failure_note)
		program->failure_note = xstrdup(note);
	if (note)
		vector_push(&round->notes, steal(note));
}

static void give_up(struct pass *pass)
{
	if (pass->program->is_broken)
		return;
	pass->program->is_broken = true;
	itt_program_note(pass->program, pass->round,
			 "its ring is damaged, so its later tasks are missing");
}

static void find_slots(struct itt_program *program)
{
	uint32_t count = itt_peek(program->shared->common.header.slot_count);

	while (program->readers.count < MIN(count, ITT_SLOTS))
		vector_push(&program->readers, (struct itt_ring_reader){});
}

void itt_program_skip(struct itt_program *program)
{
	find_slots(program);
	for (size_t i = 0; i < program->readers.count; i++)
		program->readers.items[i].tail = itt_peek(program->shared->slots[i].head);
	program->lost = itt_peek(program->shared->common.header.lost);
}

static uint64_t identity_of(const struct itt_record *record)
{
	const uint64_t fields[] = { record->begin, (uint64_t)record->tid << 32 |
							   record->place << 1 |
							   (record->kind == ITT_NESTED) };

	return XXH3_64bits(fields, sizeof(fields));
}

static bool is_valid(const struct itt_record *record)
{
	return record->end && record->tid && record->kind < ITT_KINDS &&
	       record->name < ITT_TEXT_SIZE && record->domain < ITT_TEXT_SIZE &&
	       record->place <= (record->kind == ITT_NESTED ? ITT_MAX_DEPTH : ITT_TABLE_ENTRIES);
}

static struct result_track_event translate(const struct pass *pass, const struct itt_record *record)
{
	const struct itt_program *program = pass->program;
	struct result_track_event task = {
		.begin = record->begin - program->offset,
		.end = record->end - program->offset,
		.flags = record->abandoned ? RESULT_TRACK_CUT_END : 0,
		.place = record->place + (record->kind == ITT_NESTED ? 0 : ITT_MAX_DEPTH + 1),
	};

	if (record->kind == ITT_COUNTER) {
		task.begin = task.end;
		task.value = record->value;
		task.flags = RESULT_TRACK_VALUED;
	} else if (!record->begin || (int64_t)task.begin < (int64_t)pass->round->start) {
		task.begin = MAX(record->begin ? 0 : program->since, pass->round->start);
		task.flags |= RESULT_TRACK_CUT_BEGIN;
	}
	return task;
}

void itt_program_look_for_resume(const struct itt_program *program, struct itt_round *round)
{
	struct feature_context *context = round->context;
	uint64_t time = context->awaits_resume ? itt_peek(program->shared->common.header.resumed) :
						 0;

	if (!time || (int64_t)(time - program->offset) < (int64_t)round->start)
		return;
	context->wants_resume = true;
	round->quiet_end = MIN(round->quiet_end, time - program->offset);
}

/* Cuts @task to the collection, and returns whether anything is left. */
static bool fit(const struct pass *pass, struct result_track_event *task, enum itt_kind kind)
{
	struct itt_round *round = pass->round;

	if ((int64_t)task->end < (int64_t)round->start ||
	    (task->end < task->begin && task->flags & RESULT_TRACK_CUT_BEGIN))
		return false;
	if (task->end < task->begin || (task->end > round->now + CLOCK_SLACK &&
					task->end > proc_records_now() + CLOCK_SLACK)) {
		round->lost++;
		return false;
	}
	if (pass->is_last && task->end > round->now) {
		task->end = round->now;
		task->flags |= RESULT_TRACK_CUT_END;
	}
	return task->begin <= task->end && (kind == ITT_PAUSE || task->begin < round->quiet_begin ||
					    task->end >= round->quiet_end);
}

/* Returns false if the record is to wait, because its thread may be newer than the sideband. */
static bool write_record(struct pass *pass, const struct itt_record *record, uint32_t flags)
{
	struct itt_round *round = pass->round;
	struct result_track_event task = translate(pass, record);
	bool is_due = pass->is_last || task.end <= round->now;

	if (record->kind == ITT_THREAD_NAME)
		return itt_name_thread(pass->program, round, record->tid, record->name) || is_due;
	if (!fit(pass, &task, record->kind))
		return true;
	if (!itt_thread_number(pass->program, round, record->tid, is_due, &task.thread))
		return false;
	task.label = itt_label_number(pass->program, round, record);
	task.flags |= flags;
	result_add_thread_event(round->context->writer, &task);
	return true;
}

/*
 * Moves past what the thread has overwritten, or may be overwriting. Returns whether there was any.
 */
static bool catch_up(struct pass *pass, struct itt_ring_reader *reader, uint64_t head)
{
	uint64_t behind = head - reader->tail;

	if (likely(behind < ITT_RING_RECORDS))
		return false;
	if (behind > UINT64_C(1) << 40) {
		give_up(pass);
		return true;
	}
	pass->round->lost += behind - (ITT_RING_RECORDS - 1);
	reader->tail = head - (ITT_RING_RECORDS - 1);
	return true;
}

static void drain_slot(struct pass *pass, const struct itt_slot *slot,
		       struct itt_ring_reader *reader)
{
	uint64_t head = itt_peek(slot->head);

	/*
	 * After the head is read, or a span that follows a resume could be taken for a paused one.
	 */
	itt_program_look_for_resume(pass->program, pass->round);
	pass->round->is_busy |= head - reader->tail >= BUSY_RECORDS;
	catch_up(pass, reader, head);
	while (reader->tail < head && !pass->program->is_broken && pass->round->budget-- > 0) {
		struct itt_record record = slot->ring[reader->tail % ITT_RING_RECORDS];

		/*
		 * The copy is good only if the head is still near once it is made: see
		 * itt_commit().
		 */
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (catch_up(pass, reader, itt_peek(slot->head)))
			continue;
		if (!is_valid(&record))
			give_up(pass);
		else if (!write_record(pass, &record, 0))
			return;
		reader->last = identity_of(&record);
		if (pass->open.count)
			free(map_remove(&pass->open, reader->last));
		reader->tail++;
	}
	if (pass->is_last && reader->tail < head && !pass->program->is_broken)
		pass->round->lost += head - reader->tail;
}

static void count_refusals(struct itt_program *program, struct itt_round *round)
{
	const struct itt_header *header = &program->shared->common.header;
	uint64_t lost = itt_peek(header->lost);

	round->lost += MIN(lost - program->lost, UINT32_MAX);
	program->lost = lost;
	if (program->noted_threads || !itt_peek(header->refused_threads))
		return;
	program->noted_threads = true;
	itt_program_note(program, round,
			 "only %d threads at once can have tasks, and those of others are missing",
			 ITT_SLOTS);
}

/* A pass that runs out of budget starts with the next slot the next time. */
static void drain(struct pass *pass)
{
	struct itt_program *program = pass->program;
	size_t count = program->readers.count;

	for (size_t i = 0; i < count && (pass->round->budget > 0 || pass->is_last); i++) {
		size_t index = program->next_slot++ % count;

		drain_slot(pass, &program->shared->slots[index], &program->readers.items[index]);
	}
	if (!program->is_broken)
		count_refusals(program, pass->round);
}

void itt_program_drain(struct itt_program *program, struct itt_round *round)
{
	program->has_fresh_tids = false;
	find_slots(program);
	drain(&(struct pass){ program, round });
}

static void add_open(struct pass *pass, struct itt_record record)
{
	record.end = record.kind == ITT_EVENT ? record.begin :
						pass->round->now + pass->program->offset;
	record.abandoned = record.kind != ITT_EVENT;
	if (record.begin > record.end || !record.end)
		return;
	if (!is_valid(&record) || record.kind == ITT_COUNTER || record.kind == ITT_THREAD_NAME)
		give_up(pass);
	else if (pass->round->budget-- > 0)
		free(map_put(&pass->open, identity_of(&record), xmemdup(&record, sizeof(record))));
}

/*
 * A span that is replaced meanwhile may get the next one's names, but then its record withdraws it.
 */
static void list_stack(struct pass *pass, const struct itt_slot *slot)
{
	uint32_t tid = itt_peek(slot->tid), name = itt_peek(slot->name);
	uint32_t depth = itt_peek(slot->depth);

	if (tid && name && tid == itt_peek(slot->tid))
		itt_name_thread(pass->program, pass->round, tid, name);
	for (uint32_t place = 0; tid && place < MIN(depth, ITT_MAX_DEPTH); place++) {
		struct itt_record record = { { itt_peek(slot->stack[place].begin) },
					     .tid = tid,
					     .place = place,
					     .kind = ITT_NESTED };

		record.name = itt_peek(slot->stack[place].name);
		record.domain = itt_peek(slot->stack[place].domain);
		if (tid == itt_peek(slot->tid))
			add_open(pass, record);
	}
}

static void list_entry(struct pass *pass, uint16_t place)
{
	const struct itt_entry *entry = &pass->program->shared->common.table[place];
	struct itt_record record = { .tid = itt_peek(entry->tid), .place = place };

	if (likely(!record.tid))
		return;
	record.begin = itt_peek(entry->begin);
	record.name = itt_peek(entry->name);
	record.domain = itt_peek(entry->domain);
	record.kind = itt_peek(entry->kind);
	if (record.tid == itt_peek(entry->tid) && record.begin == itt_peek(entry->begin))
		add_open(pass, record);
}

static void list_open(struct pass *pass)
{
	struct itt_program *program = pass->program;

	for (size_t i = 0; i < program->readers.count && pass->round->budget > 0; i++)
		list_stack(pass, &program->shared->slots[i]);
	for (uint16_t place = 0; place < ITT_TABLE_ENTRIES; place++)
		list_entry(pass, place);
	vector_for_each(reader, &program->readers)
		free(map_remove(&pass->open, reader->last));
}

/* The list comes first: whatever ends after it is in a ring by the time that is read. */
void itt_program_snapshot(struct itt_program *program, struct itt_round *round, bool is_last)
{
	struct pass pass = { program, round, .is_last = is_last };
	int64_t budget = round->budget;
	bool has_too_many;

	program->has_fresh_tids = false;
	find_slots(program);
	if (!program->is_broken)
		list_open(&pass);
	has_too_many = round->budget <= 0;
	round->budget = budget;
	drain(&pass);
	round->budget = budget;
	map_for_each(slot, &pass.open)
		if (!program->is_broken && round->budget > 0)
			write_record(&pass, slot->value, is_last ? 0 : RESULT_TRACK_OPEN);
	map_free_values(&pass.open);
	if ((has_too_many || round->budget <= 0) && !program->noted_too_many) {
		program->noted_too_many = true;
		itt_program_note(
			program, round,
			"it has too many tasks open, so some that never ended are missing");
	}
}
