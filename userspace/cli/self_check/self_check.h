/* SPDX-License-Identifier: GPL-2.0-only */
/* -self-check: describes the machine, tries each sampler, and says what to fix. */
#ifndef CLI_SELF_CHECK_SELF_CHECK_H
#define CLI_SELF_CHECK_SELF_CHECK_H

#include "base/error.h"

/* Writes to standard output. Fails unless a sampler gives a right profile and none a wrong one. */
MUST_CHECK struct error *self_check(void);

#endif
