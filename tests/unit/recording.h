/* SPDX-License-Identifier: GPL-2.0-only */
/* Making results with the real writer, and looking at them as a user does. */
#ifndef TESTS_RECORDING_H
#define TESTS_RECORDING_H

#include "cli/show.h"
#include "result/store.h"
#include "result/writer.h"
#include "tests/unit/unit.h"

#define ALL_MODES (RESULT_EVENT_USER | RESULT_EVENT_KERNEL)

struct recording {
	struct result_directory directory;
	struct result_writer writer;
	struct result_counts counts;
	struct result_sample next; /* the thread, CPU, event and weight of coming samples */
};

/* Moves the test into an empty directory, and away from the user's debuginfod servers. */
void enter_scratch(void);

/* Runs a shell command, which must succeed. Returns its output, which lasts until the next call. */
PRINTF_LIKE(1) const char *shell_output(const char *format, ...);
void put_file(const char *path, const char *text);

/* A run of the pmu sampler with one event, cycles, and a nominal 2 GHz. */
struct result_run plain_run(void);

/* Starts the next result in the current directory, with a thread "app" of pid 100. */
void recording_start(struct recording *recording, const struct result_run *run);

/* Writes the sample counts, ends the result and closes it. */
void recording_finish(struct recording *recording);

/* Closes the result with no more records, as a kill would. */
void recording_abandon(struct recording *recording);

/* Makes this the thread of coming samples. */
void recording_thread(struct recording *recording, uint32_t pid, uint32_t tid, const char *process,
		      const char *thread);
void recording_module(struct recording *recording, uint32_t id, enum result_module_kind kind,
		      const char *path);

/* Store the file at @path, or the text @symbols, as the content of @module. */
void recording_content(struct recording *recording, uint32_t module, const char *path);
void recording_kallsyms(struct recording *recording, uint32_t module, const char *symbols);

/* Stores the file at @path as a debug file of @module. */
void recording_debug_file(struct recording *recording, uint32_t module, const char *path);

/* Makes a whole result: @count samples at @offset in the file at @path, with its debug file if any. */
void record_file(const char *path, const char *debug_path, uint64_t offset, size_t count);

void recording_samples(struct recording *recording, uint32_t module, uint64_t offset, size_t count);

/* Defines module 1 as a kernel whose functions are called a to z. */
void recording_alphabet(struct recording *recording);

/* Adds a stack of those, written from the outermost, and makes it that of coming samples. */
uint32_t recording_letters(struct recording *recording, uint32_t callers, uint32_t end,
			   const char *letters);

/* Adds @count samples, a millisecond apart. */
void recording_repeat(struct recording *recording, size_t count);

/* Where objdump finds @function in the file at @path. */
uint64_t offset_of_function(const char *path, const char *function);

/*
 * Runs the report or export that @options ask for, with one -group-by value and space-separated
 * filters, each of which may be NULL. Leaves the files "out" and "err", and returns the first.
 */
const char *shown(struct show_options options, const char *groups, const char *filters);

/* The CSV hotspots' columns up to and including Samples, without the header. */
const char *samples_by(const char *groups, const char *filters);

/* Of the CSV in "out", the comma-separated @columns, joined by | and without the header. */
const char *csv_columns(const char *columns);

/* What a Python expression gives, where `j` is the JSON of @report. */
const char *json_query(const char *report, const char *expression);

/* The same for the JSON in "out". */
const char *json_in_output(const char *expression);

#define assert_contains(text, part)                                                      \
	do {                                                                             \
		const char *whole = (text);                                              \
                                                                                         \
		ck_assert_msg(strstr(whole, part), "no '%s' in:\n%.3000s", part, whole); \
	} while (0)

#endif
