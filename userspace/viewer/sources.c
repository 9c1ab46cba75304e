// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/sources.h"

#include "base/clock.h"
#include "base/text.h"
#include "output/number.h"

#define TAB_WIDTH 8

static void put_lines(const struct source_text *text, struct json *json)
{
	json_begin_array(json, "lines");
	vector_for_each(line, &text->lines) {
		AUTO_FREE char *spaced = text_expand_tabs(*line, TAB_WIDTH);

		json_text(json, NULL, spaced);
	}
	json_end(json);
}

static void put_file(const struct source_folders *folders, const char *recorded, size_t *room,
		     struct json *json)
{
	CLEANUP(source_text_deinit) struct source_text text = {};
	const char *problem = source_folders_read(folders, recorded, &text);

	if (!problem && text.bytes.count > *room)
		problem = "the page has no room for more source; offer a smaller folder";
	if (problem) {
		json_text(json, "problem", problem);
		return;
	}
	*room -= text.bytes.count;
	json_text(json, "path", text.path);
	json_count(json, "modified", text.modified / SECOND);
	put_lines(&text, json);
}

void viewer_sources_to_json(const struct viewer_stacks *stacks,
			    const struct source_folders *folders, struct json *json)
{
	CLEANUP(map_deinit) struct map written = {};
	size_t room = VIEWER_MAX_SOURCE_BYTES;

	json_begin_object(json, "sources");
	for (size_t i = 0; i < pool_count(&stacks->frames); i++) {
		const struct viewer_frame *frame = pool_key(&stacks->frames, i);
		struct number key = number_whole(frame->file);

		if (!frame->file || map_put(&written, frame->file, json))
			continue;
		json_begin_object(json, key.text);
		put_file(folders, pool_key(&stacks->texts, frame->file), &room, json);
		json_flag(json, "rebuilt", map_get(&stacks->rebuilt, frame->file));
		json_end(json);
	}
	json_end(json);
}
