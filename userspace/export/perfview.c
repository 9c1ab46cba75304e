// SPDX-License-Identifier: GPL-2.0-only
/*
 * The .trace.zip that PerfView opens. It holds the text of `perf script`, but PerfView ignores
 * periods, and weighs a sample by the time until the next on its CPU. So samples are laid end to
 * end, and a filler sample begins each gap.
 */
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "export/export.h"
#include "export/script.h"
#include "output/zip.h"

#define ENTRY "perf.data.txt"
#define FILLER_THREAD "swapper 0/0"
#define FILLER_FRAME "\t0 idle or not sampled+0x0 (idle)\n"
#define MAX_LENGTH (60 * SECOND)

struct slot {
	uint64_t time;
	const struct profile_step *step; /* NULL in a filler */
	uint32_t cpu;
};

struct layout {
	const struct profile_sequence *sequence;
	double scale; /* nanoseconds for each unit of weight */
	VECTOR(struct slot) slots;
};

/*
 * If the event does not measure time, a period lasts a millisecond, or less if the busiest CPU
 * needs that.
 */
static void choose_scale(struct layout *layout)
{
	const struct profile_sequence *sequence = layout->sequence;
	const struct profile_metrics *metrics = &sequence->query->metrics;
	uint64_t period = metrics->lead_event->period;
	AUTO_FREE double *weights = xcalloc(RESULT_MAX_CPUS, sizeof(*weights));
	double most = 1, length = MILLISECOND;

	if (metrics->lead_is_time) {
		layout->scale = (double)SECOND / (double)metrics->clock.frequency;
		return;
	}
	vector_for_each(step, &sequence->steps) {
		weights[step->cpu] += (double)step->weight;
		most = MAX(most, weights[step->cpu]);
		length = MAX(length, (double)step->time);
	}
	layout->scale = MIN(length / most, (double)MILLISECOND / (double)MAX(period, 1));
}

static int compare_slots(const void *first, const void *second)
{
	const struct slot *a = first, *b = second;

	return ORDER(a->time, b->time) ?: ORDER(a->cpu, b->cpu);
}

/* A gap shorter than a sample is closed, so a steady run of samples needs no fillers. */
static void lay_out(struct layout *layout)
{
	AUTO_FREE uint64_t *ends = xcalloc(RESULT_MAX_CPUS, sizeof(*ends));

	vector_for_each(step, &layout->sequence->steps) {
		uint64_t length = MAX(MIN((double)step->weight * layout->scale + 0.5, MAX_LENGTH),
				      1);
		uint64_t *end = &ends[step->cpu], time = MIN(step->time, RESULT_MAX_COUNT);

		if (*end && time >= *end + length)
			vector_push(&layout->slots, (struct slot){ *end, NULL, step->cpu });
		else if (*end)
			time = *end;
		vector_push(&layout->slots, (struct slot){ time, step, step->cpu });
		*end = time + length;
	}
	for (uint32_t cpu = 0; cpu < RESULT_MAX_CPUS; cpu++) {
		if (ends[cpu])
			vector_push(&layout->slots, (struct slot){ ends[cpu], NULL, cpu });
	}
	vector_sort(&layout->slots, compare_slots);
}

/* To be freed. PerfView strips brackets, and splits at the characters in @others. */
static char *spell_word(const char *text, const char *others)
{
	size_t length = strlen(text),
	       margin = length > 2 && *text == '[' && text[length - 1] == ']';
	AUTO_FREE char *inner = xstrndup(text + margin, length - 2 * margin);
	char *word = text_printable(*inner ? inner : "unknown");

	for (char *at = word; *at; at++) {
		if (strchr(others, *at) || (at == word && *at == '#'))
			*at = '_';
	}
	return word;
}

/*
 * PerfView parses the symbols of a module that ends in ".map" differently, so that ending is
 * changed.
 */
static char *spell_module(const char *name)
{
	char *word = spell_word(name, "()[]/\\"), *suffix = strrchr(word, '.');

	if (suffix && !strcmp(suffix, ".map"))
		*suffix = '_';
	return word;
}

/* As PerfView does for a perf map, "void [Assembly] Class::Method()" becomes a module and a name. */
static char *take_assembly(const char **name)
{
	const char *start = strstr(*name, " ["), *end = start ? strstr(start, "] ") : NULL;

	if (!end || !end[2])
		return NULL;
	*name = end + 2;
	return xstrndup(start + 2, end - start - 2);
}

/* PerfView cuts a name at its last offset, so "+0x0" keeps it from cutting the name itself. */
static char *spell_frame(const struct profile_place *frame)
{
	const char *name = frame->function->name, *module = frame->function->module->name;
	AUTO_FREE char *assembly = strcmp(module, "[jit:dotnet]") ? NULL : take_assembly(&name);
	AUTO_FREE char *file = spell_module(assembly ?: module);
	AUTO_FREE char *function = text_printable(name);

	return xasprintf("\t%" PRIx64 " %s+0x0 (%s)\n", frame->offset, function, file);
}

/* PerfView shows the first word of a sample as its process. */
static char *spell_thread(const struct profile_thread *thread)
{
	return spell_word(thread->process_name, " /");
}

static const struct script_dialect dialect = { spell_frame, spell_thread, .has_nanoseconds = true };

static void write_slots(const struct layout *layout, const char *event, FILE *out)
{
	uint64_t start = MIN(layout->sequence->query->profile->extent.start, RESULT_MAX_COUNT);
	CLEANUP(script_deinit) struct script script;

	script_init(&script, &dialect, layout->sequence, event, out);
	vector_for_each(slot, &layout->slots) {
		if (slot->step)
			script_write_step(&script, slot->step, start + slot->time,
					  MIN(slot->step->weight, INT32_MAX));
		else
			script_write_filler(&script, FILLER_THREAD, FILLER_FRAME, slot->cpu,
					    start + slot->time);
	}
}

static struct error *write_export(struct profile_query *query, const struct export_request *request,
				  FILE *out)
{
	CLEANUP(profile_sequence_deinit) struct profile_sequence sequence = {};
	struct error *error = profile_sequence_build(&sequence, query);
	struct layout layout = { &sequence };
	AUTO_FREE char *event = NULL;
	struct zip zip;

	(void)request;
	if (error)
		return error;
	event = spell_word(query->metrics.lead_event->name ?: "", " :");
	choose_scale(&layout);
	lay_out(&layout);
	zip_begin(&zip, ENTRY, out);
	script_write_remarks(query, zip.file);
	if (!query->metrics.lead_is_time)
		fprintf(zip.file, "# weights are no times: a millisecond stands for %.0f %s\n",
			MILLISECOND / layout.scale, event);
	write_slots(&layout, event, zip.file);
	zip_end(&zip);
	vector_deinit(&layout.slots);
	return NULL;
}

const struct export_format export_perfview = { "perfview", write_export, EXPORT_IS_BINARY };
