// SPDX-License-Identifier: GPL-2.0-only
#include "remote/outbox.h"

#include "base/scratch.h"

void outbox_deinit(struct outbox *outbox)
{
	if (outbox->is_sending)
		departure_deinit(&outbox->departure);
	outbox->is_sending = false;
	error_destroy(steal(outbox->error));
}

static struct error *start_next(struct outbox *outbox, bool has_ended)
{
	const char *suffix;
	AUTO_FREE char *path = shelf_take(outbox->shelf, has_ended, &suffix);

	outbox->is_sending = path;
	return path ? departure_init(&outbox->departure, outbox->link, path, suffix) : NULL;
}

bool outbox_advance(struct outbox *outbox, bool has_ended)
{
	if (outbox->is_closed || outbox->link->failure)
		return false;
	if (!outbox->is_sending)
		outbox->error = start_next(outbox, has_ended);
	if (outbox->is_sending && !outbox->error)
		outbox->error = departure_advance(&outbox->departure);
	outbox->is_closed = outbox->error;
	return outbox->is_sending && !outbox->is_closed;
}

void outbox_take_receipt(struct outbox *outbox)
{
	struct error *error;

	if (!outbox->is_sending)
		return;
	error = scratch_remove(outbox->departure.root);
	if (error && !outbox->error) {
		outbox->is_closed = true;
		outbox->error = error_remedy(steal(error),
					     "it has arrived here, so remove it by hand");
	}
	error_destroy(error);
	departure_deinit(&outbox->departure);
	outbox->is_sending = false;
}
