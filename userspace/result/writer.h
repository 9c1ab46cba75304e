/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing a result's segments. Adding only fills a buffer; result_writer_flush() makes it last.
 * Nothing has to be closed: whatever was flushed can be read, however the writer dies.
 *
 * A segment stands alone. When result_writer_segment_is_full(), the caller starts the next one,
 * and from then on defines anew each thread, module and stack that it uses.
 */
#ifndef RESULT_WRITER_H
#define RESULT_WRITER_H

#include <zstd.h>

#include "base/error.h"
#include "base/pool.h"
#include "result/directory.h"
#include "result/format.h"

/* The most that one sample takes in a batch. */
#define RESULT_SAMPLE_MAX_SIZE (5 * VARINT_MAX_SIZE)
#define RESULT_BATCH_SIZE (256 << 10)

struct result_batch {
	struct buffer bytes;
	uint64_t last_time;
};

struct result_writer {
	const struct result_directory *directory;
	ZSTD_CCtx *compressor;
	struct error *error; /* the first failed write; nothing is written after it */
	int fd;
	uint32_t segment; /* counts from 1 */
	uint32_t thread_count;
	uint64_t bytes_written;
	uint64_t sample_count;
	struct pool stacks;
	struct buffer records; /* of the next chunk */
	size_t run_size; /* the run's record stays at their start, to open every chunk */
	struct buffer payload;
	struct buffer packed;
	/* The batch of samples being built, and what its next sample is coded against. */
	uint8_t *batch;
	uint8_t *batch_end;
	uint64_t last_time;
	uint64_t last_weights[RESULT_MAX_EVENTS];
	uint64_t batch_start; /* how many samples came before it */
	struct buffer sections; /* of its samples */
	struct result_batch switches;
	struct result_batch thread_events;
	uint32_t label_count;
};

/* Starts the first segment. @directory must outlive the writer. */
void result_writer_init(struct result_writer *writer, const struct result_directory *directory,
			const struct result_run *run);

/* Starts one segment called @name, beside those of the run whose record is @run_record. */
void result_writer_init_beside(struct result_writer *writer,
			       const struct result_directory *directory,
			       const struct buffer *run_record, const char *name);

/* Starts, in @directory, a segment with the run and the number of the one that @model is writing. */
void result_writer_init_instead(struct result_writer *writer,
				const struct result_directory *directory,
				const struct result_writer *model);
void result_writer_deinit(struct result_writer *writer);

/* Whether the segment's dictionaries have reached the size that bounds the writer's memory. */
bool result_writer_segment_is_full(const struct result_writer *writer);
void result_writer_next_segment(struct result_writer *writer);

/* These two return a number that is good until the segment ends. */
uint32_t result_add_thread(struct result_writer *writer, const struct result_thread *thread);
uint32_t result_intern_stack(struct result_writer *writer, const struct result_stack *stack);

void result_add_cgroup(struct result_writer *writer, const struct result_cgroup *cgroup);
void result_add_module(struct result_writer *writer, const struct result_module *module);
void result_add_content(struct result_writer *writer, const struct result_content *content);
void result_add_code(struct result_writer *writer, const struct result_code *code);
void result_add_counts(struct result_writer *writer, const struct result_counts *counts);
void result_add_window(struct result_writer *writer, const struct result_window *window);
void result_add_account(struct result_writer *writer, const struct result_account *account);
void result_add_share(struct result_writer *writer, const struct result_share *share);

/* Its threads and its stack must be defined already. Fields that its kind lacks are ignored. */
void result_add_switch(struct result_writer *writer, const struct result_switch *event);

/* Returns a number that is good until the segment ends. */
uint32_t result_add_label(struct result_writer *writer, const struct result_label *label);

/* A track event of a thread or its process. Its thread and its label must be defined already. */
void result_add_thread_event(struct result_writer *writer, const struct result_track_event *event);

/*
 * Begins a new snapshot of the spans that are open: those added with RESULT_TRACK_OPEN so far no
 * longer count. @lost is how many events were lost since the last snapshot.
 */
void result_begin_open_events(struct result_writer *writer, uint64_t lost);

/* A track event of the whole collection. Its record has its label too, and so stands alone. */
void result_add_collection_event(struct result_writer *writer, const struct result_label *label,
				 const struct result_track_event *event);

/* A warning that every report of this result repeats. */
void result_add_note(struct result_writer *writer, const char *text);

/* Labels a moment on the samples' clock. @text may be NULL or "". */
static inline void result_add_mark(struct result_writer *writer, uint64_t time, const char *text)
{
	result_add_collection_event(writer, &(struct result_label){ RESULT_TRACK_MARK, "", text },
				    &(struct result_track_event){ time, time });
}

/*
 * Sampling was paused from @begin until @end. Pauses may overlap, so one that still lasts can be
 * added again and again with a later end.
 */
static inline void result_add_pause(struct result_writer *writer, uint64_t begin, uint64_t end)
{
	result_add_collection_event(writer, &(struct result_label){ RESULT_TRACK_PAUSE },
				    &(struct result_track_event){ begin, end });
}

/* Marks the result complete, and says in words why the collection stopped. */
void result_add_end(struct result_writer *writer, const char *reason);

/* Writes all that was added as one chunk. Returns whether every write so far has succeeded. */
bool result_writer_flush(struct result_writer *writer);

/* Only for result_add_sample(). */
void result_add_sections(struct result_writer *writer, struct cursor sections);

/* Inline, since it is most of what the collector does for a sample. */
static inline void result_add_sample(struct result_writer *writer,
				     const struct result_sample *sample)
{
	bool new_weight;
	uint8_t *out;

	if (unlikely(sample->sections.left))
		result_add_sections(writer, sample->sections);
	new_weight = sample->weight != writer->last_weights[sample->event];
	out = step_encode(writer->batch_end, writer->last_time, sample->time);
	out = varint_encode(out,
			    (sample->cpu * RESULT_MAX_EVENTS + sample->event) * 2 + new_weight);
	out = varint_encode(out, sample->thread);
	out = varint_encode(out, sample->stack);
	if (unlikely(new_weight)) {
		out = varint_encode(out, sample->weight);
		writer->last_weights[sample->event] = sample->weight;
	}
	writer->last_time = sample->time;
	writer->sample_count++;
	writer->batch_end = out;
	if (unlikely(out >= writer->batch + RESULT_BATCH_SIZE))
		result_writer_flush(writer);
}

#endif
