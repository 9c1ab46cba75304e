// SPDX-License-Identifier: GPL-2.0-only
#include "base/channel.h"

#include <string.h>
#include <sys/socket.h>

union label {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

bool parcel_send(int channel, const void *message, size_t size, int fd)
{
	union label label = { .header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
					  .cmsg_level = SOL_SOCKET,
					  .cmsg_type = SCM_RIGHTS } };
	struct iovec content = { (void *)message, size };
	struct msghdr parcel = { .msg_iov = &content, .msg_iovlen = 1 };

	if (fd >= 0) {
		memcpy(CMSG_DATA(&label.header), &fd, sizeof(fd));
		parcel.msg_control = &label;
		parcel.msg_controllen = sizeof(label);
	}
	return sendmsg(channel, &parcel, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)size;
}

static ssize_t receive(int channel, void *message, size_t size, int *fd, int flags)
{
	union label label = {};
	struct iovec content = { message, size };
	struct msghdr parcel = { .msg_iov = &content,
				 .msg_iovlen = 1,
				 .msg_control = &label,
				 .msg_controllen = sizeof(label) };
	ssize_t received = recvmsg(channel, &parcel, MSG_CMSG_CLOEXEC | flags);

	*fd = -1;
	if (label.header.cmsg_type == SCM_RIGHTS && label.header.cmsg_len == CMSG_LEN(sizeof(*fd)))
		memcpy(fd, CMSG_DATA(&label.header), sizeof(*fd));
	return received;
}

bool parcel_receive(int channel, void *message, size_t size, int *fd)
{
	return receive(channel, message, size, fd, 0) == (ssize_t)size;
}

ssize_t parcel_poll(int channel, void *message, size_t size, int *fd)
{
	return receive(channel, message, size, fd, MSG_DONTWAIT);
}
