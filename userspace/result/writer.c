// SPDX-License-Identifier: GPL-2.0-only
#include "result/writer.h"

#include <errno.h>
#include <xxhash.h>

#include "base/file.h"

/* Times are close to random, so a harder search for matches buys little. */
#define COMPRESSION_LEVEL 1

#define SWITCH_MAX_SIZE ((size_t)6 * VARINT_MAX_SIZE)
#define TASK_MAX_SIZE ((size_t)7 * VARINT_MAX_SIZE)
#define RECORDS_FLUSH_SIZE (1 << 20)
#define SEGMENT_MAX_STACK_BYTES (2 << 20)
#define SEGMENT_MAX_THREADS (1 << 16)
#define SEGMENT_MAX_LABELS (1 << 18)

static void append_record(struct buffer *out, enum result_record_type type, const void *payload,
			  size_t size)
{
	buffer_varint(out, type);
	buffer_varint(out, size);
	buffer_append(out, payload, size);
}

static void put_numbers(struct result_writer *writer, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_varint(&writer->payload, numbers[i]);
}

#define PUT_NUMBERS(writer, ...)                               \
	put_numbers(writer, (const uint64_t[]){ __VA_ARGS__ }, \
		    ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

static void put_string(struct result_writer *writer, const char *text)
{
	buffer_string(&writer->payload, text ?: "");
}

static void finish_record(struct result_writer *writer, enum result_record_type type)
{
	append_record(&writer->records, type, writer->payload.items, writer->payload.count);
	writer->payload.count = 0;
	if (writer->records.count >= writer->run_size + RECORDS_FLUSH_SIZE)
		result_writer_flush(writer);
}

static void close_batch(struct result_writer *writer)
{
	if (writer->batch_end == writer->batch)
		return;
	append_record(&writer->records, RESULT_RECORD_SAMPLES, writer->batch,
		      writer->batch_end - writer->batch);
	writer->batch_end = writer->batch;
	writer->last_time = 0;
	memset(writer->last_weights, 0, sizeof(writer->last_weights));
}

static void close_switches(struct result_writer *writer)
{
	if (writer->switches.count)
		append_record(&writer->records, RESULT_RECORD_SWITCHES, writer->switches.items,
			      writer->switches.count);
	writer->switches.count = 0;
	writer->last_switch_time = 0;
}

static void close_tasks(struct result_writer *writer)
{
	if (writer->tasks.count)
		append_record(&writer->records, RESULT_RECORD_TASKS, writer->tasks.items,
			      writer->tasks.count);
	writer->tasks.count = 0;
	writer->last_task_time = 0;
}

static void encode_run(struct result_writer *writer, const struct result_run *run)
{
	const char *texts[] = { run->tool_version,   run->analysis,  run->sampler,
				run->sampler_reason, run->target,    run->host,
				run->kernel,	     run->processor, run->hypervisor };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		put_string(writer, texts[i]);
	PUT_NUMBERS(writer, run->emulated, run->cpu_count, run->nominal_frequency, run->start_time,
		    run->start_date, run->event_count);
	for (size_t i = 0; i < run->event_count; i++) {
		put_string(writer, run->events[i].name);
		put_string(writer, run->events[i].role);
		PUT_NUMBERS(writer, run->events[i].period, run->events[i].flags);
	}
	append_record(&writer->records, RESULT_RECORD_RUN, writer->payload.items,
		      writer->payload.count);
	writer->payload.count = 0;
	writer->run_size = writer->records.count;
}

static void fail(struct result_writer *writer, int code)
{
	writer->error = error_errno(code, "cannot write to the result '%s'",
				    writer->directory->path);
}

static void write_chunk(struct result_writer *writer)
{
	struct result_chunk_header header = { .magic = RESULT_CHUNK_MAGIC };
	size_t bound = ZSTD_compressBound(writer->records.count), size;
	uint8_t *frame;
	int status;

	vector_reserve(&writer->packed, sizeof(header) + bound);
	frame = writer->packed.items + sizeof(header);
	size = ZSTD_compressCCtx(writer->compressor, frame, bound, writer->records.items,
				 writer->records.count, COMPRESSION_LEVEL);
	if (ZSTD_isError(size)) {
		fail(writer, ENOMEM);
		return;
	}
	header.packed_size = size;
	header.checksum = XXH3_64bits(frame, size);
	memcpy(writer->packed.items, &header, sizeof(header));
	status = file_write_all(writer->fd, writer->packed.items, sizeof(header) + size);
	if (status)
		fail(writer, -status);
	else
		writer->bytes_written += sizeof(header) + size;
}

bool result_writer_flush(struct result_writer *writer)
{
	close_batch(writer);
	close_switches(writer);
	close_tasks(writer);
	if (writer->records.count > writer->run_size && !writer->error)
		write_chunk(writer);
	writer->records.count = writer->run_size;
	return !writer->error;
}

static void create_segment(struct result_writer *writer, const char *name)
{
	if (writer->error)
		return;
	writer->fd = result_directory_create_file(writer->directory, writer->directory->segments,
						  name);
	if (writer->fd < 0)
		fail(writer, errno);
}

void result_writer_next_segment(struct result_writer *writer)
{
	char name[16];

	result_writer_flush(writer);
	cleanup_close(&writer->fd);
	pool_deinit(&writer->stacks);
	writer->thread_count = writer->label_count = 0;
	writer->segment++;
	snprintf(name, sizeof(name), RESULT_SEGMENT_NAME, writer->segment);
	create_segment(writer, name);
}

bool result_writer_segment_is_full(const struct result_writer *writer)
{
	return writer->stacks.bytes.count >= SEGMENT_MAX_STACK_BYTES ||
	       writer->thread_count >= SEGMENT_MAX_THREADS ||
	       writer->label_count >= SEGMENT_MAX_LABELS;
}

static void prepare(struct result_writer *writer, const struct result_directory *directory)
{
	*writer = (struct result_writer){
		.directory = directory,
		.compressor = ZSTD_createCCtx(),
		.batch = xcalloc(RESULT_BATCH_SIZE + RESULT_SAMPLE_MAX_SIZE, 1),
		.fd = -1,
	};
	writer->batch_end = writer->batch;
	if (!writer->compressor)
		fail(writer, ENOMEM);
}

void result_writer_init(struct result_writer *writer, const struct result_directory *directory,
			const struct result_run *run)
{
	prepare(writer, directory);
	encode_run(writer, run);
	result_writer_next_segment(writer);
}

void result_writer_init_beside(struct result_writer *writer,
			       const struct result_directory *directory,
			       const struct buffer *run_record, const char *name)
{
	prepare(writer, directory);
	append_record(&writer->records, RESULT_RECORD_RUN, run_record->items, run_record->count);
	writer->run_size = writer->records.count;
	create_segment(writer, name);
}

void result_writer_init_instead(struct result_writer *writer,
				const struct result_directory *directory,
				const struct result_writer *model)
{
	prepare(writer, directory);
	buffer_append(&writer->records, model->records.items, model->run_size);
	writer->run_size = model->run_size;
	writer->segment = model->segment - 1;
	result_writer_next_segment(writer);
}

void result_writer_deinit(struct result_writer *writer)
{
	cleanup_close(&writer->fd);
	ZSTD_freeCCtx(writer->compressor);
	error_destroy(writer->error);
	pool_deinit(&writer->stacks);
	buffer_deinit(&writer->records);
	buffer_deinit(&writer->payload);
	buffer_deinit(&writer->packed);
	buffer_deinit(&writer->switches);
	buffer_deinit(&writer->tasks);
	free(writer->batch);
}

uint32_t result_add_thread(struct result_writer *writer, const struct result_thread *thread)
{
	PUT_NUMBERS(writer, writer->thread_count, thread->pid, thread->tid, thread->inner_pid,
		    thread->inner_tid, thread->cgroup);
	put_string(writer, thread->process_name);
	put_string(writer, thread->thread_name);
	finish_record(writer, RESULT_RECORD_THREAD);
	return writer->thread_count++;
}

/* The record's fields after the number are also what it is known by. */
uint32_t result_intern_stack(struct result_writer *writer, const struct result_stack *stack)
{
	struct buffer *payload = &writer->payload;
	uint8_t *fields, *end;
	uint32_t number;
	bool added;

	vector_reserve(payload, (4 + 2 * stack->depth) * VARINT_MAX_SIZE);
	fields = varint_encode(payload->items, pool_count(&writer->stacks));
	end = varint_encode(fields, stack->callers + 1);
	end = varint_encode(end, stack->callers == RESULT_NO_CALLERS ? stack->end : 0);
	end = varint_encode(end, stack->depth);
	for (size_t i = 0; i < stack->depth; i++)
		end = varint_encode(varint_encode(end, stack->frames[i].module),
				    stack->frames[i].offset);
	number = pool_intern(&writer->stacks, fields, end - fields, &added);
	if (added) {
		payload->count = end - payload->items;
		finish_record(writer, RESULT_RECORD_STACK);
	}
	return number;
}

void result_add_cgroup(struct result_writer *writer, const struct result_cgroup *cgroup)
{
	PUT_NUMBERS(writer, cgroup->id);
	put_string(writer, cgroup->path);
	put_string(writer, cgroup->container_id);
	put_string(writer, cgroup->container_name);
	put_string(writer, cgroup->image);
	put_string(writer, cgroup->pod);
	put_string(writer, cgroup->runtime);
	finish_record(writer, RESULT_RECORD_CGROUP);
}

void result_add_module(struct result_writer *writer, const struct result_module *module)
{
	PUT_NUMBERS(writer, module->id, module->kind);
	put_string(writer, module->path);
	finish_record(writer, RESULT_RECORD_MODULE);
}

void result_add_content(struct result_writer *writer, const struct result_content *content)
{
	PUT_NUMBERS(writer, content->module);
	put_string(writer, content->hash);
	put_string(writer, content->problem);
	put_string(writer, content->debug_hash);
	put_string(writer, content->debug_note);
	finish_record(writer, RESULT_RECORD_CONTENT);
}

void result_add_code(struct result_writer *writer, const struct result_code *code)
{
	PUT_NUMBERS(writer, code->start, code->size, code->module, code->number, code->time,
		    code->doubt, code->flags);
	put_string(writer, code->name);
	PUT_NUMBERS(writer, code->line_count);
	for (size_t i = 0; i < code->line_count; i++) {
		const struct result_line *line = &code->lines[i];
		bool new_file = !i || line->file != line[-1].file;

		PUT_NUMBERS(writer, line->offset, UINT64_C(2) * line->line + new_file);
		if (new_file)
			put_string(writer, line->file);
	}
	finish_record(writer, RESULT_RECORD_CODE);
}

void result_add_books(struct result_writer *writer, const struct result_books *books)
{
	close_batch(writer);
	PUT_NUMBERS(writer, books->time, books->taken, books->stored, books->lost, books->filtered,
		    books->throttled, books->sideband_lost, books->frequency);
	finish_record(writer, RESULT_RECORD_BOOKS);
}

void result_add_window(struct result_writer *writer, const struct result_window *window)
{
	const struct result_books *books = &window->before;

	PUT_NUMBERS(writer, window->length, window->date, books->time, books->taken, books->stored,
		    books->lost, books->filtered, books->throttled, books->sideband_lost);
	finish_record(writer, RESULT_RECORD_WINDOW);
}

void result_add_quota(struct result_writer *writer, const struct result_quota *quota)
{
	PUT_NUMBERS(writer, quota->time, quota->quota, quota->period, quota->periods,
		    quota->throttled_periods, quota->throttled_time);
	put_string(writer, quota->path);
	put_string(writer, quota->container_name);
	finish_record(writer, RESULT_RECORD_QUOTA);
}

void result_add_account(struct result_writer *writer, const struct result_account *account)
{
	PUT_NUMBERS(writer, account->kind, account->event, account->id, account->thread + 1,
		    account->flags, account->begin, account->end - account->begin, account->time,
		    account->cycles, account->forbidden_time);
	finish_record(writer, RESULT_RECORD_ACCOUNT);
}

void result_add_share(struct result_writer *writer, const struct result_share *share)
{
	PUT_NUMBERS(writer, share->cpu, share->event, share->enabled_time, share->counting_time);
	finish_record(writer, RESULT_RECORD_SHARE);
}

void result_add_switch(struct result_writer *writer, const struct result_switch *event)
{
	uint64_t thread = event->kind == RESULT_SWITCH_GAP ? 0 : event->thread;
	struct buffer *batch = &writer->switches;
	uint8_t *out;

	vector_reserve(batch, SWITCH_MAX_SIZE);
	out = step_encode(batch->items + batch->count, writer->last_switch_time, event->time);
	out = varint_encode(out, thread * RESULT_SWITCH_KINDS + event->kind);
	if (result_switch_has_cause(event->kind)) {
		out = varint_encode(out, event->cause * 2 + !!event->object);
		if (event->object)
			out = varint_encode(out, event->object);
	}
	if (result_switch_has_cause(event->kind) || event->kind == RESULT_SWITCH_STACK)
		out = varint_encode(out, event->stack + RESULT_SWITCH_BIAS);
	else if (event->kind == RESULT_SWITCH_WAKING)
		out = varint_encode(out, event->waker + RESULT_SWITCH_BIAS);
	if (event->kind == RESULT_SWITCH_ASLEEP)
		out = varint_encode(out, event->age);
	writer->last_switch_time = event->time;
	batch->count = out - batch->items;
	if (unlikely(batch->count >= RESULT_BATCH_SIZE))
		result_writer_flush(writer);
}

uint32_t result_add_label(struct result_writer *writer, const struct result_label *label)
{
	PUT_NUMBERS(writer, writer->label_count, label->kind);
	put_string(writer, label->domain);
	put_string(writer, label->name);
	finish_record(writer, RESULT_RECORD_LABEL);
	return writer->label_count++;
}

void result_add_task(struct result_writer *writer, const struct result_task *task)
{
	struct buffer *batch = &writer->tasks;
	uint64_t bits;
	uint8_t *out;

	vector_reserve(batch, TASK_MAX_SIZE);
	out = step_encode(batch->items + batch->count, writer->last_task_time, task->begin);
	out = varint_encode(out, task->end - task->begin);
	out = varint_encode(varint_encode(out, task->thread), task->label);
	out = varint_encode(varint_encode(out, task->flags), task->place);
	if (task->flags & RESULT_TASK_VALUED) {
		memcpy(&bits, &task->value, sizeof(bits));
		out = varint_encode(out, __builtin_bswap64(bits));
	}
	writer->last_task_time = task->begin;
	batch->count = out - batch->items;
	if (unlikely(batch->count >= RESULT_BATCH_SIZE))
		result_writer_flush(writer);
}

void result_add_roll_call(struct result_writer *writer, uint64_t lost)
{
	close_tasks(writer);
	PUT_NUMBERS(writer, lost);
	finish_record(writer, RESULT_RECORD_ROLL_CALL);
}

void result_add_note(struct result_writer *writer, const char *text)
{
	put_string(writer, text);
	finish_record(writer, RESULT_RECORD_NOTE);
}

void result_add_mark(struct result_writer *writer, uint64_t time, const char *text)
{
	PUT_NUMBERS(writer, time);
	put_string(writer, text);
	finish_record(writer, RESULT_RECORD_MARK);
}

void result_add_pause(struct result_writer *writer, uint64_t begin, uint64_t end)
{
	PUT_NUMBERS(writer, begin, end);
	finish_record(writer, RESULT_RECORD_PAUSE);
}

void result_add_end(struct result_writer *writer, const char *reason)
{
	close_batch(writer);
	put_string(writer, reason);
	finish_record(writer, RESULT_RECORD_END);
}
