// SPDX-License-Identifier: GPL-2.0-only
#include "report/annotate.h"

#include <inttypes.h>
#include <math.h>

#define DEFAULT_FUNCTIONS 3

const struct annotated_file *annotate_file(struct annotator *annotator, const char *path)
{
	struct annotated_file *file = map_get(&annotator->files, (uintptr_t)path);
	uint64_t date = annotator->query->profile->extent.start_date;

	if (file)
		return file;
	file = xcalloc(1, sizeof(*file));
	file->problem = source_folders_read(&annotator->request->sources, path, &file->text);
	file->is_newer = !file->problem && date && file->text.modified > date;
	map_put(&annotator->files, (uintptr_t)path, file);
	return file;
}

static void put_source(struct annotator *annotator, struct table *table,
		       const struct profile_source *source)
{
	const struct annotated_file *file = source && source->file ?
						    annotate_file(annotator, source->file) :
						    NULL;
	uint64_t line = file ? source->line : 0;
	bool has_text = line && line <= file->text.lines.count;

	table_text(table, "Source Function", source ? source->function->name : NULL);
	table_text(table, "Source File", file ? source->file : NULL);
	table_count(table, "Line", line ?: TABLE_NONE);
	table_text(table, "Source", has_text ? file->text.lines.items[line - 1] : NULL);
	table_text(table, "Source Read", has_text ? file->text.path : NULL);
	table_flag(table, "Source Newer", has_text && file->is_newer);
}

static void write_row(struct annotator *annotator, struct table *table,
		      const struct profile_listing *listing,
		      const struct profile_instruction *instruction)
{
	const struct profile_function *function = listing->function;
	AUTO_FREE char *address = xasprintf("0x%" PRIx64, instruction->address);

	table_text(table, "Function", function ? function->name : NULL);
	table_text(table, "Module", function ? function->module->name : NULL);
	table_text(table, "Address", address);
	table_text(table, "Instruction", instruction->text);
	put_source(annotator, table, instruction->source);
	table_count(table, "Samples", instruction->cost.samples);
	table_seconds(table, "CPU Time",
		      profile_seconds(&annotator->query->metrics, instruction->cost.ticks), false);
	table_percent(table, "Percent",
		      profile_percent(instruction->cost.weight, listing->cost.weight), false);
	table_text(table, "Problem", listing->problem);
	table_end_row(table);
}

static void write_data(struct annotator *annotator)
{
	const struct profile_annotation *annotation = &annotator->annotation;
	struct table table;

	report_begin(&table, annotator->request, annotator->query, annotator->out);
	if (table.format == TABLE_JSON)
		json_count(&table.json, "function_count", annotation->listings.count);
	write_row(annotator, &table, &(struct profile_listing){}, &(struct profile_instruction){});
	for (size_t i = 0; i < annotation->listed; i++)
		vector_for_each(instruction, &annotation->listings.items[i].instructions)
			write_row(annotator, &table, &annotation->listings.items[i], instruction);
	report_finish(&table, 0, "");
}

static struct error *run_report(struct profile_query *query, const struct report_request *request,
				FILE *out)
{
	struct annotator annotator = { query, request, .out = out };
	struct error *error;

	if (request->grouping.count)
		return error_remedy(
			error_usage("-group-by does not apply to the report 'annotate'"),
			"leave it out; -filter chooses the samples");
	error = profile_annotation_build(&annotator.annotation, query,
					 request->limit ?: DEFAULT_FUNCTIONS);
	if (!error)
		(request->format == TABLE_TEXT ? annotate_write_text : write_data)(&annotator);
	map_for_each(slot, &annotator.files)
		source_text_deinit(&((struct annotated_file *)slot->value)->text);
	map_free_values(&annotator.files);
	profile_annotation_deinit(&annotator.annotation);
	return error;
}

const struct report_kind report_annotate = { "annotate", run_report, COLUMNS_OF_SAMPLES,
					     REPORT_TAKES_SOURCES };
