// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/message.h"

#include <sys/socket.h>

#include "base/clock.h"
#include "base/text.h"

#define ITEM_SIZE (JIT_MESSAGE_SIZE * 3 / 4)
#define LINES_SIZE (ITEM_SIZE - 2 * JIT_MAX_NAME_LENGTH)

static void send_message(struct jit_outbox *outbox)
{
	outbox->is_closed |= send(outbox->channel, outbox->message.items, outbox->message.count,
				  MSG_NOSIGNAL) < 0;
	outbox->message.count = 0;
	outbox->sent_time = clock_now();
}

static void put_text(struct buffer *message, const char *text)
{
	buffer_append(message, text, strnlen(text, JIT_MAX_NAME_LENGTH));
	buffer_string(message, "");
}

/*
 * Each line is led by 1, or by 2 if it has a new file. The first that does not fit has no number.
 */
static void put_lines(struct buffer *message, const struct jit_name *name, size_t limit)
{
	for (size_t i = 0; i < name->line_count; i++) {
		const struct result_line *line = &name->lines[i];
		bool fits = message->count < limit && i + 1 < JIT_MAX_LINES;
		bool has_new_file = fits && (!i || strcmp(line->file, line[-1].file) != 0);

		buffer_varint(message, 1 + has_new_file);
		buffer_varint(message, line->offset);
		buffer_varint(message, fits ? line->line : 0);
		if (has_new_file)
			put_text(message, line->file);
		if (!fits)
			break;
	}
	buffer_varint(message, 0);
}

void jit_send_name(struct jit_outbox *outbox, const struct jit_name *name)
{
	const uint64_t numbers[] = { JIT_ITEM_NAME,    name->start, name->size,	   name->time,
				     name->moved_from, name->flags, name->earliest };
	size_t limit = outbox->message.count + LINES_SIZE;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		buffer_varint(&outbox->message, numbers[i]);
	put_text(&outbox->message, name->name);
	put_lines(&outbox->message, name, limit);
	if (outbox->message.count > JIT_MESSAGE_SIZE - ITEM_SIZE)
		send_message(outbox);
}

void jit_send_note(struct jit_outbox *outbox, const char *format, ...)
{
	AUTO_FREE char *text = TEXT_FORMATTED(format);

	buffer_varint(&outbox->message, JIT_ITEM_NOTE);
	put_text(&outbox->message, text);
	send_message(outbox);
}

void jit_send_state(struct jit_outbox *outbox, enum jit_item_kind kind)
{
	buffer_varint(&outbox->message, kind);
	send_message(outbox);
}

void jit_outbox_flush(struct jit_outbox *outbox)
{
	if (outbox->message.count || clock_now() - outbox->sent_time > 2 * SECOND)
		jit_send_state(outbox, JIT_ITEM_ALIVE);
}

static void take_name(struct cursor *message, struct jit_item *item)
{
	struct jit_name *name = &item->name;
	const char *file = "";

	name->start = cursor_varint(message);
	name->size = cursor_varint(message);
	name->time = cursor_varint(message);
	name->moved_from = cursor_varint(message);
	name->flags = cursor_varint(message);
	name->earliest = cursor_varint(message);
	name->name = cursor_string(message);
	item->lines.count = 0;
	for (uint64_t lead; (lead = cursor_varint(message));) {
		struct result_line line = { .offset = cursor_varint(message) };

		line.line = cursor_varint(message);
		line.file = file = lead > 1 ? cursor_string(message) : file;
		vector_push(&item->lines, line);
	}
	name->lines = item->lines.items;
	name->line_count = item->lines.count;
}

bool jit_item_next(struct cursor *message, struct jit_item *item)
{
	item->kind = cursor_u8(message);
	if (item->kind == JIT_ITEM_NAME)
		take_name(message, item);
	else if (item->kind == JIT_ITEM_NOTE)
		item->note = cursor_string(message);
	return !message->failed;
}
