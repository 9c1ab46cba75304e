// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/attach.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

/* The peer is checked before anything is sent, since another process may listen under that name. */
int jit_connect(const struct jit_process *process, int folder, const char *name)
{
	AUTO_CLOSE int found = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	AUTO_CLOSE int channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct timeval timeout = { .tv_sec = JIT_ATTACH_TIMEOUT / SECOND };
	struct sockaddr_un address = { AF_UNIX };
	socklen_t size = sizeof(struct ucred);
	struct stat status;
	struct ucred peer;

	if (found < 0 || fstat(found, &status) || !S_ISSOCK(status.st_mode))
		return -1;
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", found);
	setsockopt(channel, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	setsockopt(channel, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	if (connect(channel, (struct sockaddr *)&address, sizeof(address)) ||
	    getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &size) ||
	    (uint32_t)peer.pid != process->target.pid)
		return -1;
	return steal_fd(&channel);
}

bool jit_exchange(int channel, const void *request, size_t size, struct buffer *answer,
		  size_t limit)
{
	ssize_t got;

	if (send(channel, request, size, MSG_NOSIGNAL) != (ssize_t)size)
		return false;
	vector_reserve(answer, limit + 1);
	got = recv(channel, answer->items + answer->count, limit, MSG_WAITALL);
	answer->count += MAX(got, 0);
	answer->items[answer->count] = 0;
	return got > 0;
}
