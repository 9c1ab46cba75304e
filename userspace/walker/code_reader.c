// SPDX-License-Identifier: GPL-2.0-only
#include "walker/code_reader.h"

#include <sys/socket.h>
#include <xxhash.h>

#include "base/clock.h"
#include "binary/copier.h"
#include "binary/locate.h"
#include "procfs/proc.h"
#include "unwind/lookahead.h"

#define CHUNK_SIZE (16 << 10)
#define REPLY_SIZE (CHUNK_SIZE + INSTRUCTION_MAX_SIZE + 1)
#define CHUNK_BITS 10
#define FRAME_BITS 14
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* Generated code may be replaced in place, but seldom is while it is hot. */
#define GENERATED_LIFE SECOND

/* Waiting takes at most this part of the collector's time, and this long at once. */
#define WAITING_PART 4
#define LONGEST_WAIT (200 * MILLISECOND)
#define STALL_TIME (5 * SECOND)

struct request {
	uint64_t start;
	uint32_t size;
	uint32_t pid;
	bool is_in_file; /* which outlasts the process */
	uint64_t offset;
	struct copy_request file;
};

/* What one mapping has of an aligned piece of memory, and then enough for an instruction. */
struct code_chunk {
	uint64_t owner;
	uint64_t start;
	uint64_t time; /* when it was last asked for */
	uint32_t size;
	uint8_t bytes[CHUNK_SIZE + INSTRUCTION_MAX_SIZE];
};

struct known_frame {
	uint64_t owner;
	uint64_t address;
	uint64_t time;
	struct frame frame;
};

struct search {
	struct lookahead lookahead;
	struct code_reader *reader;
	const struct space *space;
	const struct sampdrv_sample *sample;
	const struct code_chunk *chunk; /* the last that was used */
	bool lacked_code;
};

void code_reader_deinit(struct code_reader *reader)
{
	worker_deinit(&reader->worker, WORKER_GRACE);
	vector_deinit(&reader->stalled_cgroups);
	free(reader->chunks);
	free(reader->frames);
}

static size_t read_code(int files, const struct request *request, uint8_t *bytes)
{
	struct stat status;
	AUTO_CLOSE int file = request->is_in_file ? locate_content(files, &request->file, &status) :
						    -1;
	ssize_t size = pread(file, bytes, request->size, (off_t)request->offset);

	return size > 0 ? (size_t)size :
			  proc_read_memory(request->pid, request->start, bytes, request->size);
}

/* A reply ends with a byte of its own, since an empty one would look like the channel's end. */
static void serve(int channel, const void *context)
{
	static uint8_t bytes[REPLY_SIZE];
	const int *files = context;

	for (struct request request; channel_receive(channel, &request, sizeof(request), NULL);)
		send(channel, bytes, read_code(*files, &request, bytes) + 1, MSG_NOSIGNAL);
}

/*
 * Waits for the reply to the open request, for as long as the budget for waiting allows. Returns
 * how many bytes of code it has put in @bytes, which has room for one more than @size.
 */
static size_t await_reply(struct code_reader *reader, void *bytes, size_t size)
{
	uint64_t began = clock_now(), debt = MAX(reader->waited_until, began) - began;
	ssize_t got;

	worker_wait(&reader->worker, LONGEST_WAIT - MIN(debt / WAITING_PART, LONGEST_WAIT));
	reader->waited_until = began + debt + (clock_now() - began) * WAITING_PART;
	got = worker_receive(&reader->worker, bytes, size + 1, NULL);
	if (got > 0) {
		worker_expect(&reader->worker, 0);
		return got - 1;
	}
	if (got != WORKER_PENDING) {
		vector_push(&reader->stalled_cgroups, reader->asked_cgroup);
		worker_stop(&reader->worker);
	}
	return 0;
}

static bool has_stalled(const struct code_reader *reader, uint64_t cgroup)
{
	vector_for_each(stalled, &reader->stalled_cgroups)
		if (*stalled == cgroup)
			return true;
	return false;
}

/* Returns whether a worker is free for a request. A late reply to an earlier one is dropped. */
static bool prepare_worker(struct code_reader *reader, uint64_t cgroup)
{
	const int *files = &reader->directory->files;
	struct worker *worker = &reader->worker;
	char dropped;

	if (worker->deadline)
		await_reply(reader, &dropped, 0);
	if (worker->deadline || has_stalled(reader, cgroup))
		return false;
	return worker->pid || (worker_reap(worker) < WORKER_MANY_STUCK &&
			       worker_start(worker, &(struct worker_spec){ "runsa-reader", serve,
									   files, files, 1 }));
}

/* Returns how many of the @size bytes at @start it got. */
static size_t fetch(struct search *search, const struct mapping *mapping, uint64_t start,
		    uint8_t bytes[static REPLY_SIZE], size_t size)
{
	struct code_reader *reader = search->reader;
	const struct sampdrv_sample *sample = search->sample;
	struct request request = { start, size, sample->pid,
				   mapping->module && mapping->module->kind == RESULT_MODULE_FILE,
				   start - mapping->bias };

	if (reader->is_direct)
		return proc_read_memory(sample->tid, start, bytes, size);
	if (!prepare_worker(reader, sample->cgroup))
		return 0;
	if (request.is_in_file)
		request.file = copy_job_request(&(struct copy_job){
			mapping->module, mapping->start, mapping->end, sample->pid, sample->tid });
	worker_send(&reader->worker, &request, sizeof(request), -1);
	worker_expect(&reader->worker, STALL_TIME);
	reader->asked_cgroup = sample->cgroup;
	return await_reply(reader, bytes, size);
}

/*
 * Generated code is its address space's, and a file's is the same wherever that has the same bias.
 */
static uint64_t owner_of(const struct space *space, const struct mapping *mapping)
{
	if (mapping_is_generated(mapping))
		return space->id * GOLDEN_RATIO;
	return XXH3_64bits_withSeed(&mapping->module->identity, sizeof(mapping->module->identity),
				    mapping->bias);
}

static size_t slot_of(uint64_t owner, uint64_t address, int bits)
{
	return (owner + address) * GOLDEN_RATIO >> (64 - bits);
}

/* Once its process has gone, the code that was read last has to do. */
static const struct code_chunk *find_chunk(struct search *search, const struct mapping *mapping,
					   uint64_t address)
{
	uint64_t owner = owner_of(search->space, mapping), aligned = address - address % CHUNK_SIZE;
	uint64_t start = MAX(aligned, mapping->start);
	struct code_chunk *chunk = &search->reader->chunks[slot_of(owner, start, CHUNK_BITS)];
	bool is_same = chunk->owner == owner && chunk->start == start;
	bool is_good = is_same && address - start < chunk->size;
	static const struct code_chunk nothing;
	uint8_t bytes[REPLY_SIZE];
	size_t size;

	if (is_same &&
	    (chunk->time > search->sample->time || (is_good && !mapping_is_generated(mapping))))
		return chunk;
	if (!search->reader->fetches_left)
		return &nothing;
	search->reader->fetches_left--;
	size = MIN(aligned + sizeof(chunk->bytes), mapping->end) - start;
	size = fetch(search, mapping, start, bytes, size);
	memcpy(chunk->bytes, bytes, size);
	chunk->size = size || !is_same ? size : chunk->size;
	chunk->owner = owner;
	chunk->start = start;
	chunk->time = search->reader->time;
	return chunk;
}

static struct cursor code_at(struct lookahead *lookahead, uint64_t address)
{
	struct search *search = container_of(lookahead, struct search, lookahead);
	const struct code_chunk *chunk = search->chunk;
	struct code_reader *reader = search->reader;

	if (!chunk || address < chunk->start ||
	    address - chunk->start + INSTRUCTION_MAX_SIZE > chunk->size) {
		const struct mapping *mapping = space_find(search->space, address);

		if (!mapping)
			return (struct cursor){};
		reader->chunks = reader->chunks ?:
						  xcalloc(1 << CHUNK_BITS, sizeof(*reader->chunks));
		chunk = search->chunk = find_chunk(search, mapping, address);
		search->lacked_code |= address - chunk->start >= chunk->size;
	}
	return cursor_from(cursor_over(chunk->bytes, chunk->size), address - chunk->start);
}

struct frame code_reader_look_ahead(struct code_reader *reader, const struct space *space,
				    const struct sampdrv_sample *sample, uint64_t address)
{
	struct search search = {
		{ code_at, .steps_left = reader->steps_left, true }, reader, space, sample
	};
	const struct mapping *mapping = space_find(space, address);
	struct known_frame *known;
	struct frame frame;
	uint64_t owner;
	bool is_same;

	if (!mapping)
		return (struct frame){};
	reader->frames = reader->frames ?: xcalloc(1 << FRAME_BITS, sizeof(*reader->frames));
	owner = owner_of(space, mapping);
	known = &reader->frames[slot_of(owner, address, FRAME_BITS)];
	is_same = known->owner == owner && known->address == address;
	if (is_same &&
	    (!mapping_is_generated(mapping) || sample->time < known->time + GENERATED_LIFE))
		return known->frame;
	frame = lookahead_find_frame(&search.lookahead, address);
	reader->steps_left = search.lookahead.steps_left;
	if (!frame_is_known(&frame) && (search.lacked_code || !reader->steps_left))
		return is_same ? known->frame : frame;
	*known = (struct known_frame){ owner, address, sample->time, frame };
	return frame;
}

bool code_reader_finds(struct code_reader *reader, const struct space *space,
		       const struct sampdrv_sample *sample, uint64_t address, const char *bytes,
		       size_t size)
{
	struct search search = { .reader = reader, space, sample };
	struct cursor code = code_at(&search.lookahead, address);
	const void *found = cursor_bytes(&code, size);

	return found && !memcmp(found, bytes, size);
}
