/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Chooses a sampler: the one that the user asked for, or else the best that works here. It keeps
 * the reasons why the better ones did not.
 */
#ifndef SESSION_CHOICE_H
#define SESSION_CHOICE_H

#include "record/plan.h"

struct choice {
	struct sampler *sampler;
	enum sampler_kind kind;
	char *reason; /* why the better ones were passed over, or "" */
};

/* Also completes @request from the preference. It must outlive the choice. */
MUST_CHECK struct error *choice_init(struct choice *choice,
				     const struct sampler_preference *preference,
				     struct sampler_request *request);
void choice_deinit(struct choice *choice);

const char *sampler_name(enum sampler_kind kind);

/* Takes any letter case. */
bool sampler_find(const char *name, enum sampler_kind *kind);

#endif
