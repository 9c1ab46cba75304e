// SPDX-License-Identifier: GPL-2.0-only
#include "base/channel.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/buffer.h"
#include "base/cursor.h"

#define MAX_STATUS_SIZE (64 << 10)

union control {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

bool channel_send(int channel, const void *message, size_t size, int fd)
{
	union control control = { .header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
					      .cmsg_level = SOL_SOCKET,
					      .cmsg_type = SCM_RIGHTS } };
	struct iovec content = { (void *)message, size };
	struct msghdr header = { .msg_iov = &content, .msg_iovlen = 1 };

	if (fd >= 0) {
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		header.msg_control = &control;
		header.msg_controllen = sizeof(control);
	}
	return sendmsg(channel, &header, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)size;
}

static ssize_t receive(int channel, void *message, size_t size, int *fd, int flags)
{
	union control control = {};
	struct iovec content = { message, size };
	struct msghdr header = { .msg_iov = &content,
				 .msg_iovlen = 1,
				 .msg_control = &control,
				 .msg_controllen = sizeof(control) };
	ssize_t received;

	if (!fd)
		return recv(channel, message, size, flags);
	received = recvmsg(channel, &header, MSG_CMSG_CLOEXEC | flags);
	*fd = -1;
	if (control.header.cmsg_type == SCM_RIGHTS &&
	    control.header.cmsg_len == CMSG_LEN(sizeof(*fd)))
		memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	return received;
}

bool channel_receive(int channel, void *message, size_t size, int *fd)
{
	return receive(channel, message, size, fd, 0) == (ssize_t)size;
}

ssize_t channel_poll(int channel, void *message, size_t size, int *fd)
{
	return receive(channel, message, size, fd, MSG_DONTWAIT);
}

void channel_send_status(int channel, int code, const char *text, const struct error *error)
{
	CLEANUP(buffer_deinit) struct buffer message = {};

	buffer_varint(&message, code);
	buffer_string(&message, text);
	error_encode(&message, error);
	send(channel, message.items, message.count, MSG_NOSIGNAL);
}

bool channel_receive_status(int channel, struct channel_status *status)
{
	AUTO_FREE char *message = xcalloc(MAX_STATUS_SIZE, 1);
	ssize_t size = TEMP_FAILURE_RETRY(recv(channel, message, MAX_STATUS_SIZE, 0));
	struct cursor in = cursor_over(message, MAX(size, 0));
	int code = (int)cursor_varint(&in);
	const char *text = cursor_string(&in);
	struct error *error = error_decode(&in);

	if (in.failed)
		error_destroy(error);
	else
		*status = (struct channel_status){ code, xstrdup(text), error };
	return !in.failed;
}
