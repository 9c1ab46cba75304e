// SPDX-License-Identifier: GPL-2.0-only
#include "cli/self_check/self_check.h"

#include <string.h>

#include "cli/self_check/machine.h"
#include "cli/self_check/trial.h"
#include "output/text.h"
#include "session/choice.h"

struct findings {
	struct strings fixes;
	size_t counts[VERDICT_COUNT];
	enum sampler_kind best; /* the first that was right */
};

/* One remedy often serves several samplers, and the machine's own lines may have given it. */
static void add_fix(struct findings *findings, const char *remedy)
{
	vector_for_each(known, &findings->fixes)
		if (strstr(*known, remedy))
			return;
	vector_push(&findings->fixes, xstrdup(remedy));
}

/* Advice to change a collection's options does not belong among the fixes for a machine. */
static bool is_worth_repeating(const char *remedy)
{
	return remedy && !strstr(remedy, "-collect hotspots") && !strstr(remedy, "-sampler pmu");
}

static void write_trial(enum sampler_kind kind, const struct trial *trial)
{
	static const char *const words[] = { [VERDICT_RIGHT] = "right",
					     [VERDICT_WRONG] = "WRONG",
					     [VERDICT_UNSURE] = "unsure",
					     [VERDICT_UNAVAILABLE] = "unavailable" };

	printf("\nSampler %s\n", sampler_name(kind));
	text_write_field(stdout, "Verdict", "%s: %s", words[trial->verdict], trial->finding);
	if (trial->sample_counts)
		text_write_field(stdout, "Samples", "%s", trial->sample_counts);
	vector_for_each(note, &trial->notes)
		text_write_field(stdout, "Note", "%s", *note);
}

/* What is known so far is flushed first, in case the trial is the last thing the machine does. */
static struct error *try_sampler(struct findings *findings, enum sampler_kind kind)
{
	CLEANUP(trial_deinit) struct trial trial = {};
	struct error *error;

	fflush(stdout);
	error = trial_run(&trial, kind);
	if (error)
		return error;
	write_trial(kind, &trial);
	findings->counts[trial.verdict]++;
	if (trial.verdict == VERDICT_RIGHT && !findings->best)
		findings->best = kind;
	if (is_worth_repeating(trial.remedy))
		add_fix(findings, trial.remedy);
	return NULL;
}

static struct error *conclude(const struct findings *findings)
{
	size_t right = findings->counts[VERDICT_RIGHT], wrong = findings->counts[VERDICT_WRONG];

	putchar('\n');
	vector_for_each(fix, &findings->fixes)
		text_write_field(stdout, "To fix", "%s", *fix);
	text_write_field(stdout, "Result", "%s: %zu of %d samplers right, %zu wrong%s%s",
			 right && !wrong ? "passed" : "FAILED", right, SAMPLER_DRIVERLESS, wrong,
			 right ? "; the best that works is " : "",
			 right ? sampler_name(findings->best) : "");
	fflush(stdout);
	if (wrong)
		return error_remedy(error_new("a sampler gave a wrong profile"),
				    "report this as a bug, with all that the self-check printed");
	if (!right)
		return error_remedy(error_new("no sampler gave a right profile"),
				    "see the lines marked 'To fix', and run the self-check again");
	return NULL;
}

struct error *self_check(void)
{
	struct findings findings = {};
	struct error *error = NULL;

	machine_describe(stdout, &findings.fixes);
	for (enum sampler_kind kind = SAMPLER_PMU; !error && kind <= SAMPLER_DRIVERLESS; kind++)
		error = try_sampler(&findings, kind);
	error = error ?: conclude(&findings);
	strings_deinit(&findings.fixes);
	return error;
}
