// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/page.h"

#include "query/change.h"
#include "viewer/embedded.h"
#include "viewer/record.h"
#include "viewer/sources.h"

/* The filter, as it was typed. */
static void conditions_to_json(const struct profile_filter *filter, struct json *json)
{
	json_begin_array(json, "conditions");
	vector_for_each(condition, &filter->conditions)
		json_print(json, NULL, "%s%s%s", profile_columns[condition->column].key,
			   condition->negated ? "!=" : "=", condition->text);
	json_end(json);
}

/* The page's reader can switch between time and shares, so it always needs the basis for time. */
static void comparison_to_json(const struct profile_query *query,
			       const struct export_request *request, struct json *json)
{
	struct profile_basis basis;
	AUTO_FREE char *reason = NULL;

	profile_basis_init(&basis, request->baseline, query, COMPARE_BY_TIME);
	reason = profile_basis_reason(&basis);
	json_begin_object(json, "comparison");
	json_text(json, "by", profile_compare_by_names[request->compare_by]);
	json_text(json, "basis", profile_basis_names[basis.kind]);
	json_text(json, "reason", reason);
	json_end(json);
}

/* The head is JSON, and describes the block of numbers that follows it. */
static void write_head(const struct viewer_record *before, const struct viewer_record *record,
		       const struct export_request *request, FILE *out)
{
	struct json json = { out, .printable = true, .in_html = true };

	json_begin_object(&json, NULL);
	json_begin_array(&json, "results");
	if (request->baseline)
		viewer_record_to_json(before, &json);
	viewer_record_to_json(record, &json);
	json_end(&json);
	viewer_stacks_finish(record->stacks, record->block, &json);
	conditions_to_json(&record->query->filter, &json);
	viewer_sources_to_json(record->stacks, &request->sources, &json);
	if (request->baseline)
		comparison_to_json(record->query, request, &json);
	json_end(&json);
}

static struct error *check_series(const struct viewer_record *before,
				  const struct viewer_record *record)
{
	vector_for_each(series, &record->series) {
		if (!before->query)
			return NULL;
		vector_for_each(other, &before->series)
			if (!strcmp(series->title, other->title))
				return NULL;
	}
	if (before->query)
		return error_remedy(error_new("the two results have no event in common"),
				    "collect both with the same events");
	return error_remedy(error_new("the result has no event that was counted"),
			    "-report summary says why");
}

static struct error *write_page(struct profile_query *query, const struct export_request *request,
				FILE *out)
{
	CLEANUP(viewer_stacks_deinit) struct viewer_stacks stacks;
	CLEANUP(buffer_deinit) struct buffer block = {};
	CLEANUP(viewer_record_deinit)
	struct viewer_record before = { request->baseline, &stacks, &block },
			     record = { query, &stacks, &block };
	struct error *error = NULL;

	viewer_stacks_init(&stacks, query->profile,
			   request->baseline ? request->baseline->profile : NULL);
	if (request->baseline)
		error = profile_check_comparable(request->baseline, query) ?:
				viewer_record_build(&before);
	error = error ?: viewer_record_build(&record) ?: check_series(&before, &record);
	if (error)
		return error;
	fputs(viewer_embedded_viewer, out);
	fputs("<script id=\"head\" type=\"application/json\">", out);
	write_head(&before, &record, request, out);
	fputs("</script>\n<script id=\"columns\" type=\"text/plain\">", out);
	viewer_columns_write(&block, out);
	fputs("</script>\n</body>\n</html>\n", out);
	return NULL;
}

const struct export_format export_html = { "html", write_page,
					   EXPORT_TAKES_SOURCES | EXPORT_TAKES_BASELINE };
