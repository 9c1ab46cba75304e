/* SPDX-License-Identifier: GPL-2.0-only */
/* Sending a result from the target, as fast as the link takes it. */
#ifndef REMOTE_SEND_H
#define REMOTE_SEND_H

#include "base/error.h"
#include "remote/link.h"

struct departing_file {
	char *path; /* in the result */
	uint64_t size;
};

struct departure {
	struct link *link;
	char *root;
	VECTOR(struct departing_file) files;
	size_t started; /* how many of them */
	int fd;
	uint64_t left; /* of the file in hand */
};

/* Announces the result at @root. It is to be deinitialised after an error too. */
MUST_CHECK struct error *departure_init(struct departure *departure, struct link *link,
					const char *root, const char *suffix);
void departure_deinit(struct departure *departure);

/* Queues more, until the link is busy or all is queued. */
MUST_CHECK struct error *departure_advance(struct departure *departure);

#endif
