// SPDX-License-Identifier: GPL-2.0-only
/* The annotate report as text: the lines and instructions that have samples, with some context. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "report/annotate.h"
#include "report/summary.h"

#define LINES_AROUND 3
#define INSTRUCTIONS_AROUND 6
#define SHORT_FUNCTION 64 /* instructions, all of which are shown */
#define TAB_WIDTH 4

static void put_share(struct table *table, const char *title, const struct profile_cost *cost,
		      const struct profile_listing *listing)
{
	table_percent(table, title,
		      cost->samples ? profile_percent(cost->weight, listing->cost.weight) : NAN,
		      false);
}

static void add_line(struct table *table, const struct profile_listing *listing,
		     const struct profile_line *line, const struct source_text *text)
{
	bool has_text = line->number && line->number <= text->lines.count;
	AUTO_FREE char *source =
		text_expand_tabs(has_text ? text->lines.items[line->number - 1] : "", TAB_WIDTH);

	put_share(table, "Total", &line->total, listing);
	put_share(table, "Self", &line->self, listing);
	table_count(table, "Samples", line->total.samples ?: TABLE_NONE);
	table_id(table, "Line", line->number);
	table_text(table, "Source", source);
	table_end_row(table);
}

/* Adds the lines from @first to @last that the file has. Returns the one after them. */
static uint64_t add_context(struct table *table, const struct profile_listing *listing,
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

/* Writes the @count @lines, which are all in one file. */
static void write_source(struct annotator *annotator, const struct profile_listing *listing,
			 const struct profile_line *lines, size_t count)
{
	const struct annotated_file *file = annotate_file(annotator, lines->file);
	struct table table = { annotator->out };
	uint64_t next = 1;

	write_origin(file, &lines[count - 1], annotator->out);
	add_line(&table, listing, lines, &file->text);
	for (size_t i = 0; i < count; i++) {
		uint64_t number = lines[i].number, first = number - MIN(number, LINES_AROUND);
		uint64_t following = i + 1 < count ? lines[i + 1].number : UINT64_MAX;

		if (i && first > next && !file->problem)
			table_note(&table, "...");
		add_context(&table, listing, &file->text, MAX(first, next),
			    number - MIN(number, 1));
		add_line(&table, listing, &lines[i], &file->text);
		next = add_context(&table, listing, &file->text, number + 1,
				   MIN(number + LINES_AROUND, following - 1));
	}
	table_finish(&table);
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

static void add_instruction(struct table *table, const struct profile_listing *listing,
			    const struct profile_instruction *instruction)
{
	const struct profile_source *source = instruction->source;

	put_share(table, "Self", &instruction->cost, listing);
	table_count(table, "Samples", instruction->cost.samples ?: TABLE_NONE);
	if (listing->lines.count)
		table_text(table, "Line", source && source->file ? source->position : NULL);
	table_print_right(table, "Address", "%" PRIx64, instruction->address);
	if (!listing->problem)
		table_text(table, "Instruction", instruction->text);
	table_end_row(table);
}

static void write_instructions(const struct profile_listing *listing, FILE *out)
{
	struct table table = { out };
	size_t skipped = 0;

	add_instruction(&table, listing, &(struct profile_instruction){});
	for (size_t i = 0; i < listing->instructions.count; i++) {
		if (!is_worth_showing(listing, i)) {
			skipped++;
			continue;
		}
		if (skipped && skipped < i)
			table_note(&table, "... %s without samples", number_grouped(skipped).text);
		add_instruction(&table, listing, &listing->instructions.items[i]);
		skipped = 0;
	}
	table_finish(&table);
}

static void write_listing(struct annotator *annotator, const struct profile_listing *listing)
{
	const struct profile_metrics *metrics = &annotator->query->metrics;
	double percent = profile_percent(listing->cost.weight,
					 annotator->query->totals[metrics->lead].weight);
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

	summary_write_brief(annotator->query, out);
	for (size_t i = 0; i < annotation->listed; i++)
		write_listing(annotator, &annotation->listings.items[i]);
	if (!annotation->listed)
		fputs("\n" REPORT_NO_SAMPLES "\n", out);
	if (hidden)
		fprintf(out, "\n(and %s more: see -filter function=NAME, or -limit)\n",
			number_grouped(hidden).text);
}
