/* SPDX-License-Identifier: GPL-2.0-only */
/* The client's side of control.h: giving a command to a running collection. */
#ifndef CONTROL_CALL_H
#define CONTROL_CALL_H

#include "control/control.h"

/* The result in the current directory whose collection began last and still runs, to be freed. */
MUST_CHECK struct error *control_find_running(char **result);

/* Connects, for a caller that cannot wait for answers. Returns a descriptor or a negative errno. */
int control_dial(const char *result, uint64_t timeout);

/* Waits @timeout nanoseconds for the answer: an untrusted object, which the caller releases. */
MUST_CHECK struct error *control_call(const char *result, const char *command, const char *text,
				      uint64_t timeout, json_t **answer);

#endif
