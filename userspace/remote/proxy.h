/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * On the user's machine, listens on the control socket of a remote collection's local result, and
 * forwards what comes there. So -command works as for a local collection, and needs no login of its
 * own. relay.h is the other end.
 */
#ifndef REMOTE_PROXY_H
#define REMOTE_PROXY_H

#include "control/control.h"
#include "remote/address.h"
#include "remote/link.h"

/* Passes on a command, if one has come. */
void proxy_forward(struct control *control, struct link *link, const struct address *address);

/* Takes the payload of FRAME_ANSWER. @dump is the suffix that the last dump has here. */
void proxy_answer(struct control *control, struct cursor *payload, const char *dump);

/* Answers those who asked for the end, now that the result is here or @error has kept it away. */
void proxy_answer_last(struct control *control, const struct error *error);

/* The address_ssh_command() of the remote host whose collection @result stands in for; or NULL. */
char *proxy_find_host(const char *result);

#endif
