/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The messages that a follower (follow.h) sends to the collector. Each holds one or more whole
 * items: names of code, warnings, or the follower's state.
 */
#ifndef RUNTIME_JIT_MESSAGE_H
#define RUNTIME_JIT_MESSAGE_H

#include "base/cursor.h"
#include "runtime/jit/table.h"

#define JIT_MESSAGE_SIZE (128 << 10)

enum jit_item_kind {
	JIT_ITEM_NAME,
	JIT_ITEM_NOTE, /* a warning */
	JIT_ITEM_ALIVE,
	JIT_ITEM_WAITING, /* for the runtime, so the next may take a while */
	JIT_ITEM_DONE,
};

NAMED_VECTOR(jit_lines, struct result_line);

/* Its texts lie in the message. */
struct jit_item {
	enum jit_item_kind kind;
	struct jit_name name;
	const char *note;
	struct jit_lines
		lines; /* which the name points to; kept from item to item, and to be freed */
};

struct jit_outbox {
	int channel;
	struct buffer message;
	uint64_t sent_time;
	bool is_closed; /* the collector has gone */
};

/* These wait while the collector is behind. Only a name may stay in the outbox. */
void jit_send_name(struct jit_outbox *outbox, const struct jit_name *name);
PRINTF_LIKE(2) void jit_send_note(struct jit_outbox *outbox, const char *format, ...);
void jit_send_state(struct jit_outbox *outbox, enum jit_item_kind kind);

/* Sends what is left, and a sign of life if the last was long ago. */
void jit_outbox_flush(struct jit_outbox *outbox);

/*
 * Takes the next item of an untrusted message. False at its end, or at the first that is not valid.
 */
bool jit_item_next(struct cursor *message, struct jit_item *item);

#endif
