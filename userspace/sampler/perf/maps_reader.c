// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/maps_reader.h"

#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "procfs/proc.h"

#define TIMEOUT (500 * MILLISECOND)

static void answer(int channel, uint32_t tid)
{
	AUTO_FREE char *text = file_read_text("/proc/%u/maps", tid);
	uint64_t time = proc_records_now();
	AUTO_CLOSE int copy = text ? memfd_create("maps", MFD_CLOEXEC) : -1;

	if (copy >= 0 && (file_write_all(copy, text, strlen(text)) || lseek(copy, 0, SEEK_SET)))
		cleanup_close(&copy);
	channel_send(channel, &time, sizeof(time), copy);
}

static void serve(int channel, const void *unused)
{
	(void)unused;
	for (uint32_t tid; channel_receive(channel, &tid, sizeof(tid), NULL);)
		answer(channel, tid);
}

bool maps_reader_read(struct worker *reader, uint32_t tid, struct proc_maps *maps, uint64_t *time)
{
	CLEANUP(buffer_deinit) struct buffer text = {};
	AUTO_CLOSE int copy = -1;

	worker_reap(reader);
	worker_start(reader, &(struct worker_spec){ "runsa-maps", serve });
	if (!worker_send(reader, &tid, sizeof(tid), -1) || !worker_wait(reader, TIMEOUT) ||
	    worker_receive(reader, time, sizeof(*time), &copy) != sizeof(*time)) {
		worker_stop(reader);
		return false;
	}
	*maps = proc_maps_parse(file_read_all(copy, SIZE_MAX, &text) ? NULL :
								       (char *)steal(text.items));
	return true;
}
