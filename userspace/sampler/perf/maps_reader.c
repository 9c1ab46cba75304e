// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/maps_reader.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/channel.h"
#include "base/clock.h"
#include "base/file.h"

#define PATIENCE_MILLISECONDS 500

static void answer(int channel, uint32_t tid)
{
	AUTO_FREE char *text = file_read_text("/proc/%u/maps", tid);
	uint64_t time = clock_now();
	AUTO_CLOSE int copy = text ? memfd_create("maps", MFD_CLOEXEC) : -1;

	if (copy >= 0 && (file_write_all(copy, text, strlen(text)) || lseek(copy, 0, SEEK_SET)))
		cleanup_close(&copy);
	parcel_send(channel, &time, sizeof(time), copy);
}

static void hire_helper(struct maps_reader *reader)
{
	uint32_t tid;
	int unused;

	reader->helper = helper_start("runsa-maps", -1, &reader->channel);
	if (reader->helper)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (parcel_receive(reader->channel, &tid, sizeof(tid), &unused))
		answer(reader->channel, tid);
	_exit(0);
}

static void dismiss_helper(struct maps_reader *reader)
{
	if (reader->helper)
		helper_dismiss(reader->helper, &reader->channel, &reader->stuck);
	reader->helper = 0;
}

bool maps_reader_read(struct maps_reader *reader, uint32_t tid, struct proc_maps *maps,
		      uint64_t *time)
{
	CLEANUP(buffer_deinit) struct buffer text = {};
	AUTO_CLOSE int copy = -1;

	lingering_reap(&reader->stuck);
	if (!reader->helper)
		hire_helper(reader);
	if (!parcel_send(reader->channel, &tid, sizeof(tid), -1) ||
	    poll(&(struct pollfd){ reader->channel, POLLIN, 0 }, 1, PATIENCE_MILLISECONDS) != 1 ||
	    parcel_poll(reader->channel, time, sizeof(*time), &copy) != sizeof(*time)) {
		dismiss_helper(reader);
		return false;
	}
	*maps = proc_maps_parse(file_read_all(copy, SIZE_MAX, &text) ? NULL :
								       (char *)steal(text.items));
	return true;
}

void maps_reader_deinit(struct maps_reader *reader)
{
	dismiss_helper(reader);
	lingering_deinit(&reader->stuck);
}
