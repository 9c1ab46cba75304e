// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/dump.h"

#include <elf.h>

#include "procfs/proc.h"
#include "runtime/jit/dump_lines.h"

#define MAGIC 0x4a695444
#define FLAG_TICKS 1
#define MAX_DEBUG_SIZE (4 << 20)
#define MAX_NEW_RECORDS (1 << 24) /* at one look */
#define CALIBRATION_TIME (100 * MILLISECOND)
#define CLOCK_SLACK SECOND

struct file_header {
	uint32_t magic;
	uint32_t version;
	uint32_t size;
	uint32_t machine;
	uint32_t padding;
	uint32_t pid;
	uint64_t time;
	uint64_t flags;
};

enum record_type {
	RECORD_LOAD = 0,
	RECORD_MOVE = 1,
	RECORD_DEBUG = 2,
};

struct record_header {
	uint32_t type;
	uint32_t size;
	uint64_t time;
};

/* What precedes the address: the pid, the tid and a virtual address. */
#define IDS_SIZE 16
#define LOAD_SIZE (sizeof(struct record_header) + IDS_SIZE + 24 + JIT_MAX_NAME_LENGTH)

static struct clock_moment moment(void)
{
	struct clock_moment now = clock_moment(CLOCK_MONOTONIC);

	now.time -= proc_own_clock_offset();
	return now;
}

void jit_dump_init(struct jit_dump *dump, struct jit_process *process, struct jit_outbox *outbox)
{
	*dump = (struct jit_dump){};
	jit_file_init(&dump->file, process, outbox,
		      xasprintf("jit-%u.dump", process->target.inner_pid));
	dump->first = moment();
}

/* Returns how long ago @stamp was, which is negative for the future. */
static double age_of(const struct jit_dump *dump, uint64_t stamp)
{
	if (!dump->counts_ticks)
		return (double)(int64_t)(dump->now.time + dump->file.process->clock_offset - stamp);
	return (double)(int64_t)(dump->now.ticks - stamp) *
	       (double)(dump->now.time - dump->first.time) /
	       (double)(dump->now.ticks - dump->first.ticks);
}

/* Times that are on some other clock are no better than a map's. */
static void set_time(struct jit_dump *dump, uint64_t stamp, struct jit_name *name)
{
	double age = age_of(dump, stamp);
	bool is_odd = !stamp || !(age >= -(double)CLOCK_SLACK &&
				  age <= (double)(dump->now.time + CLOCK_SLACK));

	if (is_odd && !dump->has_odd_times)
		jit_send_note(dump->file.outbox,
			      "%s has times of an unknown clock, so it is read as a perf map is",
			      dump->file.name);
	dump->has_odd_times |= is_odd;
	name->time = dump->now.time - (is_odd ? 0 : MIN((uint64_t)MAX(age, 0), dump->now.time));
	name->flags = is_odd ? RESULT_CODE_UNTIMED | RESULT_CODE_PREDATES : 0;
	if (dump->lists_old_code)
		name->flags |= RESULT_CODE_PREDATES;
}

static void take_lines(struct jit_dump *dump, struct jit_name *name)
{
	struct buffer *record = &dump->debug_record;
	size_t skipped = sizeof(struct record_header);

	if (record->count > skipped)
		jit_dump_take_lines(name, record->items + skipped, record->count - skipped,
				    dump->file.process->target.runtime == JIT_RUNTIME_NODE,
				    &dump->lines);
	record->count = 0;
}

static struct cursor read_record(struct jit_dump *dump, struct buffer *record, size_t size)
{
	record->count = 0;
	vector_reserve(record, size + 1);
	record->count = jit_file_read(&dump->file, record->items, size);
	record->items[record->count] = 0;
	return cursor_over(record->items, record->count + 1);
}

/* Returns whether it was valid. The code's bytes are left unread. */
static bool take_code(struct jit_dump *dump, const struct record_header *header)
{
	struct cursor in = read_record(dump, &dump->record, MIN(header->size, LOAD_SIZE));
	struct jit_name name = { .name = "" };

	cursor_bytes(&in, sizeof(*header) + IDS_SIZE);
	if (header->type == RECORD_MOVE)
		name.moved_from = cursor_u64(&in);
	name.start = cursor_u64(&in);
	name.size = cursor_u64(&in);
	cursor_u64(&in);
	if (header->type == RECORD_LOAD) {
		name.name = cursor_string(&in);
		take_lines(dump, &name);
	}
	if (in.failed)
		return false;
	set_time(dump, header->time, &name);
	if (name.size)
		jit_send_name(dump->file.outbox, &name);
	return true;
}

/* Returns whether there may be more. Zeros are room that has not been written yet. */
static bool take_record(struct jit_dump *dump)
{
	struct jit_file *file = &dump->file;
	struct record_header header;

	if (jit_file_read(file, &header, sizeof(header)) < sizeof(header) ||
	    (!header.size && !header.time) ||
	    file->offset + header.size > (uint64_t)file->status.st_size)
		return false;
	if (header.size < sizeof(header) ||
	    (header.type <= RECORD_MOVE && !take_code(dump, &header))) {
		jit_file_abandon(file, "has a malformed record");
		return false;
	}
	if (header.type == RECORD_DEBUG)
		read_record(dump, &dump->debug_record,
			    header.size <= MAX_DEBUG_SIZE ? header.size : 0);
	file->offset += header.size;
	return !file->outbox->is_closed;
}

static bool take_header(struct jit_dump *dump)
{
	struct file_header header;

	if (jit_file_read(&dump->file, &header, sizeof(header)) < sizeof(header))
		return false;
	if (header.magic != MAGIC || header.size < sizeof(header) ||
	    (header.machine != EM_X86_64 && header.machine != EM_386 && header.machine)) {
		jit_file_abandon(&dump->file, "is not a jitdump of this machine");
		return false;
	}
	dump->counts_ticks = header.flags & FLAG_TICKS;
	if (dump->counts_ticks)
		clock_sleep(CALIBRATION_TIME);
	dump->file.offset = header.size;
	return true;
}

void jit_dump_follow(struct jit_dump *dump)
{
	jit_file_find(&dump->file);
	if (!jit_file_look(&dump->file) || (!dump->file.offset && !take_header(dump)))
		return;
	dump->now = moment();
	for (size_t count = 0; take_record(dump); count++) {
		if (count == MAX_NEW_RECORDS) {
			jit_file_abandon(&dump->file, "has over 16 million records");
			break;
		}
		if (!(count % 4096))
			jit_outbox_flush(dump->file.outbox);
	}
	jit_file_note_offset(&dump->file);
}
