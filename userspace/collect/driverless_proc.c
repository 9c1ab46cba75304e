// SPDX-License-Identifier: GPL-2.0-only
#include "collect/driverless_proc.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/path.h"

#define ESCAPED_NEWLINE "\\012"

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

static void describe_file(struct sampdrv_mapping *mapping)
{
	struct statx status;

	mapping->header.flags = SAMPDRV_MAPPING_FILE;
	if (look_at_file(mapping, &status)) {
		mapping->header.flags |= SAMPDRV_MAPPING_STAMPED;
		mapping->file_size = status.stx_size;
		mapping->modified = nanoseconds(status.stx_mtime);
		mapping->changed = nanoseconds(status.stx_ctime);
	}
}

void proc_yield_mapping(const struct sampdrv_mapping *mapping, const char *path, bool is_shared,
			struct record_sink *sink)
{
	struct sampdrv_mapping record = *mapping;

	if (mapping->inode && !(is_shared && path_is_deleted(path))) {
		describe_file(&record);
	} else {
		/* perf's offset for other memory is its address. */
		record.file_offset = record.inode = record.device = 0;
		path = strcmp(path, "[vdso]") ? "" : path;
		record.header.flags = *path ? SAMPDRV_MAPPING_VDSO : 0;
	}
	record.header.type = SAMPDRV_RECORD_MAPPING;
	record.path_offset = sizeof(record);
	path_yield_record(&record.header, sizeof(record), path, sink);
}

static char *unescape(char *path)
{
	for (char *found = path; (found = strstr(found, ESCAPED_NEWLINE));) {
		const char *rest = found + strlen(ESCAPED_NEWLINE);

		*found++ = '\n';
		memmove(found, rest, strlen(rest) + 1);
	}
	return path;
}

static void yield_line(struct sampdrv_mapping mapping, char *line, struct record_sink *sink)
{
	unsigned int major, minor;
	char executable, sharing;
	int path_start = 0;

	if (sscanf(line, "%llx-%llx %*c%*c%c%c %llx %x:%x %llu %n", &mapping.start, &mapping.end,
		   &executable, &sharing, &mapping.file_offset, &major, &minor, &mapping.inode,
		   &path_start) != 8 ||
	    executable != 'x')
		return;
	mapping.device = makedev(major, minor);
	proc_yield_mapping(&mapping, unescape(line + path_start), sharing == 's', sink);
}

void proc_yield_mappings(const struct sampdrv_mapping *model, struct record_sink *sink)
{
	AUTO_FREE char *maps = file_read_text("/proc/%u/maps", model->tid);

	for (char *rest = maps; rest;)
		yield_line(*model, strsep(&rest, "\n"), sink);
}
