// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/map.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "procfs/proc.h"

#define READ_SIZE (1 << 20) /* and so the longest line */
#define MAX_NEW_SIZE (512 << 20) /* at one look */
#define MAX_BAD_LINES 1000 /* beyond the good ones */
#define TICK (10 * MILLISECOND) /* of the clock that dates files, at most */

void jit_map_init(struct jit_map *map, struct jit_process *process, struct jit_outbox *outbox)
{
	*map = (struct jit_map){};
	jit_file_init(&map->file, process, outbox,
		      xasprintf("perf-%u.map", process->target.inner_pid));
}

static bool take_number(char **text, uint64_t *number)
{
	if (!isxdigit((unsigned char)**text))
		return false;
	*number = strtoull(*text, text, 16);
	if (!isblank((unsigned char)**text))
		return false;
	*text += strspn(*text, " \t");
	return true;
}

static void take_line(struct jit_map *map, char *line, char *end, struct jit_name name)
{
	while (end > line && isspace((unsigned char)end[-1]))
		end--;
	*end = 0;
	line += text_mark_size(line);
	line += strspn(line, " \t");
	if (line == end)
		return;
	if (take_number(&line, &name.start) && take_number(&line, &name.size) && *line &&
	    name.start <= INT64_MAX && name.size <= JIT_MAX_CODE_SIZE) {
		name.name = line;
		jit_send_name(map->file.outbox, &name);
		map->good_lines++;
	} else {
		map->bad_lines++;
	}
}

/* Returns whether there may be more. */
static bool take_lines(struct jit_map *map, char *text, const struct jit_name *model)
{
	size_t size = jit_file_read(&map->file, text, READ_SIZE);
	char *line = text;

	for (char *end; (end = memchr(line, '\n', text + size - line)); line = end + 1)
		take_line(map, line, end, *model);
	map->file.offset += line - text;
	if (map->bad_lines > map->good_lines + MAX_BAD_LINES)
		jit_file_abandon(&map->file, "is not a perf map");
	else if (line == text && size == READ_SIZE)
		jit_file_abandon(&map->file, "has a line of over a megabyte");
	jit_outbox_flush(map->file.outbox);
	return size == READ_SIZE && !map->file.is_abandoned && !map->file.outbox->is_closed;
}

/* By when all that it holds had been written. */
static uint64_t writing_time(const struct jit_map *map)
{
	const struct timespec *modified = &map->file.status.st_mtim;
	uint64_t now = proc_records_now(), date = clock_read(CLOCK_REALTIME);
	uint64_t age = date - MIN(clock_nanoseconds(*modified) + TICK, date);

	return modified->tv_nsec ? MAX(now - MIN(age, now), map->known_time) : now;
}

static void take_item(struct jit_map *map, uint64_t time)
{
	struct jit_name model = { .time = time,
				  .earliest = map->known_time,
				  .flags = RESULT_CODE_UNTIMED | RESULT_CODE_PREDATES };
	AUTO_FREE char *text = xreallocarray(NULL, READ_SIZE, 1);
	uint64_t first = map->file.offset;

	while (take_lines(map, text, &model)) {
		if (map->file.offset - first > MAX_NEW_SIZE) {
			jit_file_abandon(&map->file, "is over 512 MB");
			break;
		}
	}
	jit_file_note_offset(&map->file);
}

/* A JVM writes its whole map anew when it is asked to, and nothing in between. */
static void follow_snapshots(struct jit_map *map)
{
	const struct jit_target *target = &map->file.process->target;
	uint64_t time;

	if (!jit_file_look(&map->file))
		return;
	time = writing_time(map);
	if (time < target->start_time)
		jit_send_note(map->file.outbox,
			      "%s was written before the collection, so code compiled since may "
			      "have no name or an earlier one; -jit-attach keeps it fresh",
			      map->file.name);
	map->file.offset = 0;
	take_item(map, time);
	map->known_time = time;
}

void jit_map_follow(struct jit_map *map)
{
	uint64_t now = proc_records_now();

	jit_file_find(&map->file);
	if (map->file.process->target.runtime == JIT_RUNTIME_JAVA) {
		follow_snapshots(map);
		return;
	}
	if (jit_file_look(&map->file))
		take_item(map, writing_time(map));
	if (map->file.fd >= 0)
		map->known_time = now;
}

void jit_map_finish(const struct jit_map *map)
{
	jit_file_finish(&map->file);
	if (map->bad_lines && !map->file.is_abandoned)
		jit_send_note(map->file.outbox, "%s has %" PRIu64 " line%s that name%s no code",
			      map->file.name, map->bad_lines, map->bad_lines == 1 ? "" : "s",
			      map->bad_lines == 1 ? "s" : "");
}
