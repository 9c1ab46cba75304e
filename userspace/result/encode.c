// SPDX-License-Identifier: GPL-2.0-only
/* Encoding the records that explain the timeline: the inverse of decode.c. */
#include "result/encode.h"

void result_encode_run(struct result_writer *writer, const struct result_run *run)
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
	result_section_add(&writer->records, RESULT_RECORD_RUN, writer->payload.items,
			   writer->payload.count);
	writer->payload.count = 0;
	writer->run_size = writer->records.count;
}

uint32_t result_add_thread(struct result_writer *writer, const struct result_thread *thread)
{
	PUT_NUMBERS(writer, writer->thread_count, thread->pid, thread->tid, thread->inner_pid,
		    thread->inner_tid, thread->cgroup);
	put_string(writer, thread->process_name);
	put_string(writer, thread->thread_name);
	result_finish_record(writer, RESULT_RECORD_THREAD);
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
		result_finish_record(writer, RESULT_RECORD_STACK);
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
	result_finish_record(writer, RESULT_RECORD_CGROUP);
}

void result_add_module(struct result_writer *writer, const struct result_module *module)
{
	PUT_NUMBERS(writer, module->id, module->kind);
	put_string(writer, module->path);
	result_finish_record(writer, RESULT_RECORD_MODULE);
}

void result_add_content(struct result_writer *writer, const struct result_content *content)
{
	PUT_NUMBERS(writer, content->module);
	put_string(writer, content->hash);
	put_string(writer, content->problem);
	put_string(writer, content->debug_hash);
	put_string(writer, content->debug_note);
	result_finish_record(writer, RESULT_RECORD_CONTENT);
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
	result_finish_record(writer, RESULT_RECORD_CODE);
}

void result_add_counts(struct result_writer *writer, const struct result_counts *counts)
{
	result_close_samples(writer);
	PUT_NUMBERS(writer, counts->time, counts->taken, counts->stored, counts->lost,
		    counts->filtered, counts->throttled, counts->sideband_lost, counts->frequency);
	result_finish_record(writer, RESULT_RECORD_COUNTS);
}

void result_add_window(struct result_writer *writer, const struct result_window *window)
{
	const struct result_counts *counts = &window->before;

	PUT_NUMBERS(writer, window->length, window->date, counts->time, counts->taken,
		    counts->stored, counts->lost, counts->filtered, counts->throttled,
		    counts->sideband_lost);
	result_finish_record(writer, RESULT_RECORD_WINDOW);
}

void result_add_account(struct result_writer *writer, const struct result_account *account)
{
	PUT_NUMBERS(writer, account->kind, account->event, account->id, account->thread + 1,
		    account->flags, account->begin, account->end - account->begin, account->time,
		    account->cycles, account->forbidden_time);
	result_finish_record(writer, RESULT_RECORD_ACCOUNT);
}

void result_add_share(struct result_writer *writer, const struct result_share *share)
{
	PUT_NUMBERS(writer, share->cpu, share->event, share->enabled_time, share->counting_time);
	result_finish_record(writer, RESULT_RECORD_SHARE);
}

uint32_t result_add_label(struct result_writer *writer, const struct result_label *label)
{
	PUT_NUMBERS(writer, writer->label_count, label->kind);
	put_string(writer, label->domain);
	put_string(writer, label->name);
	result_finish_record(writer, RESULT_RECORD_LABEL);
	return writer->label_count++;
}

void result_add_note(struct result_writer *writer, const char *text)
{
	put_string(writer, text);
	result_finish_record(writer, RESULT_RECORD_NOTE);
}

void result_add_end(struct result_writer *writer, const char *reason)
{
	result_close_samples(writer);
	put_string(writer, reason);
	result_finish_record(writer, RESULT_RECORD_END);
}
