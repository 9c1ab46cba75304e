// SPDX-License-Identifier: GPL-2.0-only
#include "collect/unwinder.h"

#include <errno.h>
#include <poll.h>

#include "base/clock.h"
#include "collect/compile.h"

#define MAX_JOBS 1024
#define MAX_FORESEEN 4096
#define PREPARATION_TIME (SECOND / 2)
#define OFFER_INTERVAL (SECOND / 2)
#define MAX_OFFER_DOUBLINGS 7
#define PYTHON_ARENA_SIZE (64 << 10)

struct lookup {
	struct unwind_code code;
	const struct space *space;
	const struct mapping *mapping; /* the last that was found */
};

void unwinder_init(struct unwinder *unwinder, struct contents *contents,
		   const struct result_directory *directory)
{
	*unwinder = (struct unwinder){ .contents = contents };
	copier_init(&unwinder->compiler, directory, compile_serve);
}

void unwinder_deinit(struct unwinder *unwinder)
{
	copier_deinit(&unwinder->compiler);
	vector_for_each(job, &unwinder->foreseen)
		module_put(job->module);
	vector_deinit(&unwinder->foreseen);
	file_tables_deinit(&unwinder->tables);
}

static bool is_generated(const struct mapping *mapping)
{
	return !mapping->module || mapping->module->kind == RESULT_MODULE_ANONYMOUS;
}

static void compile(struct unwinder *unwinder, struct copy_job job)
{
	if (!job.module->table && unwinder->compiler.jobs.count < MAX_JOBS &&
	    quest_begin(&job.module->compiling, job.pid))
		copier_add(&unwinder->compiler, job, unwinder->contents->sampler, true);
}

static void compile_for(struct unwinder *unwinder, const struct mapping *mapping,
			const struct sampdrv_sample *sample)
{
	compile(unwinder, (struct copy_job){ mapping->module, mapping->start, mapping->end,
					     sample->pid, sample->tid });
}

void unwinder_foresee(struct unwinder *unwinder, const struct space *space,
		      const struct sampdrv_mapping *record)
{
	const struct mapping *mapping = space_find(space, record->start);

	if (!mapping || is_generated(mapping) || mapping->module->foreseen ||
	    unwinder->foreseen.count == MAX_FORESEEN)
		return;
	mapping->module->foreseen = true;
	vector_push(&unwinder->foreseen,
		    (struct copy_job){ module_get(mapping->module), mapping->start, mapping->end,
				       record->pid, record->tid });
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

/* The driver looks at the code itself, of which a sample has no copy. */
static bool holds_trampolines(const struct space *space, const struct mapping *mapping)
{
	return space->runtime == JIT_RUNTIME_PYTHON &&
	       !((mapping->end - mapping->start) % PYTHON_ARENA_SIZE);
}

static enum unwind_finding find(struct unwind_code *code, uint64_t address,
				const struct unwind_table **table, uint64_t *offset)
{
	struct lookup *lookup = container_of(code, struct lookup, code);
	const struct mapping *mapping = lookup->mapping;

	if (!mapping || address - mapping->start >= mapping->end - mapping->start)
		mapping = space_find(lookup->space, address);
	if (!mapping)
		return UNWIND_NO_CODE;
	lookup->mapping = mapping;
	*offset = is_generated(mapping) ? 0 : address - mapping->bias;
	if (is_generated(mapping))
		*table = holds_trampolines(lookup->space, mapping) ? &unwind_table_trampoline :
								     &unwind_table_frame_pointer;
	else if (mapping->module->table)
		*table = &mapping->module->table->rules;
	else
		return UNWIND_NO_TABLE;
	return UNWIND_FOUND;
}

static const struct sampdrv_stack_copy *copy_of(const struct sampdrv_sample *sample)
{
	return (const void *)(sample_frames(sample) + sample->kernel_depth + sample->user_depth);
}

struct module *unwinder_walk(struct unwinder *unwinder, struct space *space,
			     const struct sampdrv_sample *sample, struct user_stack *stack)
{
	struct unwind_frames *frames = &unwinder->frames;
	struct lookup lookup = { { find }, space };
	enum sampdrv_stack_end end;

	frames->depth = sample->user_depth;
	memcpy(frames->addresses, sample_frames(sample) + sample->kernel_depth,
	       frames->depth * sizeof(*frames->addresses));
	lookup.mapping = space_find(space, frames->addresses[frames->depth - 1]);
	if (lookup.mapping && !is_generated(lookup.mapping) && lookup.mapping->module->table)
		offer(unwinder, lookup.mapping->module);

	end = unwind_walk(copy_of(sample), &lookup.code, frames);
	*stack = (struct user_stack){ space, frames->addresses, frames->depth, end };
	if (end != SAMPDRV_STACK_NO_TABLE || !lookup.mapping)
		return NULL;
	compile_for(unwinder, lookup.mapping, sample);
	return lookup.mapping->module->compiling.under_way ? lookup.mapping->module : NULL;
}

static bool is_unsecured(const struct mapping *mapping)
{
	const struct module *module = mapping->module;

	return !is_generated(mapping) &&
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
	const struct sampdrv_stack_copy *copy = copy_of(sample);

	secure_words(unwinder, space, sample, sample_frames(sample) + sample->kernel_depth,
		     sample->user_depth);
	secure_words(unwinder, space, sample, (const uint64_t *)(copy + 1),
		     copy->size / sizeof(uint64_t));
}

static void compile_foreseen(struct unwinder *unwinder)
{
	while (unwinder->contents->sampler && unwinder->foreseen.count &&
	       !unwinder->compiler.jobs.count) {
		struct copy_job job = unwinder->foreseen.items[0];

		memmove(unwinder->foreseen.items, unwinder->foreseen.items + 1,
			--unwinder->foreseen.count * sizeof(job));
		compile(unwinder, job);
		module_put(job.module);
	}
}

static void take_outcome(struct unwinder *unwinder, struct copy_outcome *outcome)
{
	struct module *module = outcome->module;

	quest_end(&module->compiling, outcome->reply.hopeless);
	if (outcome->fd >= 0)
		module->table = file_tables_get(&unwinder->tables, outcome->reply.hash,
						outcome->fd);
	if (module->table)
		offer(unwinder, module);
	cleanup_close(&outcome->fd);
	module_put(module);
}

bool unwinder_collect(struct unwinder *unwinder)
{
	struct copy_outcome outcome;

	for (bool has_news = false;; has_news = true) {
		compile_foreseen(unwinder);
		if (!copier_poll(&unwinder->compiler, &outcome))
			return has_news;
		take_outcome(unwinder, &outcome);
	}
}

void unwinder_prepare(struct unwinder *unwinder, struct sampler *sampler)
{
	uint64_t deadline = clock_now() + PREPARATION_TIME;

	unwinder->contents->sampler = sampler;
	unwinder_collect(unwinder);
	for (uint64_t now; unwinder->compiler.jobs.count && (now = clock_now()) < deadline;) {
		struct timespec left = clock_timespec(deadline - now);

		ppoll(&(struct pollfd){ unwinder->compiler.channel, POLLIN, 0 }, 1, &left, NULL);
		unwinder_collect(unwinder);
	}
}
