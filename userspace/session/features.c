// SPDX-License-Identifier: GPL-2.0-only
/* The features that can take part in a collection. record/feature.h explains their hooks. */
#include "cputime/cputime.h"
#include "cputime/quotas.h"
#include "flight/flight.h"
#include "runtime/itt/itt.h"
#include "runtime/jit/jit.h"
#include "session/parts.h"
#include "wait/scan.h"
#include "wait/switches.h"

/*
 * Hooks run in this order. The recorder's tick forgets threads that have ended, so a feature that
 * may still need them comes before it. The flight recorder saves what all others have written.
 */
static const struct feature *const features[] = {
	&switches_feature, /* context switches */
	&blocked_scan_feature, /* threads that were blocked from the start */
	&quotas_feature, /* throttling by CPU quotas */
	&cputime_feature, /* the CPU time that the kernel charges */
	&itt_feature, /* what instrumented programs report */
	&recorder_feature, /* sampled files and unwind tables */
	&jit_feature, /* names for generated code */
	&containers_feature, /* containers' names, and those that start later */
	&flight_feature, /* -ring-buffer and -trigger */
};

void collection_add_features(struct feature_context *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		features_add(context, features[i]);
}
