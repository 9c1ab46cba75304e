// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/proc.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "process/tasks.h"
#include "procfs/path.h"

#define SMALLEST_HUGE_PAGE (2 << 20)

static uint64_t nanoseconds(struct statx_timestamp time)
{
	return time.tv_sec * SECOND + time.tv_nsec;
}

/*
 * Looks at the mapped file itself, which takes privilege. This walks no path within its filesystem
 * and asks only for what is cached, so a stalled one cannot block it.
 */
static bool look_at_file(const struct sampdrv_mapping *mapping, struct statx *status)
{
	const unsigned int wanted = STATX_INO | STATX_NLINK | STATX_SIZE | STATX_MTIME |
				    STATX_CTIME;
	char link[80];

	snprintf(link, sizeof(link), "/proc/%u/map_files/%llx-%llx", mapping->tid, mapping->start,
		 mapping->end);
	return !statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, wanted, status) &&
	       (status->stx_mask & wanted) == wanted && status->stx_ino == mapping->inode &&
	       makedev(status->stx_dev_major, status->stx_dev_minor) == mapping->device;
}

/* Returns whether the file may be only memory: a memfd, or one of hugetlbfs. */
static bool describe_file(struct sampdrv_mapping *record, const struct proc_mapping *mapping)
{
	struct statx status;

	record->header.flags = SAMPDRV_MAPPING_FILE;
	record->file_offset = mapping->offset;
	record->inode = mapping->inode;
	record->device = mapping->device;
	if (!look_at_file(record, &status))
		return path_is_deleted(mapping->path);
	record->header.flags |= SAMPDRV_MAPPING_STAMPED;
	record->file_size = status.stx_size;
	record->modified = nanoseconds(status.stx_mtime);
	record->changed = nanoseconds(status.stx_ctime);
	return proc_mapping_is_memfd(mapping) || status.stx_blksize >= SMALLEST_HUGE_PAGE;
}

static bool replaces_text(const struct sampdrv_mapping *record, const struct tasks *tasks)
{
	const struct space *space = tasks ? map_get(&tasks->spaces, record->address_space) : NULL;

	if (!space)
		return false;
	space_for_each_in(mapping, space, record->start, record->end) {
		if (mapping->is_unverified ||
		    (mapping->module && mapping->module->identity.inode != record->inode))
			return true;
	}
	return false;
}

void proc_yield_mapping(const struct sampdrv_mapping *model, const struct proc_mapping *mapping,
			const struct proc_maps *maps, struct record_sink *sink)
{
	struct sampdrv_mapping record = *model;
	const char *path = mapping->path;
	bool is_memory = false;

	record.header.type = SAMPDRV_RECORD_MAPPING;
	record.start = mapping->start;
	record.end = mapping->end;
	record.path_offset = sizeof(record);
	if (proc_mapping_is_file(mapping)) {
		is_memory = describe_file(&record, mapping);
	} else if (!strcmp(path, "[vdso]")) {
		record.header.flags = SAMPDRV_MAPPING_VDSO;
	} else {
		is_memory = true;
		path = "";
	}
	if (is_memory && (replaces_text(&record, sink->tasks) ||
			  (maps && proc_maps_is_among_segments(maps, mapping))))
		record.header.flags |= SAMPDRV_MAPPING_MAYBE_COPY;
	sink_yield_with_path(&record.header, sizeof(record), path, sink);
}

void proc_yield_mappings(const struct sampdrv_mapping *model, struct record_sink *sink)
{
	CLEANUP(proc_maps_deinit) struct proc_maps maps = proc_maps_read(model->tid);

	vector_for_each(mapping, &maps) {
		if (mapping->is_executable)
			proc_yield_mapping(model, mapping, &maps, sink);
	}
}
