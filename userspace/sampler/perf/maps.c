// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/maps.h"

#include <string.h>

#include "process/tasks.h"
#include "procfs/path.h"
#include "sampler/perf/proc.h"

struct unread {
	uint32_t pid;
	struct space *ranges;
};

static void add_unread(void *context, const struct perf_record_start *record)
{
	struct unread *unread = context;
	const struct perf_event_header *header = &record->header;

	if (record->pid != unread->pid || !unread->ranges)
		return;
	if (header->type == PERF_RECORD_MMAP2)
		space_map(unread->ranges,
			  (struct mapping){ record->start, record->start + record->length });
	else if ((header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC) ||
		 (header->type == PERF_RECORD_FORK && record->forked_tid == unread->pid))
		space_put(steal(unread->ranges));
}

struct space *perf_unread_mappings(const struct perf_rings *rings, uint32_t pid)
{
	struct unread unread = { pid, space_create(0, NULL) };

	perf_rings_preview_sideband(rings, add_unread, &unread);
	return unread.ranges;
}

/* On an overlay, perf may give the layer's device and inode where /proc gives the overlay's. */
static bool is_same_file(const struct module *module, const struct proc_mapping *line)
{
	size_t length = path_name_length(line->path);

	return module->identity.inode == line->inode ||
	       (module->identity.device != line->device && strlen(module->path) == length &&
		!memcmp(module->path, line->path, length));
}

static bool agrees(const struct mapping *mapping, const struct proc_mapping *line)
{
	const struct module *module = mapping->module;

	if (mapping->memory)
		return mapping->memory->origin->inode ==
		       (proc_mapping_is_file(line) ? line->inode : 0);
	if (!proc_mapping_is_file(line))
		return strcmp(line->path, "[vdso]") ? !module :
						      module && module->kind != RESULT_MODULE_FILE;
	return module && mapping->bias == line->start - line->offset && is_same_file(module, line);
}

enum verdict {
	KNOWN,
	MISSING,
	CONTRADICTED
};

static enum verdict judge(const struct space *space, const struct proc_mapping *line)
{
	enum verdict verdict = KNOWN;
	uint64_t known_end = line->start;

	space_for_each_in(mapping, space, line->start, line->end) {
		if (!agrees(mapping, line))
			return CONTRADICTED;
		verdict = mapping->start > known_end ? MISSING : verdict;
		known_end = mapping->end;
	}
	return known_end < line->end ? MISSING : verdict;
}

/* Other memory goes in at once: it has no file's names, unless it proves to have the same code. */
static bool update_line(const struct maps_update *update, const struct proc_mapping *line)
{
	enum verdict verdict = judge(update->space, line);
	bool is_file = proc_mapping_is_file(line) && !proc_mapping_is_memfd(line);

	if (verdict == CONTRADICTED && is_file) {
		tasks_unmap(update->sink->tasks, update->space, line->start, line->end);
		return true;
	}
	if (verdict != KNOWN && (!is_file || update->may_add_files))
		proc_yield_mapping(&update->model, line, update->maps, update->sink);
	return false;
}

bool maps_update_apply(const struct maps_update *update)
{
	bool has_withdrawn = false;

	vector_for_each(line, update->maps) {
		if (line->is_executable && line->start <= INT64_MAX &&
		    !space_first_in(update->unread, line->start, line->end))
			has_withdrawn |= update_line(update, line);
	}
	return has_withdrawn;
}

static void add_unmapped(struct space *unmapped, const struct proc_maps *maps, uint64_t start,
			 uint64_t end)
{
	while (start < end) {
		const struct proc_mapping *line = proc_maps_next(maps, start);
		bool is_inside = line && line->start <= start;
		uint64_t next = MIN(end, is_inside ? line->end : line ? line->start : end);

		if (!is_inside || !line->is_executable)
			space_map(unmapped, (struct mapping){ start, next });
		start = next;
	}
}

struct space *maps_find_unmapped(const struct proc_maps *maps, const struct space *space)
{
	struct space *unmapped = space_create(0, NULL);

	vector_for_each(mapping, &space->mappings) {
		if (mapping->module)
			add_unmapped(unmapped, maps, mapping->start, mapping->end);
	}
	return unmapped;
}
