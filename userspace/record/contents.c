// SPDX-License-Identifier: GPL-2.0-only
#include "record/contents.h"

#include "symbol/kernel.h"

void contents_init(struct contents *contents, const struct feature_context *context)
{
	*contents = (struct contents){
		.context = context,
		.writer = context->writer,
		.kernel = module_create(RESULT_MODULE_KERNEL, "vmlinux"),
		.unknown = module_create(RESULT_MODULE_UNKNOWN, "[unknown]"),
	};
	for (size_t lane = 0; lane < LANE_COUNT; lane++)
		contents->copiers[lane] = (struct copier){ copy_serve, context->directory };
}

void contents_deinit(struct contents *contents)
{
	for (size_t lane = 0; lane < LANE_COUNT; lane++)
		copier_deinit(&contents->copiers[lane]);
	kernel_code_deinit(&contents->kernel_code);
	free(contents->kernel_map);
	module_put(contents->kernel);
	module_put(contents->unknown);
}

static void map_kernel(struct contents *contents)
{
	AUTO_FCLOSE FILE *symbols = fopen(KERNEL_SYMBOLS, "re");

	contents->kernel_map = xcalloc(1, sizeof(*contents->kernel_map));
	kernel_map_init(contents->kernel_map, symbols);
	contents->copiers[LANE_KERNEL].layout = contents->kernel_map->layout;
}

static void copy_kernel_symbols(struct contents *contents)
{
	if (!contents->kernel_map)
		map_kernel(contents);
	contents->kernel->copying.attempts = 1;
	kernel_code_reset(&contents->kernel_code);
	copier_add(&contents->copiers[LANE_KERNEL], (struct copy_job){ .module = contents->kernel },
		   NULL, false);
}

void contents_store(struct contents *contents, const struct mapping *mapping,
		    const struct sampdrv_sample *sample)
{
	struct module *module = mapping->module;

	if (!mapping_is_named_by_runtime(mapping) && module->kind != RESULT_MODULE_ANONYMOUS &&
	    !*module->hash && contents->copiers[LANE_FILES].jobs.count < COPIER_MAX_JOBS &&
	    retry_begin(&module->copying, sample->pid))
		copier_add(&contents->copiers[LANE_FILES],
			   (struct copy_job){ module, mapping->start, mapping->end, sample->pid,
					      sample->tid },
			   contents->sampler, contents->retained);
}

static void use_files(struct contents *contents, const struct module *module)
{
	if (!contents->retained)
		return;
	retained_use(contents->retained, module->hash, contents->writer->segment);
	retained_use(contents->retained, module->debug_hash, contents->writer->segment);
	retained_use(contents->retained, module->split_hash, contents->writer->segment);
}

static void add_content(struct contents *contents, const struct module *module)
{
	use_files(contents, module);
	result_add_content(contents->writer,
			   &(struct result_content){ module->id, module->hash, module->problem,
						     module->debug_hash, module->debug_note });
	if (*module->split_hash)
		result_add_content(contents->writer,
				   &(struct result_content){ module->id, module->hash, "",
							     module->split_hash });
}

uint32_t contents_define(struct contents *contents, struct module *module)
{
	if (module->segment == contents->writer->segment)
		return module->id;
	module->segment = contents->writer->segment;
	if (!module->id)
		module->id = ++contents->module_count;
	result_add_module(contents->writer,
			  &(struct result_module){ module->id, module->kind, module->path });
	if (*module->hash || module->problem)
		add_content(contents, module);
	return module->id;
}

void contents_update(struct contents *contents, struct module *module)
{
	if (module->segment == contents->writer->segment)
		add_content(contents, module);
	else
		contents_define(contents, module);
}

struct result_frame contents_kernel_frame(struct contents *contents, uint64_t address)
{
	if (address == SAMPDRV_FRAME_GAP)
		return (struct result_frame){ contents_define(contents, contents->kernel),
					      RESULT_KERNEL_GAP };
	if (contents->kernel->copying.attempts)
		kernel_code_note_sample(&contents->kernel_code, address);
	else
		copy_kernel_symbols(contents);
	return (struct result_frame){ contents_define(contents, contents->kernel),
				      kernel_map_offset(contents->kernel_map, address) };
}

static struct result_frame runtime_frame(struct contents *contents, struct space *space,
					 uint64_t address, const struct sampdrv_sample *sample)
{
	struct result_frame frame;

	features_for_each(joined, contents->context, name_frame)
		if (joined->feature->name_frame(joined->state, space, address, sample, &frame))
			return frame;
	return (struct result_frame){ contents_define(contents, contents->unknown), address };
}

struct result_frame contents_typed_frame(struct contents *contents, struct space *space,
					 const struct sampdrv_frame *typed,
					 const struct sampdrv_sample *sample)
{
	struct result_frame frame;

	features_for_each(joined, contents->context, name_typed_frame)
		if (joined->feature->name_typed_frame(joined->state, space, typed, sample, &frame))
			return frame;
	return (struct result_frame){ contents_define(contents, contents->unknown) };
}

struct result_frame contents_user_frame(struct contents *contents, struct space *space,
					uint64_t address, const struct sampdrv_sample *sample)
{
	const struct mapping *mapping = space_find(space, address);

	/* A sample can skid into the kernel, and still be marked as user mode's. */
	if (!mapping)
		return (struct result_frame){ contents_define(contents, contents->unknown),
					      symbol_is_kernel_address(address) ? 0 : address };
	if (mapping_is_named_by_runtime(mapping))
		return runtime_frame(contents, space, address, sample);
	contents_store(contents, mapping, sample);
	return (struct result_frame){ contents_define(contents, mapping->module),
				      address - mapping->bias };
}

static void set_text(char **field, const char *text)
{
	free(*field);
	*field = *text ? xstrdup(text) : NULL;
}

static void take_outcome(const struct copy_outcome *outcome)
{
	struct module *module = outcome->module;

	retry_end(&module->copying, outcome->reply.hopeless);
	memcpy(module->hash, outcome->reply.hash, sizeof(module->hash));
	memcpy(module->debug_hash, outcome->reply.debug_hash, sizeof(module->debug_hash));
	memcpy(module->split_hash, outcome->reply.split_hash, sizeof(module->split_hash));
	set_text(&module->problem, outcome->reply.problem);
	set_text(&module->debug_note, outcome->reply.debug_note);
}

void contents_copy_kernel_now(struct contents *contents)
{
	struct copier *copier = &contents->copiers[LANE_KERNEL];
	struct copy_outcome outcome;

	copy_kernel_symbols(contents);
	while (!copier_poll(copier, &outcome))
		worker_wait(&copier->worker, SECOND);
	take_outcome(&outcome);
	use_files(contents, outcome.module);
	module_put(outcome.module);
}

void contents_discard(struct contents *contents)
{
	if (*contents->kernel->hash)
		unlinkat(contents->context->directory->files, contents->kernel->hash, 0);
}

/* Only between copies: a worker at work may be about to report a file that is already there. */
static void sweep_retained(struct contents *contents)
{
	struct retained_files *retained = contents->retained;

	if (!retained || retained->first_segment == contents->first_segment ||
	    contents->copiers[LANE_FILES].busy || contents->copiers[LANE_KERNEL].busy)
		return;
	retained_sweep(retained, contents->first_segment);
	contents->copiers[LANE_FILES].sweep = retained->first_segment;
	contents->copiers[LANE_FILES].total_size = retained->size;
}

static void forget_content(const struct contents *contents, struct module *module)
{
	if (module->segment >= contents->first_segment || module->copying.under_way)
		return;
	module->copying = (struct retry){};
	*module->hash = *module->debug_hash = *module->split_hash = 0;
	set_text(&module->problem, "");
	set_text(&module->debug_note, "");
}

void contents_forget(struct contents *contents, uint32_t first)
{
	const struct tasks *tasks = contents->context->tasks;

	contents->first_segment = first;
	map_for_each(slot, &tasks->modules.files)
		forget_content(contents, slot->value);
	forget_content(contents, tasks->vdso);
	forget_content(contents, contents->kernel);
	sweep_retained(contents);
}

bool contents_collect(struct contents *contents)
{
	struct copy_outcome outcome;
	bool unfinished = false;

	for (size_t lane = 0; lane < LANE_COUNT; lane++) {
		while (copier_poll(&contents->copiers[lane], &outcome)) {
			take_outcome(&outcome);
			contents_update(contents, outcome.module);
			module_put(outcome.module);
			sweep_retained(contents);
		}
		unfinished |= contents->copiers[lane].jobs.count > 0;
	}
	return unfinished;
}

/* A copy that has not begun will see whatever has changed. */
void contents_follow_kernel(struct contents *contents, bool thoroughly)
{
	struct kernel_code *code = &contents->kernel_code;

	if (contents->kernel->copying.attempts && contents->copiers[LANE_KERNEL].jobs.count <= 1 &&
	    (kernel_code_has_sampled_new_program(code) ||
	     (thoroughly && kernel_code_has_other_modules(code))))
		copy_kernel_symbols(contents);
}

int contents_failure(const struct contents *contents)
{
	return contents->copiers[LANE_FILES].write_failure ?:
		       contents->copiers[LANE_KERNEL].write_failure;
}
