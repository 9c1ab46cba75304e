// SPDX-License-Identifier: GPL-2.0-only
/* Decoding the records that explain the timeline: the inverse of encode.c. */
#include "result/decode.h"

bool result_decode_run(struct cursor in, struct result_run *run)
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

	module.kind = kind < RESULT_MODULE_KINDS ? kind : RESULT_MODULE_UNKNOWN;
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

static void read_label(struct reading *reading, struct cursor *in)
{
	uint32_t number = take_u32(in);
	struct result_label label = { .kind = take_u32(in) };

	label.domain = take_text(in);
	label.name = take_text(in);
	VISIT(reading, in, label, number, &label);
}

static void read_open_events(struct reading *reading, struct cursor *in)
{
	uint64_t lost = cursor_below(in, RESULT_MAX_COUNT);

	VISIT(reading, in, open_events, lost);
}

/* All but the frequency, which a window lacks. */
static struct result_counts take_counts(struct cursor *in)
{
	struct result_counts counts = { .time = cursor_varint(in) };
	uint64_t *fields[] = { &counts.taken,	 &counts.stored,    &counts.lost,
			       &counts.filtered, &counts.throttled, &counts.sideband_lost };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		*fields[i] = cursor_below(in, RESULT_MAX_COUNT);
	return counts;
}

static void read_counts(struct reading *reading, struct cursor *in)
{
	struct result_counts counts = take_counts(in);

	counts.frequency = cursor_below(in, RESULT_MAX_COUNT);
	if (!in->failed)
		reading->outcome->counts = counts;
	VISIT(reading, in, counts, &counts);
}

static void read_window(struct reading *reading, struct cursor *in)
{
	struct result_window window = { .length = cursor_below(in, RESULT_MAX_COUNT) };

	window.date = cursor_varint(in);
	window.before = take_counts(in);
	if (!in->failed && window.length && !reading->outcome->window.length)
		reading->outcome->window = window;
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

static void read_end(struct reading *reading, struct cursor *in)
{
	const char *reason = take_text(in);

	reading->outcome->ended |= !in->failed;
	VISIT(reading, in, end, reason);
}

static void read_sections(struct reading *reading, struct cursor *in)
{
	reading->sections = *in;
}

void result_decode(struct reading *reading, uint64_t type, struct cursor *in)
{
	static void (*const decoders[])(struct reading *, struct cursor *) = {
		[RESULT_RECORD_THREAD] = read_thread,
		[RESULT_RECORD_MODULE] = read_module,
		[RESULT_RECORD_CONTENT] = read_content,
		[RESULT_RECORD_STACK] = read_stack,
		[RESULT_RECORD_SAMPLES] = result_decode_samples,
		[RESULT_RECORD_COUNTS] = read_counts,
		[RESULT_RECORD_SHARE] = read_share,
		[RESULT_RECORD_NOTE] = read_note,
		[RESULT_RECORD_END] = read_end,
		[RESULT_RECORD_CGROUP] = read_cgroup,
		[RESULT_RECORD_WINDOW] = read_window,
		[RESULT_RECORD_SWITCHES] = result_decode_switches,
		[RESULT_RECORD_LABEL] = read_label,
		[RESULT_RECORD_THREAD_EVENTS] = result_decode_thread_events,
		[RESULT_RECORD_OPEN_EVENTS] = read_open_events,
		[RESULT_RECORD_CODE] = read_code,
		[RESULT_RECORD_ACCOUNT] = read_account,
		[RESULT_RECORD_COLLECTION_EVENT] = result_decode_collection_event,
		[RESULT_RECORD_SECTIONS] = read_sections,
	};

	if (type < ARRAY_SIZE(decoders) && decoders[type])
		decoders[type](reading, in);
	else
		result_decode_format1(reading, type, in);
}
