// SPDX-License-Identifier: GPL-2.0-only
/* Annotation for people: what has samples, with a little of what lies around it. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "report/annotate.h"
#include "report/summary.h"

#define LINES_AROUND 3
#define INSTRUCTIONS_AROUND 6
#define SHORT_FUNCTION 64 /* instructions, all of which are shown */
#define TAB_WIDTH 4

static void add_share(struct text_table *table, const struct profile_cost *cost,
		      const struct profile_listing *listing)
{
	double percent = profile_percent(cost->weight, listing->cost.weight);

	if (!cost->samples || isnan(percent)) {
		text_table_add_cell(table, "%s", "");
		return;
	}
	text_table_add_cell(table, "%s%%", number_fixed(percent, 2).text);
	text_table_set_heat(table, percent);
}

static void add_samples(struct text_table *table, const struct profile_cost *cost)
{
	text_table_add_cell(table, "%s", cost->samples ? number_grouped(cost->samples).text : "");
}

static void add_line(struct text_table *table, const struct profile_listing *listing,
		     const struct profile_line *line, const struct source_text *text)
{
	AUTO_FREE char *source = text_expand_tabs(line->number && line->number <=
									  text->lines.count ?
							  text->lines.items[line->number - 1] :
							  "",
						  TAB_WIDTH);

	add_share(table, &line->total, listing);
	add_share(table, &line->self, listing);
	add_samples(table, &line->total);
	text_table_add_cell(table, "%u", line->number);
	text_table_add_cell(table, "%s", source);
}

/* Adds the lines from @first to @last that the file has. Returns the one after them. */
static uint64_t add_context(struct text_table *table, const struct profile_listing *listing,
			    const struct source_text *text, uint64_t first, uint64_t last)
{
	for (; first <= MIN(last, text->lines.count); first++)
		add_line(table, listing, &(struct profile_line){ .number = first }, text);
	return first;
}

static void write_origin(const struct annotated_file *file, const struct profile_line *last,
			 FILE *out)
{
	fputc('\n', out);
	text_write_field(out, "File", "%s", last->file);
	if (file->problem)
		text_write_field(out, "No text", "%s", file->problem);
	else
		text_write_field(out, "Read from", "%s", file->text.path);
	if (!file->problem && last->number > file->text.lines.count)
		text_write_field(out, "Warning",
				 "it has no line %u, so it is not what was compiled", last->number);
	else if (file->is_newer)
		text_write_field(out, "Warning",
				 "it is newer than the result, so its lines may have moved");
}

/* For the @count @lines of one file. */
static void write_source(struct annotator *annotator, const struct profile_listing *listing,
			 const struct profile_line *lines, size_t count)
{
	static const char *const titles[] = { "Total", "Self", "Samples", "Line" };
	const struct annotated_file *file = annotate_file(annotator, lines->file);
	struct text_table table = {};
	uint64_t next = 1;

	write_origin(file, &lines[count - 1], annotator->out);
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		text_table_add_column(&table, titles[i], false);
	text_table_add_column(&table, "Source", true);
	for (size_t i = 0; i < count; i++) {
		uint64_t number = lines[i].number, first = number - MIN(number, LINES_AROUND);
		uint64_t following = i + 1 < count ? lines[i + 1].number : UINT64_MAX;

		if (i && first > next && !file->problem)
			text_table_add_note(&table, "...");
		add_context(&table, listing, &file->text, MAX(first, next),
			    number - MIN(number, 1));
		add_line(&table, listing, &lines[i], &file->text);
		next = add_context(&table, listing, &file->text, number + 1,
				   MIN(number + LINES_AROUND, following - 1));
	}
	text_table_finish(&table, annotator->out);
}

static void write_sources(struct annotator *annotator, const struct profile_listing *listing)
{
	const struct profile_line *lines = listing->lines.items;

	for (size_t first = 0, end = 1; first < listing->lines.count; end++) {
		if (end < listing->lines.count && lines[end].file == lines[first].file)
			continue;
		write_source(annotator, listing, &lines[first], end - first);
		first = end;
	}
}

static bool is_worth_showing(const struct profile_listing *listing, size_t index)
{
	size_t end = MIN(index + INSTRUCTIONS_AROUND + 1, listing->instructions.count);

	for (size_t i = index - MIN(index, INSTRUCTIONS_AROUND); i < end; i++)
		if (listing->instructions.items[i].cost.samples)
			return true;
	return listing->instructions.count <= SHORT_FUNCTION;
}

static void add_instruction(struct text_table *table, const struct profile_listing *listing,
			    const struct profile_instruction *instruction)
{
	const struct profile_source *source = instruction->source;

	add_share(table, &instruction->cost, listing);
	add_samples(table, &instruction->cost);
	if (listing->lines.count)
		text_table_add_cell(table, "%s", source && source->file ? source->position : "");
	text_table_add_cell(table, "%" PRIx64, instruction->address);
	if (!listing->problem)
		text_table_add_cell(table, "%s", instruction->text ?: "");
}

static void write_instructions(const struct profile_listing *listing, FILE *out)
{
	struct text_table table = {};
	size_t skipped = 0;

	text_table_add_column(&table, "Self", false);
	text_table_add_column(&table, "Samples", false);
	if (listing->lines.count)
		text_table_add_column(&table, "Line", true);
	text_table_add_column(&table, "Address", false);
	if (!listing->problem)
		text_table_add_column(&table, "Instruction", true);
	for (size_t i = 0; i < listing->instructions.count; i++) {
		if (!is_worth_showing(listing, i)) {
			skipped++;
			continue;
		}
		if (skipped && skipped < i)
			text_table_add_note(&table, "... %s without samples",
					    number_grouped(skipped).text);
		add_instruction(&table, listing, &listing->instructions.items[i]);
		skipped = 0;
	}
	text_table_finish(&table, out);
}

static void write_listing(struct annotator *annotator, const struct profile_listing *listing)
{
	const struct profile_metrics *metrics = &annotator->annotation.metrics;
	double percent = profile_percent(listing->cost.weight,
					 annotator->profile->totals[metrics->lead].weight);
	FILE *out = annotator->out;

	fputs("\n\n", out);
	text_write_field(out, "Function", "%s", listing->function->name);
	text_write_field(out, "Module", "%s", listing->function->module->name);
	text_write_field(out, "Samples", "%s (%s%% of the total); the shares below are of these",
			 number_grouped(listing->cost.samples).text,
			 isnan(percent) ? "-" : number_fixed(percent, 2).text);
	if (listing->problem)
		text_write_field(out, "No code", "%s", listing->problem);
	if (!listing->lines.count)
		text_write_field(out, "No lines", "the result has no debug information for it");
	else if (listing->without_line.samples)
		text_write_field(out, "No line", "for %s of them",
				 number_grouped(listing->without_line.samples).text);
	write_sources(annotator, listing);
	write_instructions(listing, out);
}

void annotate_write_text(struct annotator *annotator)
{
	const struct profile_annotation *annotation = &annotator->annotation;
	size_t hidden = annotation->listings.count - annotation->listed;
	FILE *out = annotator->out;

	summary_write_heading(annotator->profile, out);
	summary_write_totals(annotator->profile, &annotation->metrics, out);
	summary_write_warnings(annotator->profile, out);
	for (size_t i = 0; i < annotation->listed; i++)
		write_listing(annotator, &annotation->listings.items[i]);
	if (!annotation->listed)
		fputs("\nThere are no samples to show.\n", out);
	if (hidden)
		fprintf(out, "\n(and %s more: see -filter function=NAME, or -limit)\n",
			number_grouped(hidden).text);
}
