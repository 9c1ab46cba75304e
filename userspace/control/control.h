/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Commands to a running collection, through the socket "control" in its result. On a filesystem
 * without sockets, a file of that name holds a token that names an abstract one. A request is one
 * packet: the command, a NUL and its text. The answer is one packet of JSON.
 */
#ifndef CONTROL_CONTROL_H
#define CONTROL_CONTROL_H

#include <jansson.h>
#include <sys/un.h>

#include "base/vector.h"
#include "result/directory.h"

#define CONTROL_NAME "control"
#define CONTROL_TOKEN_LENGTH 32
#define CONTROL_MAX_TEXT 1024

struct control_client {
	int fd;
	char *command; /* NULL until it has asked */
};

struct control {
	const struct result_directory *directory;
	int listener;
	int fd; /* readable when control_next() may have something; or -1 */
	bool abstract;
	VECTOR(struct control_client) clients;
};

/* Valid until the next request. */
struct control_request {
	const char *command;
	const char *text;
	char packet[64 + CONTROL_MAX_TEXT];
};

/* After an error, @control is one that no command reaches. Either way it needs control_deinit(). */
MUST_CHECK struct error *control_init(struct control *control,
				      const struct result_directory *directory);
void control_deinit(struct control *control);

/* Takes the name out of the result. Those who have connected are still heard. */
void control_withdraw(struct control *control);

/* Takes a request of the owner's or root's, if one has come. It never waits. */
bool control_next(struct control *control, struct control_request *request);

/* These answer all who have asked for @command and still wait. The first takes over @answer. */
void control_answer(struct control *control, const char *command, json_t *answer);
void control_refuse(struct control *control, const char *command, const struct error *error);

/* A string for an answer, from any bytes. */
json_t *control_text(const char *text);

/* The address of the abstract socket that @token names. */
struct sockaddr_un control_abstract_address(const char *token);

#endif
