/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading a result, which may be cut short, damaged, crafted or still growing. Whatever is valid is
 * passed on and the rest is accounted for. Nothing outside the directory is ever opened.
 */
#ifndef RESULT_READER_H
#define RESULT_READER_H

#include "base/buffer.h"
#include "base/error.h"
#include "result/format.h"

/* No count in a valid result comes near this, so a few can be added without overflow. */
#define RESULT_MAX_COUNT (UINT64_C(1) << 60)
#define RESULT_MAX_TEXT_LENGTH (64 << 10)
#define RESULT_MAX_STACK_DEPTH (1 << 16)
#define RESULT_MAX_LINES (1 << 16)

struct result_segment {
	bool added; /* after the collection; these are numbered by themselves, and come last */
	uint32_t number;
	uint64_t size; /* when the result was opened, so that every reading sees the same */
};

struct result_reader {
	char *path;
	int segments;
	int files;
	VECTOR(struct result_segment) list; /* in order */
	bool damaged; /* the version file, or the run of segments */
	struct result_run run; /* has no events until a valid chunk has been read */
	struct buffer run_record; /* holds the run's texts */
};

/*
 * Callbacks, any of which may be NULL. What they are given lasts only for the call. Events and
 * CPUs are in range, but the record that defines a thread, stack or module may have been lost.
 * A stack has at least one frame; its callers and its ending may be any number.
 */
struct result_visitor {
	void (*segment)(void *context); /* the numbers of threads, stacks and labels start anew */
	void (*thread)(void *context, uint32_t number, const struct result_thread *thread);
	void (*stack)(void *context, uint32_t number, const struct result_stack *stack);
	void (*sample)(void *context, const struct result_sample *sample);
	/* Wherever something could not be read, this also gets a GAP with the time 0. */
	void (*switched)(void *context, const struct result_switch *event);
	void (*label)(void *context, uint32_t number, const struct result_label *label);
	void (*thread_event)(void *context, const struct result_track_event *event);
	void (*open_events)(void *context, uint64_t lost); /* see result_begin_open_events() */
	void (*collection_event)(void *context, const struct result_label *label,
				 const struct result_track_event *event);
	void (*cgroup)(void *context, const struct result_cgroup *cgroup);
	void (*module)(void *context, const struct result_module *module);
	void (*content)(void *context, const struct result_content *content);
	void (*code)(void *context, const struct result_code *code);
	void (*counts)(void *context,
		       const struct result_counts *counts); /* as they were written */
	void (*share)(void *context, const struct result_share *share);
	void (*account)(void *context, const struct result_account *account);
	void (*note)(void *context, const char *text);
	void (*end)(void *context, const char *reason);
};

struct result_outcome {
	/* taken = stored + lost + filtered. Right only if the visitor took samples. */
	struct result_counts counts;
	struct result_window window; /* the first, which the counts are net of; or zeroed */
	bool ended; /* the collector said why it stopped */
	bool damaged; /* something that was written could not be read */
};

/* Opens the result at @path, or the latest in the current directory if that is NULL. */
MUST_CHECK struct error *result_reader_init(struct result_reader *reader, const char *path);
void result_reader_deinit(struct result_reader *reader);

/* Streams every valid record to @visitor, in the order written. May be called again. */
MUST_CHECK struct error *result_read(struct result_reader *reader,
				     const struct result_visitor *visitor, void *context,
				     struct result_outcome *outcome);

/* These return a descriptor or a negative errno, which is -EBADMSG for a damaged file. */
int result_reader_open_segment(const struct result_reader *reader,
			       const struct result_segment *segment);
int result_reader_open_file(const struct result_reader *reader, const char *hash);

/* Whether such an errno tells of the result itself, rather than of this process's limits. */
bool result_is_damage(int code);

#endif
