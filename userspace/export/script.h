/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes samples as `perf script` prints them. Programs that read that text differ in which
 * characters they allow and how precise times are, so each export supplies a dialect.
 */
#ifndef EXPORT_SCRIPT_H
#define EXPORT_SCRIPT_H

#include "query/sequence.h"

struct script_dialect {
	/* These return text to be freed: a frame's whole line, and the name that begins a sample. */
	char *(*spell_frame)(const struct profile_place *frame);
	char *(*spell_thread)(const struct profile_thread *thread);
	bool has_nanoseconds; /* or else microseconds */
	int period_width;
};

struct script {
	const struct script_dialect *dialect;
	const struct profile_sequence *sequence;
	const char *event;
	struct strings frames;
	struct strings threads;
	FILE *out;
};

/* Spells every frame and thread of @sequence, once. */
void script_init(struct script *script, const struct script_dialect *dialect,
		 const struct profile_sequence *sequence, const char *event, FILE *out);
void script_deinit(struct script *script);

/* Writes the remarks of the replayed @query as comments. */
void script_write_remarks(const struct profile_query *query, FILE *out);

/* @step's sample, with the @time and @period that the reader is to see. */
void script_write_step(const struct script *script, const struct profile_step *step, uint64_t time,
		       uint64_t period);

/* Writes a made-up sample, with one frame and no period. Both texts are in the dialect already. */
void script_write_filler(const struct script *script, const char *thread, const char *frame,
			 uint32_t cpu, uint64_t time);

#endif
