// SPDX-License-Identifier: GPL-2.0-only
#include "cli/self_check/verdict.h"

#include <math.h>

#include "base/map.h"
#include "base/text.h"
#include "cli/self_check/workload.h"
#include "output/number.h"
#include "result/reader.h"

#define LEAST_SAMPLES 100
#define LEAST_TOLERANCE 0.03
#define STANDARD_ERRORS 4.5 /* chance alone goes beyond this once in 150,000 trials */

struct evidence {
	struct trial *trial;
	struct map parts; /* from a stack's number to its place in the array below */
	uint64_t samples_in[WORKLOAD_PART_COUNT];
	uint64_t samples;
	struct result_outcome outcome;
};

static void forget_stacks(void *context)
{
	map_deinit(&((struct evidence *)context)->parts);
}

static void take_stack(void *context, uint32_t number, const struct result_stack *stack)
{
	struct evidence *evidence = context;

	map_put(&evidence->parts, number,
		&evidence->samples_in[workload_part_at(stack->frames->offset)]);
}

static void take_sample(void *context, const struct result_sample *sample)
{
	struct evidence *evidence = context;
	uint64_t *part = map_get(&evidence->parts, sample->stack);

	++*(part ?: &evidence->samples_in[WORKLOAD_ELSEWHERE]);
	evidence->samples++;
}

static void take_note(void *context, const char *text)
{
	strings_add_once(&((struct evidence *)context)->trial->notes, text);
}

static void take_content(void *context, const struct result_content *content)
{
	AUTO_FREE char *note = xasprintf("some code will have no names: %s", content->problem);

	if (!*content->hash)
		take_note(context, note);
}

static struct error *gather(struct evidence *evidence, const char *path)
{
	static const struct result_visitor visitor = {
		.segment = forget_stacks,
		.stack = take_stack,
		.sample = take_sample,
		.content = take_content,
		.note = take_note,
	};
	struct result_reader reader;
	struct error *error = result_reader_init(&reader, path);

	if (error)
		return error;
	error = result_read(&reader, &visitor, evidence, &evidence->outcome);
	forget_stacks(evidence);
	result_reader_deinit(&reader);
	return error;
}

/* Returns the first thing that is amiss, the split aside; or NULL. */
static struct error *find_fault(const struct evidence *evidence, const struct result_counts *counts)
{
	uint64_t strays = evidence->samples_in[WORKLOAD_ELSEWHERE];

	if (!evidence->outcome.ended || evidence->outcome.damaged)
		return error_new("the result is damaged or unfinished");
	if (counts->taken != counts->stored + counts->lost + counts->filtered)
		return error_new("the sample counts do not add up");
	if (evidence->samples != counts->stored)
		return error_new("the result has %s samples, which is not what the sampler counted",
				 number_grouped(evidence->samples).text);
	if (!evidence->samples)
		return error_new("the sampler started, but stored no samples");
	if (evidence->samples >= LEAST_SAMPLES && strays > evidence->samples / 2)
		return error_new("%s samples fell outside the workload's loops",
				 number_grouped(strays).text);
	return NULL;
}

/* By count: on a virtual CPU that was kept waiting, one sample can outweigh hundreds. */
static void judge_split(struct trial *trial, uint64_t heavy, uint64_t light)
{
	const double truth = WORKLOAD_HEAVY_SHARE;
	double samples = (double)(heavy + light), share, tolerance;

	if (samples < LEAST_SAMPLES) {
		trial_fail(trial, VERDICT_UNSURE,
			   error_remedy(error_new("there are too few samples to judge"),
					"run the self-check again when the machine is less busy"));
		return;
	}
	share = (double)heavy / samples;
	tolerance = fmax(LEAST_TOLERANCE, STANDARD_ERRORS * sqrt(truth * (1 - truth) / samples));
	trial->verdict = fabs(share - truth) <= tolerance ? VERDICT_RIGHT : VERDICT_WRONG;
	trial->finding = xasprintf("the split is %s:%s, and should be 75:25 within %s points",
				   number_fixed(100 * share, 1).text,
				   number_fixed(100 * (1 - share), 1).text,
				   number_fixed(100 * tolerance, 1).text);
}

void trial_judge(struct trial *trial, const char *path, const struct result_counts *counts)
{
	struct evidence evidence = { .trial = trial };
	struct error *fault = gather(&evidence, path) ?: find_fault(&evidence, counts);

	trial->sample_counts =
		xasprintf("%s taken: %s stored, %s lost, %s filtered out; %s throttled",
			  number_grouped(counts->taken).text, number_grouped(counts->stored).text,
			  number_grouped(counts->lost).text, number_grouped(counts->filtered).text,
			  number_grouped(counts->throttled).text);
	if (fault)
		trial_fail(trial, VERDICT_WRONG, fault);
	else
		judge_split(trial, evidence.samples_in[WORKLOAD_HEAVY],
			    evidence.samples_in[WORKLOAD_LIGHT]);
}

/* A sampler that was asked for by name words its refusal as "cannot sample (NAME: CAUSE)". */
static char *bare_cause(const char *cause)
{
	const char *inner = text_starts_with(cause, "cannot sample") ? strstr(cause, ": ") : NULL;

	if (!inner || cause[strlen(cause) - 1] != ')')
		return xstrdup(cause);
	inner += strlen(": ");
	return xstrndup(inner, strlen(inner) - 1);
}

void trial_fail(struct trial *trial, enum verdict verdict, struct error *error)
{
	trial->verdict = verdict;
	trial->finding = bare_cause(error->cause);
	trial->remedy = steal(error->remedy);
	error_destroy(error);
}

void trial_deinit(struct trial *trial)
{
	free(trial->finding);
	free(trial->remedy);
	free(trial->sample_counts);
	strings_deinit(&trial->notes);
}
