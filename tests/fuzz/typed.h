/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the target `typed` share. */
#ifndef TESTS_FUZZ_TYPED_H
#define TESTS_FUZZ_TYPED_H

#include "cli/options/options.h"
#include "tests/fuzz/specimen.h"

/* Returns whether the options make a plan, which must then be within every limit. */
bool typed_check_plan(const struct options *options);

/* typed_http.c */
bool typed_take_request(struct cursor in);
void typed_sow_requests(void);
bool typed_take_token(struct cursor in);
void typed_sow_tokens(void);

#endif
