// SPDX-License-Identifier: GPL-2.0-only
#include "remote/outbox.h"

#include "base/scratch.h"

void outbox_deinit(struct outbox *outbox)
{
	if (outbox->is_sending)
		sender_deinit(&outbox->sender);
	outbox->is_sending = false;
	error_destroy(steal(outbox->error));
}

static struct error *start_next(struct outbox *outbox, bool has_ended)
{
	const char *suffix;
	AUTO_FREE char *path = spool_take(outbox->spool, has_ended, &suffix);

	outbox->is_sending = path;
	return path ? sender_init(&outbox->sender, outbox->link, path, suffix) : NULL;
}

bool outbox_advance(struct outbox *outbox, bool has_ended)
{
	if (outbox->is_closed || outbox->link->failure)
		return false;
	if (!outbox->is_sending)
		outbox->error = start_next(outbox, has_ended);
	if (outbox->is_sending && !outbox->error)
		outbox->error = sender_advance(&outbox->sender);
	outbox->is_closed = outbox->error;
	return outbox->is_sending && !outbox->is_closed;
}

void outbox_take_receipt(struct outbox *outbox)
{
	struct error *error;

	if (!outbox->is_sending)
		return;
	error = scratch_remove(outbox->sender.root);
	if (error && !outbox->error) {
		outbox->is_closed = true;
		outbox->error = error_remedy(steal(error),
					     "it has arrived here, so remove it by hand");
	}
	error_destroy(error);
	sender_deinit(&outbox->sender);
	outbox->is_sending = false;
}
