// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/recording.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#define MAX_OUTPUT (64 << 20)
#define LETTER_SIZE 0x100

void enter_scratch(void)
{
	ck_assert_int_eq(chdir(unit_scratch()), 0);
	unsetenv("DEBUGINFOD_URLS");
}

static const char *read_all(int fd)
{
	static struct buffer text;

	text.count = 0;
	ck_assert_int_eq(file_read_all(fd, MAX_OUTPUT, &text), 0);
	return (const char *)text.items;
}

const char *shell_output(const char *format, ...)
{
	AUTO_FREE char *command = NULL;
	const char *output;
	va_list list;
	FILE *pipe;

	va_start(list, format);
	command = xvasprintf(format, list);
	va_end(list);
	pipe = popen(command, "r");
	ck_assert_ptr_nonnull(pipe);
	output = read_all(fileno(pipe));
	ck_assert_msg(!pclose(pipe), "failed: %s", command);
	return output;
}

void put_file(const char *path, const char *text)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	ck_assert_int_eq(file_write_all(fd, text, strlen(text)), 0);
}

struct result_run plain_run(void)
{
	return (struct result_run){
		.tool_version = "1.0",
		.analysis = "custom",
		.sampler = "pmu",
		.target = "the whole system",
		.host = "box",
		.kernel = "6.1.0",
		.processor = "Test CPU",
		.cpu_count = 2,
		.nominal_frequency = 2000000000,
		.start_time = SECOND,
		.start_date = 1700000000 * SECOND,
		.event_count = 1,
		.events = { { "cycles", "cycles", 1000000, ALL_MODES } },
	};
}

void recording_start(struct recording *recording, const struct result_run *run)
{
	*recording = (struct recording){
		.counts.frequency = 1000000000,
		.next = { .time = run->start_time, .weight = run->events[0].period },
	};
	assert_ok(result_directory_init(&recording->directory, "r@@@", ""));
	result_writer_init(&recording->writer, &recording->directory, run);
	recording_thread(recording, 100, 100, "app", "app");
}

void recording_abandon(struct recording *recording)
{
	ck_assert(result_writer_flush(&recording->writer));
	result_writer_deinit(&recording->writer);
	result_directory_deinit(&recording->directory);
}

void recording_finish(struct recording *recording)
{
	struct result_counts *counts = &recording->counts;

	counts->time = recording->next.time;
	counts->taken = counts->stored + counts->lost + counts->filtered;
	result_add_counts(&recording->writer, counts);
	result_add_end(&recording->writer, "the time was up");
	recording_abandon(recording);
}

void recording_thread(struct recording *recording, uint32_t pid, uint32_t tid, const char *process,
		      const char *thread)
{
	recording->next.thread = result_add_thread(&recording->writer,
						   &(struct result_thread){ pid, tid, pid, tid, 1,
									    process, thread });
}

void recording_module(struct recording *recording, uint32_t id, enum result_module_kind kind,
		      const char *path)
{
	result_add_module(&recording->writer, &(struct result_module){ id, kind, path });
}

/* Returns the hash, which lasts until the next call. */
static const char *store(struct recording *recording, const struct buffer *bytes)
{
	static char hash[RESULT_HASH_LENGTH + 1];
	struct result_upload upload;

	result_upload_init(&upload, &recording->directory);
	result_upload_append(&upload, bytes->items, bytes->count);
	ck_assert_int_eq(result_upload_commit(&upload, hash), 0);
	result_upload_deinit(&upload);
	return hash;
}

static const char *store_file(struct recording *recording, const char *path)
{
	CLEANUP(buffer_deinit) struct buffer bytes = {};
	AUTO_CLOSE int fd = open(path, O_RDONLY);

	ck_assert_int_eq(file_read_all(fd, MAX_OUTPUT, &bytes), 0);
	return store(recording, &bytes);
}

void recording_content(struct recording *recording, uint32_t module, const char *path)
{
	result_add_content(&recording->writer,
			   &(struct result_content){ module, store_file(recording, path) });
}

void recording_debug_file(struct recording *recording, uint32_t module, const char *path)
{
	result_add_content(&recording->writer,
			   &(struct result_content){ module,
						     .debug_hash = store_file(recording, path) });
}

void record_file(const char *path, const char *debug_path, uint64_t offset, size_t count)
{
	struct result_run run = plain_run();
	struct recording recording;

	recording_start(&recording, &run);
	recording_module(&recording, 1, RESULT_MODULE_FILE, path);
	recording_content(&recording, 1, path);
	if (debug_path)
		recording_debug_file(&recording, 1, debug_path);
	recording_samples(&recording, 1, offset, count);
	recording_finish(&recording);
}

/* Like a frame that was streamed, this one does not state its size. */
void recording_kallsyms(struct recording *recording, uint32_t module, const char *symbols)
{
	CLEANUP(buffer_deinit) struct buffer packed = {};
	ZSTD_CCtx *compressor = ZSTD_createCCtx();

	vector_reserve(&packed, ZSTD_compressBound(strlen(symbols)));
	ZSTD_CCtx_setParameter(compressor, ZSTD_c_contentSizeFlag, 0);
	packed.count = ZSTD_compress2(compressor, packed.items, packed.capacity, symbols,
				      strlen(symbols));
	ZSTD_freeCCtx(compressor);
	ck_assert(!ZSTD_isError(packed.count));
	result_add_content(&recording->writer,
			   &(struct result_content){ module, store(recording, &packed) });
}

void recording_samples(struct recording *recording, uint32_t module, uint64_t offset, size_t count)
{
	recording->next.stack = result_intern_stack(
		&recording->writer,
		&(struct result_stack){ RESULT_NO_CALLERS, RESULT_STACK_LEAF_ONLY, 1,
					&(struct result_frame){ module, offset } });
	recording_repeat(recording, count);
}

void recording_alphabet(struct recording *recording)
{
	char symbols[1024], *end = symbols;

	for (int letter = 'a'; letter <= 'z'; letter++)
		end += sprintf(end, "%x T %c\n", letter * LETTER_SIZE, letter);
	recording_module(recording, 1, RESULT_MODULE_KERNEL, "");
	recording_kallsyms(recording, 1, symbols);
}

uint32_t recording_letters(struct recording *recording, uint32_t callers, uint32_t end,
			   const char *letters)
{
	size_t depth = strlen(letters);
	AUTO_FREE struct result_frame *frames = xcalloc(depth, sizeof(*frames));

	for (size_t i = 0; i < depth; i++)
		frames[depth - 1 - i] = (struct result_frame){ 1,
							       (uint64_t)letters[i] * LETTER_SIZE };
	recording->next.stack = result_intern_stack(
		&recording->writer, &(struct result_stack){ callers, end, depth, frames });
	return recording->next.stack;
}

void recording_repeat(struct recording *recording, size_t count)
{
	recording->counts.stored += count;
	while (count--) {
		recording->next.time += MILLISECOND;
		result_add_sample(&recording->writer, &recording->next);
	}
}

uint64_t offset_of_function(const char *path, const char *function)
{
	uint64_t offset =
		strtoull(shell_output("LC_ALL=C objdump -dF %s | grep -F ' <%s> (File Offset' | "
				      "sed -n 's/.*Offset: \\(.*\\)):$/\\1/p'",
				      path, function),
			 NULL, 16);

	ck_assert_msg(offset, "%s has no %s", path, function);
	return offset;
}

static struct error *show_quietly(const struct show_options *options)
{
	AUTO_CLOSE int file = open("err", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	AUTO_CLOSE int saved = dup(STDERR_FILENO);
	struct error *error;

	dup2(file, STDERR_FILENO);
	error = options->export_format ? show_export(options) : show_report(options);
	dup2(saved, STDERR_FILENO);
	return error;
}

const char *shown(struct show_options options, const char *groups, const char *filters)
{
	AUTO_CLOSE int fd = -1;

	options.output = "out";
	text_split(groups ?: "", "", &options.groups);
	text_split(filters ?: "", " ", &options.filters);
	assert_ok(show_quietly(&options));
	strings_deinit(&options.groups);
	strings_deinit(&options.filters);
	fd = open("out", O_RDONLY);
	return read_all(fd);
}

const char *samples_by(const char *groups, const char *filters)
{
	shown((struct show_options){ .report = "hotspots", .format = "csv" }, groups, filters);
	return shell_output("python3 -Sc \"import csv\n"
			    "head, *rows = csv.reader(open('out', encoding='utf-8', newline=''))\n"
			    "for row in rows:\n"
			    "  assert len(row) == len(head)\n"
			    "  line = '|'.join(row[:head.index('Samples') + 1]) + chr(10)\n"
			    "  open(1, 'wb', closefd=False).write(line.encode())\"");
}

const char *csv_columns(const char *columns)
{
	return shell_output("python3 -Sc \"import csv\n"
			    "head, *rows = csv.reader(open('out', encoding='utf-8', newline=''))\n"
			    "for row in rows:\n"
			    "  assert len(row) == len(head) == len(set(head))\n"
			    "  line = '|'.join(row[head.index(c)] for c in '%s'.split(','))\n"
			    "  open(1, 'wb', closefd=False).write((line + chr(10)).encode())\"",
			    columns);
}

const char *json_query(const char *report, const char *expression)
{
	shown((struct show_options){ .report = report, .format = "json" }, NULL, NULL);
	return json_in_output(expression);
}

const char *json_in_output(const char *expression)
{
	return shell_output("python3 -Sc \"import json\n"
			    "j = json.load(open('out', encoding='ascii'))\n"
			    "print(ascii((%s)), end='')\"",
			    expression);
}
