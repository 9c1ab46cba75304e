// SPDX-License-Identifier: GPL-2.0-only
/* Decoding records: the inverse of writer.c. */
#include "base/progress.h"
#include "result/chunks.h"
#include "result/reader.h"

struct reading {
	double bytes; /* of all segments */
	double bytes_before; /* this one */
	struct result_reader *reader;
	const struct result_visitor *visitor;
	void *context;
	struct result_outcome *outcome;
	VECTOR(struct result_frame) frames;
	uint64_t samples;
	uint64_t last_time;
};

/* Passes on a record only if all of it was sound. */
#define VISIT(reading, in, callback, ...)                                              \
	do {                                                                           \
		if (!(in)->failed && (reading)->visitor->callback)                     \
			(reading)->visitor->callback((reading)->context, __VA_ARGS__); \
	} while (0)

static uint32_t take_u32(struct cursor *in)
{
	return cursor_below(in, UINT64_C(1) << 32);
}

static const char *take_text(struct cursor *in)
{
	const char *text = cursor_string(in);

	if (strlen(text) > RESULT_MAX_TEXT_LENGTH)
		cursor_bytes(in, SIZE_MAX);
	return text;
}

static bool decode_run(struct cursor in, struct result_run *run)
{
	const char **texts[] = { &run->tool_version,   &run->analysis,	&run->sampler,
				 &run->sampler_reason, &run->target,	&run->host,
				 &run->kernel,	       &run->processor, &run->hypervisor };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		*texts[i] = take_text(&in);
	run->emulated = cursor_varint(&in);
	run->cpu_count = take_u32(&in);
	run->nominal_frequency = cursor_below(&in, RESULT_MAX_COUNT);
	run->start_time = cursor_varint(&in);
	run->start_date = cursor_varint(&in);
	run->event_count = cursor_below(&in, RESULT_MAX_EVENTS + 1);
	for (size_t i = 0; i < run->event_count; i++) {
		run->events[i].name = take_text(&in);
		run->events[i].role = take_text(&in);
		run->events[i].period = cursor_varint(&in);
		run->events[i].flags = take_u32(&in);
	}
	return !in.failed && run->event_count;
}

/* The first sound run is the result's. A chunk with another belongs to some other result. */
static bool accept_run(struct result_reader *reader, struct cursor in)
{
	struct buffer *known = &reader->run_record;
	struct result_run run;

	if (known->count)
		return in.left == known->count && !memcmp(in.position, known->items, in.left);
	if (!decode_run(in, &run))
		return false;
	buffer_append(known, in.position, in.left);
	return decode_run(cursor_over(known->items, known->count), &reader->run);
}

static void read_thread(struct reading *reading, struct cursor *in)
{
	uint32_t number = take_u32(in);
	struct result_thread thread;

	thread.pid = take_u32(in);
	thread.tid = take_u32(in);
	thread.inner_pid = take_u32(in);
	thread.inner_tid = take_u32(in);
	thread.cgroup = cursor_varint(in);
	thread.process_name = take_text(in);
	thread.thread_name = take_text(in);
	VISIT(reading, in, thread, number, &thread);
}

static void read_cgroup(struct reading *reading, struct cursor *in)
{
	struct result_cgroup cgroup = { .id = cursor_varint(in) };
	const char **texts[] = { &cgroup.path,	&cgroup.container_id, &cgroup.container_name,
				 &cgroup.image, &cgroup.pod,	      &cgroup.runtime };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		*texts[i] = take_text(in);
	VISIT(reading, in, cgroup, &cgroup);
}

static void read_module(struct reading *reading, struct cursor *in)
{
	struct result_module module = { .id = take_u32(in) };
	uint64_t kind = cursor_varint(in);

	module.kind = kind <= RESULT_MODULE_KERNEL ? kind : RESULT_MODULE_UNKNOWN;
	module.path = take_text(in);
	VISIT(reading, in, module, &module);
}

static void read_content(struct reading *reading, struct cursor *in)
{
	struct result_content content = { .module = take_u32(in) };

	content.hash = take_text(in);
	content.problem = take_text(in);
	content.debug_hash = in->left ? take_text(in) : "";
	content.debug_note = in->left ? take_text(in) : "";
	VISIT(reading, in, content, &content);
}

static void take_lines(struct cursor *in, struct result_line *lines, size_t count)
{
	const char *file = "";

	for (size_t i = 0; i < count && !in->failed; i++) {
		uint32_t offset = take_u32(in);
		uint64_t line = cursor_below(in, UINT64_C(2) << 32);

		file = line % 2 ? take_text(in) : file;
		lines[i] = (struct result_line){ offset, line / 2, file };
	}
}

static void read_code(struct reading *reading, struct cursor *in)
{
	AUTO_FREE struct result_line *lines = NULL;
	struct result_code code;

	if (!reading->visitor->code)
		return;
	code.start = cursor_below(in, UINT64_C(1) << 63);
	code.size = cursor_below(in, UINT64_C(1) << 63);
	code.module = take_u32(in);
	code.number = cursor_varint(in);
	code.time = cursor_varint(in);
	code.doubt = cursor_varint(in);
	code.flags = take_u32(in);
	code.name = take_text(in);
	code.line_count = cursor_below(in, MIN(in->left, RESULT_MAX_LINES) + 1);
	code.lines = lines = xcalloc(code.line_count, sizeof(*lines));
	take_lines(in, lines, code.line_count);
	in->failed |= code.doubt > code.time;
	VISIT(reading, in, code, &code);
}

static void read_stack(struct reading *reading, struct cursor *in)
{
	struct result_stack stack;
	uint32_t number;

	if (!reading->visitor->stack)
		return;
	number = take_u32(in);
	stack.callers = take_u32(in) - 1;
	stack.end = take_u32(in);
	stack.depth = cursor_below(in, RESULT_MAX_STACK_DEPTH + 1);
	in->failed |= !stack.depth;
	vector_reserve(&reading->frames, stack.depth);
	for (size_t i = 0; i < stack.depth && !in->failed; i++) {
		reading->frames.items[i].module = cursor_varint(in);
		reading->frames.items[i].offset = cursor_varint(in);
	}
	stack.frames = reading->frames.items;
	VISIT(reading, in, stack, number, &stack);
}

static void read_samples(struct reading *reading, struct cursor *in)
{
	uint64_t weights[RESULT_MAX_EVENTS] = {};
	struct result_sample sample = {};

	while (in->left && reading->visitor->sample) {
		uint64_t step = cursor_step(in);
		uint64_t source = cursor_below(in,
					       UINT64_C(2) * RESULT_MAX_CPUS * RESULT_MAX_EVENTS);

		sample.time += step;
		sample.cpu = source / 2 / RESULT_MAX_EVENTS;
		sample.event = source / 2 % RESULT_MAX_EVENTS;
		sample.thread = take_u32(in);
		sample.stack = take_u32(in);
		if (source & 1)
			weights[sample.event] = cursor_varint(in);
		sample.weight = weights[sample.event];
		in->failed |= sample.event >= reading->reader->run.event_count;
		if (in->failed)
			return;
		reading->samples++;
		reading->last_time = MAX(reading->last_time, sample.time);
		reading->visitor->sample(reading->context, &sample);
	}
}

static void take_wait(struct cursor *in, struct result_switch *event)
{
	uint64_t cause = cursor_varint(in);

	event->cause = MIN(cause / 2, RESULT_WAIT_OTHER);
	event->object = cause & 1 ? cursor_varint(in) : 0;
}

static void read_switches(struct reading *reading, struct cursor *in)
{
	for (uint64_t time = 0; in->left && !in->failed && reading->visitor->switched;) {
		uint64_t step = cursor_step(in);
		uint64_t subject = cursor_below(in, (uint64_t)RESULT_SWITCH_KINDS << 32);
		struct result_switch event = {
			.time = time += step,
			.kind = subject % RESULT_SWITCH_KINDS,
			.thread = subject / RESULT_SWITCH_KINDS,
			.stack = RESULT_NO_STACK,
			.waker = RESULT_WAKER_UNKNOWN,
		};

		if (result_switch_has_cause(event.kind))
			take_wait(in, &event);
		if (result_switch_has_cause(event.kind) || event.kind == RESULT_SWITCH_STACK)
			event.stack = take_u32(in) - RESULT_SWITCH_BIAS;
		else if (event.kind == RESULT_SWITCH_WAKING)
			event.waker = take_u32(in) - RESULT_SWITCH_BIAS;
		if (event.kind == RESULT_SWITCH_ASLEEP)
			event.age = cursor_varint(in);
		if (!in->failed)
			reading->last_time = MAX(reading->last_time, time);
		VISIT(reading, in, switched, &event);
	}
}

static void read_label(struct reading *reading, struct cursor *in)
{
	uint32_t number = take_u32(in);
	struct result_label label = { .kind = take_u32(in) };

	label.domain = take_text(in);
	label.name = take_text(in);
	VISIT(reading, in, label, number, &label);
}

static void read_tasks(struct reading *reading, struct cursor *in)
{
	for (uint64_t time = 0; in->left && !in->failed && reading->visitor->task;) {
		uint64_t step = cursor_step(in), bits;
		struct result_task task = { .begin = time += step };

		task.end = task.begin + cursor_below(in, RESULT_MAX_COUNT);
		task.thread = take_u32(in);
		task.label = take_u32(in);
		task.flags = take_u32(in);
		task.place = take_u32(in);
		bits = task.flags & RESULT_TASK_VALUED ? __builtin_bswap64(cursor_varint(in)) : 0;
		memcpy(&task.value, &bits, sizeof(bits));
		in->failed |= task.end < task.begin;
		VISIT(reading, in, task, &task);
	}
}

static void read_roll_call(struct reading *reading, struct cursor *in)
{
	uint64_t lost = cursor_below(in, RESULT_MAX_COUNT);

	VISIT(reading, in, roll_call, lost);
}

static void note_gap(struct reading *reading)
{
	if (reading->visitor->switched)
		reading->visitor->switched(reading->context,
					   &(struct result_switch){ .kind = RESULT_SWITCH_GAP });
}

static void note_damage(struct reading *reading)
{
	reading->outcome->damaged = true;
	note_gap(reading);
}

static void read_books(struct reading *reading, struct cursor *in)
{
	struct result_books books = { .time = cursor_varint(in) };
	uint64_t *counts[] = { &books.taken,	&books.stored,	  &books.lost,
			       &books.filtered, &books.throttled, &books.sideband_lost,
			       &books.frequency };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		*counts[i] = cursor_below(in, RESULT_MAX_COUNT);
	if (!in->failed)
		reading->outcome->books = books;
	VISIT(reading, in, books, &books);
}

static void read_window(struct reading *reading, struct cursor *in)
{
	struct result_window window = { .length = cursor_below(in, RESULT_MAX_COUNT) };
	struct result_books *books = &window.before;
	uint64_t *counts[] = { &books->taken,	 &books->stored,    &books->lost,
			       &books->filtered, &books->throttled, &books->sideband_lost };

	window.date = cursor_varint(in);
	books->time = cursor_varint(in);
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		*counts[i] = cursor_below(in, RESULT_MAX_COUNT);
	if (!in->failed && window.length && !reading->outcome->window.length)
		reading->outcome->window = window;
}

static void read_quota(struct reading *reading, struct cursor *in)
{
	struct result_quota quota = { .time = cursor_varint(in) };
	uint64_t *counts[] = { &quota.quota, &quota.period, &quota.periods,
			       &quota.throttled_periods, &quota.throttled_time };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		*counts[i] = cursor_below(in, RESULT_MAX_COUNT);
	quota.path = take_text(in);
	quota.container_name = take_text(in);
	in->failed |= !quota.period;
	VISIT(reading, in, quota, &quota);
}

static void read_account(struct reading *reading, struct cursor *in)
{
	struct result_account account = { .kind = take_u32(in) };

	account.event = cursor_below(in, reading->reader->run.event_count);
	account.id = take_u32(in);
	account.thread = take_u32(in) - 1;
	account.flags = take_u32(in);
	account.begin = cursor_below(in, UINT64_C(1) << 63);
	account.end = account.begin + cursor_below(in, RESULT_MAX_COUNT);
	account.time = cursor_below(in, RESULT_MAX_COUNT);
	account.cycles = cursor_below(in, RESULT_MAX_COUNT);
	account.forbidden_time = cursor_below(in, RESULT_MAX_COUNT);
	VISIT(reading, in, account, &account);
}

static void read_share(struct reading *reading, struct cursor *in)
{
	struct result_share share = { .cpu = cursor_below(in, RESULT_MAX_CPUS) };

	share.event = cursor_below(in, reading->reader->run.event_count);
	share.enabled_time = cursor_varint(in);
	share.counting_time = cursor_varint(in);
	VISIT(reading, in, share, &share);
}

static void read_note(struct reading *reading, struct cursor *in)
{
	const char *text = take_text(in);

	VISIT(reading, in, note, text);
}

static void read_mark(struct reading *reading, struct cursor *in)
{
	uint64_t time = cursor_varint(in);
	const char *text = take_text(in);

	VISIT(reading, in, mark, time, text);
}

static void read_pause(struct reading *reading, struct cursor *in)
{
	uint64_t begin = cursor_varint(in);
	uint64_t end = cursor_varint(in);

	VISIT(reading, in, pause, begin, end);
}

static void read_end(struct reading *reading, struct cursor *in)
{
	const char *reason = take_text(in);

	reading->outcome->ended |= !in->failed;
	VISIT(reading, in, end, reason);
}

static void (*const decoders[])(struct reading *, struct cursor *) = {
	[RESULT_RECORD_THREAD] = read_thread,	  [RESULT_RECORD_MODULE] = read_module,
	[RESULT_RECORD_CONTENT] = read_content,	  [RESULT_RECORD_STACK] = read_stack,
	[RESULT_RECORD_SAMPLES] = read_samples,	  [RESULT_RECORD_BOOKS] = read_books,
	[RESULT_RECORD_SHARE] = read_share,	  [RESULT_RECORD_NOTE] = read_note,
	[RESULT_RECORD_END] = read_end,		  [RESULT_RECORD_CGROUP] = read_cgroup,
	[RESULT_RECORD_MARK] = read_mark,	  [RESULT_RECORD_PAUSE] = read_pause,
	[RESULT_RECORD_WINDOW] = read_window,	  [RESULT_RECORD_QUOTA] = read_quota,
	[RESULT_RECORD_SWITCHES] = read_switches, [RESULT_RECORD_LABEL] = read_label,
	[RESULT_RECORD_TASKS] = read_tasks,	  [RESULT_RECORD_ROLL_CALL] = read_roll_call,
	[RESULT_RECORD_CODE] = read_code,	  [RESULT_RECORD_ACCOUNT] = read_account,
};

static uint64_t take_record(struct cursor *records, struct cursor *payload)
{
	uint64_t type = cursor_varint(records);

	*payload = cursor_take(records, cursor_varint(records));
	return records->failed ? 0 : type;
}

/* Returns whether it was a run of records of this result. */
static bool read_chunk(struct reading *reading, struct cursor records)
{
	struct cursor payload;

	if (take_record(&records, &payload) != RESULT_RECORD_RUN ||
	    !accept_run(reading->reader, payload))
		return false;
	while (records.left) {
		uint64_t type = take_record(&records, &payload);

		if (type < ARRAY_SIZE(decoders) && decoders[type])
			decoders[type](reading, &payload);
		if (payload.failed)
			note_damage(reading);
	}
	return !records.failed;
}

static struct error *read_segment(struct reading *reading, const struct result_segment *segment)
{
	AUTO_CLOSE int fd = result_reader_open_segment(reading->reader, segment);
	struct result_chunks chunks;
	struct cursor records;

	if (fd < 0 && !result_is_damage(-fd))
		return error_errno(-fd, "cannot read the result '%s'", reading->reader->path);
	if (fd < 0) {
		note_damage(reading);
		return NULL;
	}
	if (reading->visitor->segment)
		reading->visitor->segment(reading->context);
	result_chunks_init(&chunks, fd, segment->size);
	for (bool more = true; more;) {
		uint64_t skipped = chunks.skipped;

		progress_note("reading %s: %.0f%%", reading->reader->path,
			      100 * (reading->bytes_before + (double)chunks.position) /
				      (reading->bytes + 1));
		more = result_chunks_next(&chunks, &records);
		if (chunks.skipped > skipped)
			note_damage(reading);
		if (more && !read_chunk(reading, records))
			note_damage(reading);
	}
	result_chunks_deinit(&chunks);
	reading->bytes_before += (double)segment->size;
	return NULL;
}

static void leave_out(struct result_books *books, const struct result_books *before)
{
	books->taken -= MIN(before->taken, books->taken);
	books->stored -= MIN(before->stored, books->stored);
	books->lost -= MIN(before->lost, books->lost);
	books->filtered -= MIN(before->filtered, books->filtered);
	books->throttled -= MIN(before->throttled, books->throttled);
	books->sideband_lost -= MIN(before->sideband_lost, books->sideband_lost);
}

/* The books may be older than the last samples, or count samples that were not found. */
static void balance_books(const struct reading *reading)
{
	struct result_books *books = &reading->outcome->books;

	reading->outcome->damaged |= reading->samples < books->stored;
	books->stored = reading->samples;
	books->taken = MAX(books->taken, books->stored + books->lost + books->filtered);
	books->lost = books->taken - books->stored - books->filtered;
	books->time = MAX(books->time, reading->last_time);
}

struct error *result_read(struct result_reader *reader, const struct result_visitor *visitor,
			  void *context, struct result_outcome *outcome)
{
	struct reading reading = {
		.reader = reader, .visitor = visitor, .context = context, .outcome = outcome
	};
	struct error *error = NULL;

	*outcome = (struct result_outcome){ .damaged = reader->damaged };
	vector_for_each(segment, &reader->list)
		reading.bytes += (double)segment->size;
	for (size_t i = 0; i < reader->list.count && !error; i++) {
		const struct result_segment *segment = &reader->list.items[i];

		if (i && !segment->added && segment->number != segment[-1].number + 1)
			note_gap(&reading);
		error = read_segment(&reading, segment);
	}
	leave_out(&outcome->books, &outcome->window.before);
	if (visitor->sample)
		balance_books(&reading);
	vector_deinit(&reading.frames);
	return error;
}
