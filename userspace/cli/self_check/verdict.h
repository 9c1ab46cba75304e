/* SPDX-License-Identifier: GPL-2.0-only */
/* Judging a profile of the self-check's workload against its known truth. */
#ifndef CLI_SELF_CHECK_VERDICT_H
#define CLI_SELF_CHECK_VERDICT_H

#include "base/error.h"
#include "base/vector.h"
#include "result/format.h"

enum verdict {
	VERDICT_RIGHT,
	VERDICT_WRONG,
	VERDICT_UNSURE, /* it ran, but gave too little to judge */
	VERDICT_UNAVAILABLE, /* it refused to start */
	VERDICT_COUNT,
};

struct trial {
	enum verdict verdict;
	char *finding; /* the grounds for it */
	char *remedy; /* or NULL */
	char *sample_counts; /* in words, or NULL */
	struct strings notes;
};

/* Gives the verdict on the result at @path. @counts are the sampler's own, as of its stop. */
void trial_judge(struct trial *trial, const char *path, const struct result_counts *counts);

/* Gives @verdict on the grounds of @error, and frees that. */
void trial_fail(struct trial *trial, enum verdict verdict, struct error *error);

void trial_deinit(struct trial *trial);

#endif
