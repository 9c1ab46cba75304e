// SPDX-License-Identifier: GPL-2.0-only
/*
 * All that is left of format 1. It had a type of record for each of marks, pauses and quotas, and
 * these are passed on as the track events that they have become. Its other records are unchanged.
 */
#include "result/decode.h"

enum {
	RECORD_MARK = 12,
	RECORD_PAUSE = 13,
	RECORD_QUOTA = 15,
};

static void take_quota(struct cursor *in, struct result_label *label,
		       struct result_argument arguments[static RESULT_QUOTA_ARGUMENTS])
{
	for (size_t i = 0; i < RESULT_QUOTA_ARGUMENTS; i++)
		arguments[i] =
			(struct result_argument){ .count = cursor_below(in, RESULT_MAX_COUNT) };
	label->domain = take_text(in);
	label->name = take_text(in);
	in->failed |= !arguments[RESULT_QUOTA_PERIOD].count;
}

void result_decode_format1(struct reading *reading, uint64_t type, struct cursor *in)
{
	struct result_argument arguments[RESULT_QUOTA_ARGUMENTS];
	struct result_label label = { .domain = "", .name = "" };
	struct result_track_event event = { .arguments = arguments };

	if (type != RECORD_MARK && type != RECORD_PAUSE && type != RECORD_QUOTA)
		return;
	event.begin = event.end = cursor_varint(in);
	if (type == RECORD_MARK) {
		label.kind = RESULT_TRACK_MARK;
		label.name = take_text(in);
	} else if (type == RECORD_PAUSE) {
		label.kind = RESULT_TRACK_PAUSE;
		event.end = cursor_varint(in);
	} else {
		label.kind = RESULT_TRACK_QUOTA;
		event.argument_count = RESULT_QUOTA_ARGUMENTS;
		take_quota(in, &label, arguments);
	}
	VISIT(reading, in, collection_event, &label, &event);
}
