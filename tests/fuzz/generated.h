/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the target `generated` share. */
#ifndef TESTS_FUZZ_GENERATED_H
#define TESTS_FUZZ_GENERATED_H

#include "tests/fuzz/specimen.h"

#define GENERATED_RESULT "result"
#define GENERATED_PID 5000000 /* above any that a kernel gives */

extern struct result_directory generated_result;

/* generated_itt.c */
bool generated_take_shared(struct cursor in);
void generated_sow_shared(void);

#endif
