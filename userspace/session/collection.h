/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One collection, from choosing a sampler to a whole result. It drains the sampler into the
 * recorder, obeys commands, and calls the hooks of the features in features.c. Every way of
 * stopping takes the same path.
 */
#ifndef SESSION_COLLECTION_H
#define SESSION_COLLECTION_H

#include "record/plan.h"
#include "session/choice.h"

struct collection_outcome {
	char *result; /* to be freed; NULL if none was made. After an error it has what was saved. */
	int command_status; /* from waitpid(), or -1 */
};

/*
 * Collects until the duration has passed, the targets have ended, the data limit is reached, or a
 * command, SIGINT, SIGTERM, SIGHUP or SIGQUIT comes. A container never counts as ended, since it may
 * start again. A command is ended only by the duration, a stop command or one of those signals;
 * after any other stop, this waits for it. Those signals are blocked meanwhile, as are SIGPIPE and SIGXFSZ.
 */
MUST_CHECK struct error *collection_run(const struct collection_plan *plan,
					struct collection_observer *observer,
					struct collection_outcome *outcome);

#endif
