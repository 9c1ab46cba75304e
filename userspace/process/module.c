// SPDX-License-Identifier: GPL-2.0-only
#include "process/module.h"

#include <string.h>
#include <xxhash.h>

#include "process/space.h"
#include "procfs/path.h"

#define MAX_ATTEMPTS 8

struct module *module_create(enum result_module_kind kind, const char *path)
{
	struct module *module = xcalloc(1, sizeof(*module));

	module->kind = kind;
	module->path = xstrndup(path, path_name_length(path));
	return module_get(module);
}

void module_put(struct module *module)
{
	if (!module || --module->references)
		return;
	file_table_put(module->table);
	space_put(module->originals);
	free(module->origin);
	free(module->path);
	free(module->problem);
	free(module->debug_note);
	free(module);
}

bool retry_begin(struct retry *retry, uint32_t pid)
{
	if (retry->under_way || retry->attempts >= MAX_ATTEMPTS ||
	    (retry->attempts && retry->last_pid == pid))
		return false;
	*retry = (struct retry){ true, retry->attempts + 1, pid };
	return true;
}

void retry_end(struct retry *retry, bool hopeless)
{
	retry->under_way = false;
	if (hopeless)
		retry->attempts = MAX_ATTEMPTS;
}

static struct file_identity identify(const struct sampdrv_mapping *mapping)
{
	bool stamped = mapping->header.flags & SAMPDRV_MAPPING_STAMPED;

	return (struct file_identity){
		.inode = mapping->inode,
		.size = stamped ? mapping->file_size : 0,
		.modified = stamped ? mapping->modified : 0,
		.changed = stamped ? mapping->changed : 0,
		.address_space = stamped ? 0 : mapping->address_space,
		.device = mapping->device,
		.generation = mapping->generation,
	};
}

struct module *modules_find_file(struct modules *modules, const struct sampdrv_mapping *mapping)
{
	struct file_identity identity = identify(mapping);
	uint64_t key = XXH3_64bits(&identity, sizeof(identity));
	struct module *module = map_get(&modules->files, key);

	if (!module || memcmp(&module->identity, &identity, sizeof(identity)) != 0) {
		module = module_create(RESULT_MODULE_FILE,
				       (const char *)mapping + mapping->path_offset);
		module->identity = identity;
		module->runtime = jit_runtime_of(module->path);
		module->is_precompiled = jit_is_precompiled(module->path);
		module->mapping_time = mapping->time;
		module_put(map_put(&modules->files, key, module));
	}
	module->handle = mapping->handle;
	return module_get(module);
}

struct module *modules_find_stamp(struct modules *modules, const struct sampdrv_mapping *mapping)
{
	map_for_each(slot, &modules->files) {
		const struct file_identity *file = &((struct module *)slot->value)->identity;

		if (file->inode == mapping->inode && file->size == mapping->file_size &&
		    file->modified == mapping->modified && file->changed == mapping->changed)
			return module_get(slot->value);
	}
	return modules_find_file(modules, mapping);
}

struct sampdrv_file_identity module_driver_identity(const struct module *module)
{
	const struct file_identity *file = &module->identity;

	return (struct sampdrv_file_identity){ file->inode,   file->size,   file->modified,
					       file->changed, file->device, file->generation };
}

void modules_sweep(struct modules *modules)
{
	map_for_each_safe(slot, &modules->files) {
		struct module *module = slot->value;

		if (module->references > 1)
			continue;
		file_table_put(steal(module->table));
		module->compiling = (struct retry){};
		module->is_prefetched = false;
		if (!*module->hash || module->identity.address_space)
			module_put(map_remove(&modules->files, slot->key));
	}
}

void modules_deinit(struct modules *modules)
{
	map_for_each(slot, &modules->files)
		module_put(slot->value);
	map_deinit(&modules->files);
}
