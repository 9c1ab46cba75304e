// SPDX-License-Identifier: GPL-2.0-only
#include "record/backlog.h"

static size_t entry_size(const struct sampdrv_sample *sample)
{
	return offsetof(struct waiting_sample, sample) + sample->header.size;
}

static void release(struct backlog *backlog)
{
	secret_free(backlog->bytes, BACKLOG_CAPACITY);
	*backlog = (struct backlog){};
}

struct waiting_sample *backlog_add(struct backlog *backlog, const struct sampdrv_sample *sample,
				   struct space *space, struct module *awaited)
{
	size_t snapshot_size = space->snapshot ? 0 : space->mappings.count * sizeof(struct mapping);
	size_t capacity = BACKLOG_CAPACITY - (awaited->is_large ? BACKLOG_RESERVE : 0);
	struct waiting_sample *waiting;

	if (backlog->used + backlog->snapshots_size + entry_size(sample) + snapshot_size > capacity)
		return NULL;
	backlog->bytes = backlog->bytes ?: secret_alloc(BACKLOG_CAPACITY);
	backlog->snapshots_size += snapshot_size;
	waiting = (void *)(backlog->bytes + backlog->used);
	waiting->awaited = awaited;
	waiting->snapshot_size = snapshot_size;
	waiting->space = space_snapshot(space);
	memcpy(backlog->bytes + backlog->used + offsetof(struct waiting_sample, sample), sample,
	       sample->header.size);
	backlog->used += entry_size(sample);
	return waiting;
}

void backlog_resume(struct backlog *backlog, backlog_visitor *visit, void *context)
{
	size_t kept = 0;

	for (size_t offset = 0, size; offset < backlog->used; offset += size) {
		struct waiting_sample *waiting = (void *)(backlog->bytes + offset);

		size = entry_size(&waiting->sample);
		if (!waiting->awaited->compiling.under_way)
			waiting->awaited = visit(context, waiting);
		if (!waiting->awaited) {
			backlog->snapshots_size -= waiting->snapshot_size;
			space_put(waiting->space);
			continue;
		}
		if (kept != offset)
			memmove(backlog->bytes + kept, waiting, size);
		kept += size;
	}
	backlog->used = kept;
	if (!kept)
		release(backlog);
}

void backlog_deinit(struct backlog *backlog)
{
	for (size_t offset = 0; offset < backlog->used;) {
		struct waiting_sample *waiting = (void *)(backlog->bytes + offset);

		space_put(waiting->space);
		offset += entry_size(&waiting->sample);
	}
	release(backlog);
}
