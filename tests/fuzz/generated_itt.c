// SPDX-License-Identifier: GPL-2.0-only
/*
 * An instrumented program's shared buffer, under the real recorder. Each part of an input is a
 * step: the program writes to its shared buffer, or the collector does something.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "runtime/itt/itt.h"
#include "runtime/itt/program.h"
#include "runtime/jit/jit.h"
#include "tests/fuzz/generated.h"
#include "tests/fuzz/stand_ins.h"

#define SPACE 1
#define MOST_STEPS 40
#define STEP_TIME (10 * MILLISECOND)
#define AT(milliseconds) (STAND_IN_EPOCH + (milliseconds)*MILLISECOND)

/* Where one has a number, that is its next two bytes. */
enum step {
	STEP_HEADER = 'H',
	STEP_TEXT = 'X',
	STEP_CODE = 'C',
	STEP_ENTRIES = 'T', /* from that number on */
	STEP_SLOT = 'S', /* the start of the one with that number */
	STEP_RECORDS = 'R', /* these are added to that slot's ring */
	STEP_ATTACH = 'a',
	STEP_DRAIN = 'd',
	STEP_SNAPSHOT = 'r',
	STEP_SEGMENT = 'g',
	STEP_PAUSE = 'p',
	STEP_RESUME = 'u',
	STEP_EXIT = 'e',
	STEP_EXEC = 'x',
};

struct scene {
	struct sampler sampler;
	struct feature_context context;
	void *itt;
	struct itt_shared *shared;
	int file;
	bool has_begun;
};

static int take_file(struct sampler *sampler, uint32_t handle, bool keep_holding)
{
	(void)handle, (void)keep_holding;
	return dup(container_of(sampler, struct scene, sampler)->file);
}

static void tell(struct scene *scene, uint16_t type, uint32_t number)
{
	struct sampdrv_task task = { { type, 0, sizeof(task) },
				     scene->sampler.time,
				     SPACE,
				     .pid = GENERATED_PID,
				     .tid = GENERATED_PID + number,
				     .inner_pid = 1,
				     .inner_tid = 1 + number,
				     .name = "app" };

	scene->context.sink->sideband(scene->context.sink, &task.header);
}

static void announce(struct scene *scene)
{
	struct {
		struct sampdrv_mapping mapping;
		char path[24];
	} record = { { { SAMPDRV_RECORD_MAPPING, SAMPDRV_MAPPING_FILE, sizeof(record) },
		       scene->sampler.time,
		       SPACE,
		       .pid = GENERATED_PID,
		       .tid = GENERATED_PID,
		       .path_offset = sizeof(record.mapping),
		       .handle = 1 },
		     "/memfd:" ITT_SHARED_NAME };
	struct stat status;

	REQUIRE(!fstat(scene->file, &status));
	record.mapping.inode = status.st_ino;
	record.mapping.device = status.st_dev;
	scene->context.sink->sideband(scene->context.sink, &record.mapping.header);
}

static void begin(struct scene *scene)
{
	if (scene->has_begun)
		return;
	scene->has_begun = true;
	REQUIRE(!itt_feature.attach(scene->itt));
	scene->context.start_time = specimen_run.start_time;
	itt_feature.change(scene->itt, COLLECTION_BEGUN);
	recorder_begin(scene->context.recorder, &specimen_run);
}

static void put(void *place, size_t room, struct cursor bytes)
{
	if (bytes.left)
		memcpy(place, bytes.position, MIN(bytes.left, room));
}

static size_t take_number(struct cursor *in, size_t limit)
{
	uint16_t number;

	cursor_copy(in, &number, sizeof(number));
	return number % limit;
}

static void add_records(struct itt_slot *slot, struct cursor in)
{
	while (in.left >= sizeof(struct itt_record))
		cursor_copy(&in, &slot->ring[slot->head++ % ITT_RING_RECORDS],
			    sizeof(struct itt_record));
}

/* Returns whether the step is one of the program's. */
static bool write_to_shared(struct itt_shared *shared, enum step step, struct cursor in)
{
	size_t number = 0;

	if (step == STEP_ENTRIES || step == STEP_SLOT || step == STEP_RECORDS)
		number = take_number(&in, step == STEP_ENTRIES ? ITT_TABLE_ENTRIES : ITT_SLOTS);
	if (step == STEP_HEADER)
		put(&shared->common.header, sizeof(shared->common.header), in);
	else if (step == STEP_TEXT)
		put(shared->text, sizeof(shared->text), in);
	else if (step == STEP_CODE)
		put(shared->code, sizeof(shared->code), in);
	else if (step == STEP_ENTRIES)
		put(&shared->common.table[number],
		    (ITT_TABLE_ENTRIES - number) * sizeof(struct itt_entry), in);
	else if (step == STEP_SLOT)
		put(&shared->slots[number], sizeof(struct itt_slot), in);
	else if (step == STEP_RECORDS)
		add_records(&shared->slots[number], in);
	else
		return false;
	return true;
}

static void take_step(struct scene *scene, struct cursor in)
{
	void *itt = scene->itt;
	enum step step = cursor_u8(&in);

	if (write_to_shared(scene->shared, step, in))
		return;
	if (step == STEP_ATTACH) {
		announce(scene);
		return;
	}
	if (step == STEP_PAUSE) {
		scene->context.awaits_resume |= !scene->has_begun;
		itt_feature.change(itt, COLLECTION_PAUSED);
		return;
	}
	begin(scene);
	clock_sleep(STEP_TIME);
	scene->sampler.time = clock_now();
	if (step == STEP_DRAIN)
		itt_feature.tick(itt);
	else if (step == STEP_SNAPSHOT)
		itt_feature.save(itt, false);
	else if (step == STEP_SEGMENT)
		recorder_next_segment(scene->context.recorder);
	else if (step == STEP_RESUME)
		itt_feature.change(itt, COLLECTION_RESUMED);
	else if (step == STEP_EXIT || step == STEP_EXEC)
		tell(scene, step == STEP_EXIT ? SAMPDRV_RECORD_EXIT : SAMPDRV_RECORD_EXEC,
		     cursor_u8(&in) % 2);
}

static void make_shared(struct scene *scene)
{
	scene->file = memfd_create(ITT_SHARED_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	REQUIRE(!ftruncate(scene->file, sizeof(*scene->shared)));
	REQUIRE(!fcntl(scene->file, F_ADD_SEALS, F_SEAL_SHRINK));
	scene->shared = mmap(NULL, sizeof(*scene->shared), PROT_READ | PROT_WRITE, MAP_SHARED,
			     scene->file, 0);
	REQUIRE(scene->shared != MAP_FAILED);
}

/* Whatever a program does to its shared buffer, the result is valid. */
bool generated_take_shared(struct cursor in)
{
	static const struct sampler_operations operations = { .take_file = take_file };
	static const struct sampler_request request;
	static const struct collection_plan plan;
	AUTO_FREE struct scene *scene = xcalloc(1, sizeof(*scene));
	struct containers *containers = containers_create(STAND_IN_ROOT);
	bool has_tasks;

	specimen_empty(GENERATED_RESULT);
	make_shared(scene);
	scene->sampler = (struct sampler){ &operations, .time = STAND_IN_EPOCH };
	scene->context = (struct feature_context){ &plan, &request, .containers = containers,
						   .sampler = &scene->sampler,
						   .directory = &generated_result };
	recorder_create(&scene->context);
	features_add(&scene->context, &itt_feature);
	features_add(&scene->context, &jit_feature);
	scene->itt = features_find(&scene->context, &itt_feature);
	tell(scene, SAMPDRV_RECORD_TASK, 0);
	tell(scene, SAMPDRV_RECORD_TASK, 1);
	for (int step = 0; in.left && step < MOST_STEPS; step++)
		take_step(scene, fuzz_part(&in));
	take_step(scene, cursor_over(&(uint8_t){ STEP_DRAIN }, 1));
	itt_feature.stop(scene->itt);
	itt_feature.save(scene->itt, false);
	has_tasks = scene->context.writer->label_count;
	REQUIRE(result_writer_flush(scene->context.writer));
	features_destroy(&scene->context);
	recorder_destroy(scene->context.recorder);
	containers_destroy(containers);
	munmap(scene->shared, sizeof(*scene->shared));
	close(scene->file);
	specimen_read_back(GENERATED_RESULT);
	return has_tasks;
}

static void add_numbered(struct buffer *seed, enum step step, uint16_t number, const void *bytes,
			 size_t size)
{
	fuzz_add_part(seed, step, &number, sizeof(number));
	buffer_append(seed, bytes, size);
}

static void add_steps(struct buffer *seed, const char *steps)
{
	for (; *steps; steps++)
		fuzz_add_part(seed, *steps, NULL, 0);
}

static void add_fixtures(struct buffer *seed)
{
	static const struct itt_header header = {
		ITT_MAGIC, AT(2000), AT(0), .resumed = AT(5), .slot_count = 2, .has_code = 1
	};
	static const char text[] = "\0domain\0task\0frame";
	static const struct {
		struct itt_code code;
		struct itt_line lines[2];
		char texts[8];
	} code = { { sizeof(code), 2, AT(1), 0x1000, 0x20000 }, { { 8, 1 }, { 16, 2 } }, "f\0a.c" };

	fuzz_add_part(seed, STEP_HEADER, &header, sizeof(header));
	fuzz_add_part(seed, STEP_TEXT, text, sizeof(text));
	fuzz_add_part(seed, STEP_CODE, &code, sizeof(code));
}

static void sow_shared(const char *first_steps, const char *last_steps)
{
	static const struct itt_record records[] = {
		{ { AT(2) }, AT(4), 8, 1, 1, 1, ITT_NESTED },
		{ { 0 }, AT(5), 8, 1, 2, 7, ITT_OVERLAPPED, 1 },
		{ { .value = 1.5 }, AT(6), 13, 1, 1, 0, ITT_COUNTER },
		{ { AT(7) }, AT(7), 8, 0, 2, 0, ITT_THREAD_NAME },
		{ { AT(8) }, AT(25), 0, 0, 9, 0, ITT_PAUSE },
	};
	static const struct itt_entry entry = { 1, AT(3), 13, 1, 2, ITT_FRAME };
	static const uint64_t slot[] = { 0,	UINT64_C(1) << 32 | 1, 8, 0,
					 AT(1), UINT64_C(1) << 32 | 8 };
	CLEANUP(buffer_deinit) struct buffer seed = {};

	add_fixtures(&seed);
	add_steps(&seed, first_steps);
	add_numbered(&seed, STEP_SLOT, 0, slot, sizeof(slot));
	add_numbered(&seed, STEP_ENTRIES, 3, &entry, sizeof(entry));
	add_numbered(&seed, STEP_RECORDS, 1, records, sizeof(records));
	add_steps(&seed, last_steps);
	fuzz_seed(cursor_over(seed.items + strlen(FUZZ_BREAK), seed.count - strlen(FUZZ_BREAK)));
}

void generated_sow_shared(void)
{
	sow_shared("ad", "drgr");
	sow_shared("pda", "dudrer");
	sow_shared("da", "x");
}
