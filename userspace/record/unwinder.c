// SPDX-License-Identifier: GPL-2.0-only
#include "record/unwinder.h"

#include <errno.h>

#include "base/clock.h"
#include "binary/compile.h"

#define MAX_JOBS 1024
#define MAX_SMALL_SIZE (8 << 20)
#define MAX_PREFETCHED 4096
#define OFFER_INTERVAL (SECOND / 2)
#define MAX_OFFER_DOUBLINGS 7

void unwinder_init(struct unwinder *unwinder, struct contents *contents,
		   const struct result_directory *directory)
{
	*unwinder = (struct unwinder){ .contents = contents, .reader.directory = directory };
	for (size_t i = 0; i < COMPILER_COUNT; i++)
		unwinder->compilers[i] = (struct copier){ compile_serve, directory };
}

void unwinder_deinit(struct unwinder *unwinder)
{
	for (size_t i = 0; i < COMPILER_COUNT; i++)
		copier_deinit(&unwinder->compilers[i]);
	code_reader_deinit(&unwinder->reader);
	live_walker_deinit(&unwinder->live);
	vector_deinit_each(job, &unwinder->prefetched, module_put(job->module));
	file_tables_deinit(&unwinder->tables);
}

static struct copier *compiler_for(struct unwinder *unwinder, const struct copy_job *job)
{
	return &unwinder->compilers[job->end - job->start > MAX_SMALL_SIZE ? COMPILER_LARGE :
									     COMPILER_SMALL];
}

static void compile(struct unwinder *unwinder, struct copy_job job)
{
	struct copier *compiler = compiler_for(unwinder, &job);

	if (job.module->table || compiler->jobs.count >= MAX_JOBS ||
	    !retry_begin(&job.module->compiling, job.pid))
		return;
	job.module->is_large = compiler == &unwinder->compilers[COMPILER_LARGE];
	copier_add(compiler, job, unwinder->contents->sampler, true);
}

static void compile_for(struct unwinder *unwinder, const struct mapping *mapping,
			const struct sampdrv_sample *sample)
{
	compile(unwinder, (struct copy_job){ mapping->module, mapping->start, mapping->end,
					     sample->pid, sample->tid });
}

static void prefetch(struct unwinder *unwinder, const struct mapping *mapping, uint32_t pid,
		     uint32_t tid)
{
	if (mapping_is_generated(mapping) || mapping->module->is_prefetched ||
	    unwinder->prefetched.count == MAX_PREFETCHED)
		return;
	mapping->module->is_prefetched = true;
	vector_push(&unwinder->prefetched,
		    (struct copy_job){ module_get(mapping->module), mapping->start, mapping->end,
				       pid, tid });
}

void unwinder_prefetch(struct unwinder *unwinder, const struct space *space,
		       const struct sampdrv_mapping *record)
{
	const struct mapping *mapping = space_find(space, record->start);

	if (mapping)
		prefetch(unwinder, mapping, record->pid, record->tid);
}

/* Returns 0 or an errno. */
static int load(struct sampler *sampler, const struct module *module)
{
	struct file_table *table = module->table;
	struct sampdrv_table request = {
		.size = sizeof(request),
		.id = table->driver_id,
		.file = module_driver_identity(module),
	};
	int code = request.id ? sampler->operations->load_table(sampler, &request) : ESTALE;
	AUTO_FREE struct sampdrv_row *rows = NULL;
	size_t row_count;

	if (code != ESTALE)
		return code;
	rows = unwind_table_for_driver(&table->rules, &row_count);
	request.rows = (uintptr_t)rows;
	request.row_count = row_count;
	request.id = 0;
	code = sampler->operations->load_table(sampler, &request);
	table->driver_id = request.id;
	return code;
}

/* The driver may have had no room for a table, or have dropped it. It shows that by copying. */
static void offer(struct unwinder *unwinder, struct module *module)
{
	struct sampler *sampler = unwinder->contents->sampler;

	if (!sampler || !sampler->operations->load_table || sampler->time < module->next_offer)
		return;
	module->refusals = load(sampler, module) ? MIN(module->refusals + 1, MAX_OFFER_DOUBLINGS) :
						   0;
	module->next_offer = sampler->time + (OFFER_INTERVAL << module->refusals);
}

/* Nothing tells which files the rest of a stack that was cut short is in. */
static void count_walk(struct unwinder *unwinder, struct space *space,
		       const struct sampdrv_sample *sample, enum sampdrv_stack_end end)
{
	struct sampler *sampler = unwinder->contents->sampler;

	if (!sampler || !sampler->operations->walk_live ||
	    !live_walker_count(&unwinder->live, space, sample, end))
		return;
	vector_for_each(mapping, &space->mappings)
		prefetch(unwinder, mapping, sample->pid, sample->tid);
	sampler->operations->walk_live(sampler, &unwinder->live);
}

struct module *unwinder_walk(struct unwinder *unwinder, struct space *space,
			     const struct sampdrv_sample *sample, struct user_stack *stack)
{
	const struct sampler *sampler = unwinder->contents->sampler;
	struct copy_walk walk = { .reader = &unwinder->reader, space };
	struct unwind_frames *frames = &unwinder->frames;
	const struct mapping *last = space_find(
		space, sample_frames(sample)[sample->kernel_depth + sample->user_depth - 1]);
	enum sampdrv_stack_end end;

	if (last && !mapping_is_generated(last) && last->module->table)
		offer(unwinder, last->module);
	unwinder->reader.time = sampler ? sampler->time + 1 : UINT64_MAX;
	end = copy_walk_run(&walk, sample, frames);
	*stack = (struct user_stack){ space, frames->addresses, frames->depth, end };
	count_walk(unwinder, space, sample, end);
	if (end != SAMPDRV_STACK_NO_TABLE || !walk.mapping)
		return NULL;
	compile_for(unwinder, walk.mapping, sample);
	return walk.mapping->module->compiling.under_way ? walk.mapping->module : NULL;
}

static bool is_unsecured(const struct mapping *mapping)
{
	const struct module *module = mapping->module;

	return !mapping_is_generated(mapping) &&
	       ((!module->table && !module->compiling.under_way) ||
		(!*module->hash && !module->copying.under_way && !module->is_precompiled));
}

static void secure_words(struct unwinder *unwinder, const struct space *space,
			 const struct sampdrv_sample *sample, const uint64_t *words, size_t count)
{
	uint64_t lowest = UINT64_MAX, highest = 0;

	vector_for_each(mapping, &space->mappings) {
		if (is_unsecured(mapping)) {
			lowest = MIN(lowest, mapping->start);
			highest = mapping->end;
		}
	}
	for (size_t i = 0; highest && i < count; i++) {
		const struct mapping *mapping;

		if (words[i] - lowest >= highest - lowest)
			continue;
		mapping = space_find(space, words[i]);
		if (mapping && is_unsecured(mapping)) {
			compile_for(unwinder, mapping, sample);
			contents_store(unwinder->contents, mapping, sample);
		}
	}
}

/* Files are held for under a second after their last user, and the wait may be longer. */
void unwinder_secure(struct unwinder *unwinder, const struct space *space,
		     const struct sampdrv_sample *sample)
{
	const struct sampdrv_stack_copy *copy = sample_copy(sample);

	secure_words(unwinder, space, sample, sample_frames(sample) + sample->kernel_depth,
		     sample->user_depth);
	secure_words(unwinder, space, sample, (const uint64_t *)(copy + 1),
		     (const uint64_t *)((const char *)sample + sample->header.size) -
			     (const uint64_t *)(copy + 1));
}

/*
 * Returns whether it has taken @job. A compiler takes these only when it is idle, so that a file
 * for which a sample waits is never far back in its queue.
 */
static bool compile_if_idle(struct unwinder *unwinder, const struct copy_job *job)
{
	if (!unwinder->contents->sampler || compiler_for(unwinder, job)->jobs.count)
		return false;
	compile(unwinder, *job);
	module_put(job->module);
	return true;
}

static void take_outcome(struct unwinder *unwinder, struct copy_outcome *outcome)
{
	struct module *module = outcome->module;

	retry_end(&module->compiling, outcome->reply.hopeless);
	if (outcome->fd >= 0)
		module->table = file_tables_get(&unwinder->tables, outcome->reply.hash,
						outcome->fd);
	if (module->table)
		offer(unwinder, module);
	unwinder->live.has_changed = true;
	cleanup_close(&outcome->fd);
	module_put(module);
}

bool unwinder_collect(struct unwinder *unwinder)
{
	struct copy_outcome outcome;

	for (bool any = false;; any = true) {
		vector_filter(job, &unwinder->prefetched, !compile_if_idle(unwinder, job));
		if (!copier_poll(&unwinder->compilers[COMPILER_SMALL], &outcome) &&
		    !copier_poll(&unwinder->compilers[COMPILER_LARGE], &outcome))
			return any;
		take_outcome(unwinder, &outcome);
	}
}

bool unwinder_is_compiling(const struct unwinder *unwinder)
{
	return unwinder->compilers[COMPILER_SMALL].jobs.count ||
	       unwinder->compilers[COMPILER_LARGE].jobs.count;
}

void unwinder_watch(const struct unwinder *unwinder, struct loop *loop)
{
	for (size_t i = 0; i < COMPILER_COUNT; i++)
		loop_watch(loop, worker_fd(&unwinder->compilers[i].worker));
}
