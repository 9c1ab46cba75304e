// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/driver/listing.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/map.h"

#define BATCH_SIZE (32 << 10)
#define ATTEMPTS 50

/* Notes each task in @listing, unless that is NULL. Returns 0 or an errno. */
static int list(int device, unsigned long what, uint32_t tid, struct listing *listing,
		struct record_sink *sink)
{
	AUTO_FREE uint8_t *batch = xreallocarray(NULL, BATCH_SIZE, 1);
	struct sampdrv_list request = { .size = sizeof(request),
					.tid = tid,
					.buffer = (uintptr_t)batch,
					.capacity = BATCH_SIZE };

	do {
		if (ioctl(device, what, &request))
			return errno;
		for (uint32_t offset = 0; offset < request.used;) {
			const struct sampdrv_task *task = (const void *)(batch + offset);

			sink->sideband(sink, &task->header);
			if (listing && task->header.type == SAMPDRV_RECORD_TASK &&
			    task->address_space)
				vector_push(listing, (struct listed_thread){ task->address_space,
									     task->tid });
			offset += task->header.size;
		}
	} while (request.used);
	return 0;
}

void listing_continue(struct listing *listing, int device, struct record_sink *sink)
{
	static char listed, locked;
	CLEANUP(map_deinit) struct map outcomes = {};
	size_t kept = 0;

	/* Any thread will do for its address space; the next stands in for one that has ended. */
	vector_for_each(thread, listing) {
		void *outcome = map_get(&outcomes, thread->address_space);

		if (!outcome) {
			int code = list(device, SAMPDRV_LIST_MAPPINGS, thread->tid, NULL, sink);

			if (code == ESRCH)
				continue;
			outcome = code ? &locked : &listed;
			map_put(&outcomes, thread->address_space, outcome);
		}
		if (outcome == &locked)
			listing->items[kept++] = *thread;
	}
	listing->count = kept;
}

struct error *listing_run(struct listing *listing, int device, struct record_sink *sink)
{
	int code;

	listing->count = 0;
	code = list(device, SAMPDRV_LIST_TASKS, 0, listing, sink);
	if (code)
		return error_errno(code, "the driver cannot list the running tasks");
	listing_continue(listing, device, sink);
	for (int attempt = 1; listing->count && attempt < ATTEMPTS; attempt++) {
		clock_sleep(MILLISECOND);
		listing_continue(listing, device, sink);
	}
	return NULL;
}
