/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses the address of a remote host, as -target-system takes it: ssh:[user@]host[:port]. */
#ifndef REMOTE_ADDRESS_H
#define REMOTE_ADDRESS_H

#include "base/error.h"

/* What is NULL is left to the user's ssh configuration. */
struct address {
	char *user;
	char *host; /* a name, an alias or an address, without brackets */
	char *port;
};

/*
 * No part that is accepted starts with a dash or means anything to a shell. The address is to be
 * deinitialised after an error too.
 */
MUST_CHECK struct error *address_init(struct address *address, const char *text);
void address_deinit(struct address *address);

/* The words with which the user can try ssh by hand, to be freed. */
NEVER_NULL char *address_ssh_command(const struct address *address);

#endif
