// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/sources.h"

#include "base/clock.h"
#include "base/text.h"
#include "output/json.h"
#include "output/number.h"

#define TAB_WIDTH 8

static json_t *line_to_json(const char *line)
{
	AUTO_FREE char *spaced = text_expand_tabs(line, TAB_WIDTH);

	return json_text(spaced);
}

static json_t *file_to_json(const struct source_folders *folders, const char *recorded,
			    size_t *room)
{
	CLEANUP(source_text_deinit) struct source_text text = {};
	const char *problem = source_folders_read(folders, recorded, &text);
	json_t *lines;

	if (!problem && text.bytes.count > *room)
		problem = "the page has no room for more source; offer a smaller folder";
	if (problem)
		return json_pack("{so}", "problem", json_text(problem));
	*room -= text.bytes.count;
	lines = json_array();
	vector_for_each(line, &text.lines)
		json_array_append_new(lines, line_to_json(*line));
	return json_pack("{sososo}", "path", json_text(text.path), "modified",
			 json_count(text.modified / SECOND), "lines", lines);
}

json_t *viewer_sources_to_json(const struct viewer_stacks *stacks,
			       const struct source_folders *folders)
{
	size_t room = VIEWER_MAX_SOURCE_BYTES;
	json_t *files = json_object();

	for (size_t i = 0; i < pool_count(&stacks->frames); i++) {
		const struct viewer_frame *frame = pool_key(&stacks->frames, i);
		struct number key = number_whole(frame->file);
		json_t *file;

		if (!frame->file || json_object_get(files, key.text))
			continue;
		file = file_to_json(folders, pool_key(&stacks->texts, frame->file), &room);
		json_put(file, "rebuilt", json_boolean(map_get(&stacks->rebuilt, frame->file)));
		json_put(files, key.text, file);
	}
	return files;
}
