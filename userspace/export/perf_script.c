// SPDX-License-Identifier: GPL-2.0-only
/*
 * The text that `perf script` prints, which many tools read. It has the lead event's samples in
 * order of time, each with its weight as the period.
 */
#include <inttypes.h>

#include "base/text.h"
#include "export/export.h"
#include "export/script.h"

/* Readers split at spaces, take the last parenthesis for the module, and skip lines after a #. */
static char *spell_word(const char *text)
{
	char *word = text_printable(*text ? text : "[unknown]");

	for (char *at = word; *at; at++) {
		if (*at == ' ' || (*at == '#' && at == word))
			*at = '_';
		else if (*at == '(' || *at == ')')
			*at = *at == '(' ? '[' : ']';
	}
	return word;
}

static char *spell_frame(const struct profile_place *frame)
{
	const struct profile_module *module = frame->function->module;
	bool is_kernel = module->kind == RESULT_MODULE_KERNEL && !strcmp(module->name, "vmlinux");
	AUTO_FREE char *function = text_printable(frame->function->name);
	AUTO_FREE char *file = spell_word(is_kernel ? "[kernel.kallsyms]" : module->name);

	return xasprintf("\t%16" PRIx64 " %s (%s)\n", frame->offset, function, file);
}

static char *spell_thread(const struct profile_thread *thread)
{
	return spell_word(thread->thread_name);
}

static const struct script_dialect dialect = { spell_frame, spell_thread, .period_width = 10 };

static void write_samples(const struct profile_sequence *sequence, FILE *out)
{
	const struct profile *profile = sequence->query->profile;
	AUTO_FREE char *event = spell_word(sequence->query->metrics.lead_event->name ?: "");
	CLEANUP(script_deinit) struct script script;

	script_init(&script, &dialect, sequence, event, out);
	vector_for_each(step, &sequence->steps)
		if (step->samples)
			script_write_step(&script, step, profile->extent.start + step->time,
					  step->events);
}

static struct error *write_export(struct profile_query *query, const struct export_request *request,
				  FILE *out)
{
	CLEANUP(profile_sequence_deinit) struct profile_sequence sequence = {};
	struct error *error = profile_sequence_build(&sequence, query);

	(void)request;
	if (error)
		return error;
	fputs("# ========\n", out);
	script_write_remarks(query, out);
	fputs("# ========\n#\n", out);
	write_samples(&sequence, out);
	return NULL;
}

const struct export_format export_perf_script = { "perf-script", write_export };
