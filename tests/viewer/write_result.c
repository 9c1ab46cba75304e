// SPDX-License-Identifier: GPL-2.0-only
/*
 * write_result DIRECTORY: makes a result with the real writer, from the lines that recording.js
 * sends. A line is a command and its values, parted by spaces. A text is "x" and its bytes in hex.
 */
#include <err.h>
#include <fcntl.h>

#include "base/file.h"
#include "result/store.h"
#include "result/writer.h"

#define MAX_FILE_SIZE (256 << 20)

static struct result_directory directory;
static struct result_writer writer;
static struct result_counts counts;
static char *rest;

static char *word(void)
{
	return strsep(&rest, " \n") ?: "";
}

static uint64_t number(void)
{
	return strtoull(word(), NULL, 10);
}

static const char *text(void)
{
	char *start = word(), *out = start;

	for (const char *digits = start + 1; *start && digits[0] && digits[1]; digits += 2)
		*out++ = (char)strtoul((char[]){ digits[0], digits[1], 0 }, NULL, 16);
	if (*start)
		*out = 0;
	return start;
}

static void start_run(void)
{
	struct result_run run = { "1.0",
				  .sampler = "pmu",
				  .host = "box",
				  .kernel = "6.1.0",
				  .processor = "Test CPU",
				  .cpu_count = 4 };

	run.analysis = text();
	run.target = text();
	run.start_time = number();
	run.start_date = number();
	counts.frequency = number();
	while (rest && *rest && run.event_count < RESULT_MAX_EVENTS) {
		const char *name = text();

		run.events[run.event_count++] = (struct result_event){
			name, name, number(), RESULT_EVENT_USER | RESULT_EVENT_KERNEL
		};
	}
	result_writer_init(&writer, &directory, &run);
}

static void add_module(void)
{
	CLEANUP(buffer_deinit) struct buffer bytes = {};
	struct result_module module = { number(), RESULT_MODULE_FILE };
	char hash[RESULT_HASH_LENGTH + 1];
	struct result_upload upload;
	AUTO_CLOSE int fd = -1;

	module.path = text();
	fd = open(text(), O_RDONLY);
	result_upload_init(&upload, &directory);
	if (file_read_all(fd, MAX_FILE_SIZE, &bytes))
		errx(1, "cannot read the file of %s", module.path);
	result_upload_append(&upload, bytes.items, bytes.count);
	if (result_upload_commit(&upload, hash))
		errx(1, "cannot store the file of %s", module.path);
	result_upload_deinit(&upload);
	result_add_module(&writer, &module);
	result_add_content(&writer, &(struct result_content){ module.id, hash });
}

static void add_cgroup(void)
{
	struct result_cgroup cgroup = { number(), "/docker", .runtime = "docker" };

	cgroup.container_id = text();
	cgroup.container_name = text();
	cgroup.image = text();
	result_add_cgroup(&writer, &cgroup);
}

static void add_thread(void)
{
	struct result_thread thread = { .cgroup = number() };

	thread.pid = thread.inner_pid = number();
	thread.tid = thread.inner_tid = number();
	thread.process_name = text();
	thread.thread_name = text();
	result_add_thread(&writer, &thread);
}

static void add_stack(void)
{
	struct result_frame frame = { number() };
	struct result_stack stack = { .depth = 1, .frames = &frame };

	frame.offset = number();
	stack.callers = number();
	stack.end = number();
	result_intern_stack(&writer, &stack);
}

static void add_sample(void)
{
	struct result_sample sample = { number() };

	sample.thread = number();
	sample.stack = number();
	sample.event = number();
	sample.weight = number();
	counts.stored++;
	result_add_sample(&writer, &sample);
}

static void add_switch(void)
{
	struct result_switch event = { number(), .waker = RESULT_WAKER_UNKNOWN };

	event.thread = number();
	event.stack = number();
	event.cause = number();
	event.kind = event.cause ? RESULT_SWITCH_OUT : RESULT_SWITCH_IN;
	result_add_switch(&writer, &event);
}

/* One that is cut short has an argument. */
static void add_task(void)
{
	static const struct result_argument argument = { RESULT_ARGUMENT_TEXT, .text = "<b>why" };
	struct result_label label = { number(), "domain" };
	struct result_track_event task = { number() };

	task.end = number();
	task.thread = number();
	task.place = number();
	task.flags = number();
	label.name = text();
	task.label = result_add_label(&writer, &label);
	task.arguments = &argument;
	task.argument_count = task.flags & RESULT_TRACK_CUT_END ? 1 : 0;
	result_add_thread_event(&writer, &task);
}

static void add_mark(void)
{
	uint64_t time = number();

	result_add_mark(&writer, time, text());
}

static void add_pause(void)
{
	uint64_t begin = number();

	result_add_pause(&writer, begin, number());
}

static void add_account(void)
{
	struct result_account account = { RESULT_ACCOUNT_TARGETS, .thread = number() };

	account.begin = number();
	account.end = number();
	account.time = number();
	result_add_account(&writer, &account);
}

static void add_note(void)
{
	result_add_note(&writer, text());
}

static void end_run(void)
{
	counts.time = number();
	counts.lost = number();
	counts.taken = counts.stored + counts.lost;
	result_add_counts(&writer, &counts);
	result_add_end(&writer, text());
}

static void obey(const char *name)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} commands[] = {
		{ "sample", add_sample },   { "stack", add_stack },   { "switch", add_switch },
		{ "run", start_run },	    { "module", add_module }, { "cgroup", add_cgroup },
		{ "thread", add_thread },   { "mark", add_mark },     { "pause", add_pause },
		{ "note", add_note },	    { "task", add_task },     { "end", end_run },
		{ "account", add_account },
	};
	size_t i = 0;

	while (strcmp(commands[i].name, name) != 0)
		if (++i == ARRAY_SIZE(commands))
			errx(2, "there is no command '%s'", name);
	commands[i].run();
}

int main(int count, char **words)
{
	struct error *error = result_directory_init(&directory, words[count - 1], "");
	AUTO_FREE char *line = NULL;
	size_t size = 0;

	if (error)
		errx(1, "%s", error->cause);
	for (size_t lines = 1; getline(&line, &size, stdin) > 0; lines++) {
		rest = line;
		obey(word());
		if (lines % 100000 == 0)
			result_writer_flush(&writer);
	}
	return !result_writer_flush(&writer);
}
