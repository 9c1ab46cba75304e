// SPDX-License-Identifier: GPL-2.0-only
/* From frames to functions. */
#include <errno.h>
#include <inttypes.h>

#include "naming/code.h"
#include "symbol/demangle.h"

#define NUMBERED_PAGES_START (UINT64_C(1) << 32) /* above any offset in the kernel's image */

static const struct profile_function *create_function(struct profile_module *module,
						      const char *name, bool named)
{
	return xmemdup(&(struct profile_function){ module, name, named },
		       sizeof(struct profile_function));
}

const struct profile_function *profile_code_named(struct profile_module *module, const char *name)
{
	return map_get_or_put(&module->named, (uintptr_t)name, create_function(module, name, true));
}

const struct profile_function *profile_code_unnamed(struct profile_code *code,
						    struct profile_module *module, uint64_t address)
{
	return map_get_or_put(&module->unnamed, address,
			      create_function(module,
					      names_print(code->names, "func@0x%" PRIx64, address),
					      false));
}

const struct profile_function *profile_code_label(struct profile_code *code, const char *name)
{
	return profile_code_named(profile_code_special(code, RESULT_MODULE_UNKNOWN, ""),
				  names_intern(code->names, name));
}

/* One function for all of a module about which nothing is known. */
static const struct profile_function *bucket_of(struct profile_module *module, const char *problem)
{
	module->problem = problem;
	return map_get_or_put(&module->unnamed, 0, create_function(module, module->name, false));
}

int profile_code_open(struct profile_code *code, const char *hash, const char **problem)
{
	int fd = result_reader_open_file(code->reader, hash);

	if (fd >= 0)
		return fd;
	code->damaged |= result_is_damage(-fd);
	*problem = names_print(code->names, "its copy in the result cannot be used: %s",
			       fd == -EBADMSG ? "it is damaged" : strerror(-fd));
	return -1;
}

static void load_kernel(struct profile_code *code)
{
	code->kernel_loaded = true;
	vector_for_each(hash, &code->kernel_hashes) {
		AUTO_CLOSE int fd = profile_code_open(code, *hash, &code->kernel_problem);

		if (fd >= 0)
			code->kernel_problem = symbol_kernel_add(&code->kernel, fd) ?:
						       code->kernel_problem;
	}
}

void profile_code_take_kernel(struct profile_code *code, struct profile_code *older)
{
	const struct texts *hashes = &code->kernel_hashes;

	if (!older->kernel_loaded || older->kernel_problem ||
	    older->kernel_hashes.count != hashes->count)
		return;
	for (size_t i = 0; i < hashes->count; i++)
		if (strcmp(hashes->items[i], older->kernel_hashes.items[i]) != 0)
			return;
	code->kernel = older->kernel;
	code->kernel_loaded = true;
	older->kernel = (struct symbol_kernel){};
	older->kernel_loaded = false;
}

static const struct profile_function *function_of_symbol(struct profile_code *code,
							 const struct symbol *symbol)
{
	AUTO_FREE char *module = symbol_kernel_module_name(symbol);
	char *name = symbol_function_name_sandboxed(symbol->name, &code->demanglings_left);

	return profile_code_named(profile_code_special(code, RESULT_MODULE_KERNEL, module),
				  names_take(code->names, name));
}

/* Code without a symbol is in no known region, so its pages are only told apart. */
static uint64_t unplaced_offset(const struct profile_code *code, uint64_t address)
{
	uintptr_t number;

	if (address < KERNEL_ALIAS_START)
		return address;
	number = (uintptr_t)map_get(&code->kernel_pages, address / KERNEL_PAGE_SIZE);
	return NUMBERED_PAGES_START + number * KERNEL_PAGE_SIZE + address % KERNEL_PAGE_SIZE;
}

static const struct symbol *find_kernel_symbol(struct profile_code *code, uint64_t address)
{
	if (!code->kernel_loaded)
		load_kernel(code);
	return symbol_kernel_find(&code->kernel, address);
}

static const struct profile_function *kernel_function(struct profile_code *code,
						      struct profile_module *unplaced,
						      uint64_t address)
{
	const struct symbol *symbol = find_kernel_symbol(code, address);

	if (address == RESULT_KERNEL_GAP)
		return profile_code_named(unplaced, names_intern(code->names, "[missing frames]"));
	if (!code->kernel.snapshots.count)
		return bucket_of(unplaced,
				 code->kernel_problem ?: "the kernel's symbols were not stored");
	if (symbol)
		return map_get_or_put(&code->kernel_functions, (uintptr_t)symbol,
				      function_of_symbol(code, symbol));
	unplaced->problem = "no kernel symbol covers that code, or it changed during the run";
	return profile_code_unnamed(code, unplaced, unplaced_offset(code, address));
}

static const struct profile_function *function_without_file(struct profile_code *code,
							    struct profile_module *module,
							    uint64_t address)
{
	switch (result_naming_of(module->kind)) {
	case RESULT_NAMED_BY_KERNEL:
		return kernel_function(code, module, address);
	case RESULT_NAMED_BY_RUNTIME:
		if (!*module->problem)
			module->problem = "the program that generated that code gave it no name";
		return result_frame_kinds[module->kind].is_machine_code ?
			       profile_code_cluster(code, module, address) :
			       bucket_of(module, module->problem);
	default:
		return bucket_of(module, "no mapping was recorded for that code");
	}
}

static const struct profile_function *missing_function(struct profile_code *code)
{
	return profile_code_named(profile_code_special(code, RESULT_MODULE_UNKNOWN,
						       PROFILE_MISSING_NAME),
				  names_intern(code->names, PROFILE_MISSING_NAME));
}

struct profile_frame profile_code_frame(struct profile_code *code, const struct result_frame *frame)
{
	struct profile_module *module = profile_code_module(code, frame->module);
	struct profile_frame dated;

	if (frame->module == PROFILE_MISSING_MODULE)
		return (struct profile_frame){ missing_function(code) };
	if (result_naming_of(module->kind) == RESULT_NAMED_BY_FILE)
		return profile_code_file_frame(code, module, frame->offset);
	dated = profile_generated_frame(code, frame);
	if (dated.function)
		return dated;
	return (struct profile_frame){ function_without_file(code, module, frame->offset), NULL };
}

uint64_t profile_code_offset(struct profile_code *code, const struct result_frame *frame)
{
	const struct symbol *symbol = NULL;

	if (frame->offset < KERNEL_ALIAS_START)
		return frame->offset;
	if (profile_code_module(code, frame->module)->kind == RESULT_MODULE_KERNEL)
		symbol = find_kernel_symbol(code, frame->offset);
	return symbol ? symbol->offset + (frame->offset - symbol->start) :
			unplaced_offset(code, frame->offset);
}
