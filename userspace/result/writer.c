// SPDX-License-Identifier: GPL-2.0-only
/* Putting records into chunks, and chunks into segments. */
#include "result/writer.h"

#include <errno.h>
#include <xxhash.h>

#include "base/file.h"
#include "result/encode.h"

/* Times are close to random, so a harder search for matches buys little. */
#define COMPRESSION_LEVEL 1

#define RECORDS_FLUSH_SIZE (1 << 20)
#define SEGMENT_MAX_STACK_BYTES (2 << 20)
#define SEGMENT_MAX_THREADS (1 << 16)
#define SEGMENT_MAX_LABELS (1 << 18)

void result_finish_record(struct result_writer *writer, enum result_record_type type)
{
	result_section_add(&writer->records, type, writer->payload.items, writer->payload.count);
	writer->payload.count = 0;
	if (writer->records.count >= writer->run_size + RECORDS_FLUSH_SIZE)
		result_writer_flush(writer);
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
	result_close_batches(writer);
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
	result_encode_run(writer, run);
	result_writer_next_segment(writer);
}

void result_writer_init_beside(struct result_writer *writer,
			       const struct result_directory *directory,
			       const struct buffer *run_record, const char *name)
{
	prepare(writer, directory);
	result_section_add(&writer->records, RESULT_RECORD_RUN, run_record->items,
			   run_record->count);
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
	buffer_deinit(&writer->sections);
	buffer_deinit(&writer->switches.bytes);
	buffer_deinit(&writer->thread_events.bytes);
	free(writer->batch);
}
