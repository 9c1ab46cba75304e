// SPDX-License-Identifier: GPL-2.0-only
/* The collector takes no more code from the reader's worker than it has asked for. */
#include "walker/code_reader.h"

#include <sys/socket.h>

#include "tests/unit/unit.h"

#define START 0x10000
#define MAPPED_SIZE 64
#define LONG_REPLY (64 << 10) /* more than the reader has room for */

/* Stands in for the worker. Its replies have *@context bytes of code, and the final byte. */
static void reply_with_size(int channel, const void *context)
{
	static char reply[LONG_REPLY + 1];
	char request;

	memset(reply, 'x', sizeof(reply));
	while (recv(channel, &request, 1, 0) > 0)
		send(channel, reply, *(const size_t *)context + 1, MSG_NOSIGNAL);
}

/* How many bytes of the mapping's code the reader has, after a reply with @reply_size. */
static size_t code_taken(size_t reply_size)
{
	static const struct result_directory directory;
	CLEANUP(code_reader_deinit) struct code_reader reader = { .directory = &directory };
	CLEANUP(space_cleanup) struct space *space = space_create(1, NULL);
	struct sampdrv_sample sample = {};
	char code[2 * MAPPED_SIZE];
	size_t size = 0;

	memset(code, 'x', sizeof(code));
	space_map(space, (struct mapping){ START, START + MAPPED_SIZE });
	ck_assert(
		worker_start(&reader.worker,
			     &(struct worker_spec){ "test-reader", reply_with_size, &reply_size }));
	/* On a busy machine a reply may be too late, and a later sample makes the reader ask again. */
	do {
		reader.time = ++sample.time + 1;
		reader.fetches_left = 1;
	} while (!code_reader_finds(&reader, space, &sample, START, code, 1));
	while (size < sizeof(code) &&
	       code_reader_finds(&reader, space, &sample, START, code, size + 1))
		size++;
	return size;
}

START_TEST(a_reply_is_cut_to_the_size_that_was_asked_for)
{
	ck_assert_uint_eq(code_taken(MAPPED_SIZE), MAPPED_SIZE);
	ck_assert_uint_eq(code_taken(MAPPED_SIZE + 1), MAPPED_SIZE);
	ck_assert_uint_eq(code_taken(LONG_REPLY), MAPPED_SIZE);
}

START_TEST(a_short_reply_gives_only_the_code_that_it_has)
{
	ck_assert_uint_eq(code_taken(MAPPED_SIZE / 2), MAPPED_SIZE / 2);
}

UNIT_MAIN("code_reader", a_reply_is_cut_to_the_size_that_was_asked_for,
	  a_short_reply_gives_only_the_code_that_it_has)
