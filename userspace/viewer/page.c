// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/page.h"

#include "base/text.h"
#include "output/json.h"
#include "query/change.h"
#include "viewer/embedded.h"
#include "viewer/record.h"
#include "viewer/sources.h"

void viewer_make_printable(json_t *value)
{
	if (json_is_string(value)) {
		AUTO_FREE char *printable = text_printable(json_string_value(value));

		json_string_set(value, printable);
	}
	for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
		viewer_make_printable(json_object_iter_value(at));
	for (size_t i = 0; i < json_array_size(value); i++)
		viewer_make_printable(json_array_get(value, i));
}

/* Only a "<" can end a script element, or change where it ends. */
static int write_in_script(const char *text, size_t size, void *out)
{
	for (size_t i = 0; i < size; i++) {
		if (text[i] == '<')
			fputs("\\u003c", out);
		else
			putc_unlocked(text[i], out);
	}
	return 0;
}

static void write_page(const json_t *head, const struct buffer *block, FILE *out)
{
	fputs(viewer_embedded_viewer, out);
	fputs("<script id=\"head\" type=\"application/json\">", out);
	json_dump_callback(head, write_in_script, out,
			   JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	fputs("</script>\n<script id=\"columns\" type=\"text/plain\">", out);
	viewer_columns_write(block, out);
	fputs("</script>\n</body>\n</html>\n", out);
}

/* The filter, as it was typed. */
static json_t *conditions_to_json(const struct profile_filter *filter)
{
	json_t *array = json_array();

	vector_for_each(condition, &filter->conditions) {
		AUTO_FREE char *text = xasprintf("%s%s%s", profile_column_key(condition->column),
						 condition->negated ? "!=" : "=", condition->text);

		json_array_append_new(array, json_text(text));
	}
	return array;
}

/* The reader can change between time and shares, so this says how time is compared in any case. */
static json_t *comparison_to_json(const struct profile *profile,
				  const struct export_request *request)
{
	json_t *object = json_object();
	struct profile_basis basis;
	AUTO_FREE char *reason = NULL;

	profile_basis_init(&basis, request->baseline, profile, COMPARE_BY_TIME);
	reason = profile_basis_reason(&basis);
	json_put(object, "by", json_text(profile_compare_by_names[request->compare_by]));
	json_put(object, "basis", json_text(profile_basis_names[basis.kind]));
	json_put(object, "reason", json_text(reason));
	return object;
}

static bool has_series(const json_t *result, const json_t *title)
{
	const json_t *all = json_object_get(result, "series");

	for (size_t i = 0; i < json_array_size(all); i++)
		if (json_equal(json_object_get(json_array_get(all, i), "title"), title))
			return true;
	return false;
}

static struct error *check_series(const json_t *results, const struct export_request *request)
{
	const json_t *all = json_object_get(json_array_get(results, 0), "series");
	const json_t *last = json_array_get(results, json_array_size(results) - 1);

	for (size_t i = 0; i < json_array_size(all); i++)
		if (has_series(last, json_object_get(json_array_get(all, i), "title")))
			return NULL;
	if (request->baseline)
		return error_remedy(error_new("the two results have no event in common"),
				    "collect both with the same events");
	return error_remedy(error_new("the result has no event that was counted"),
			    "-report summary says why");
}

struct error *viewer_write_page(struct profile *profile, const struct export_request *request,
				FILE *out)
{
	CLEANUP(viewer_stacks_deinit) struct viewer_stacks stacks;
	CLEANUP(buffer_deinit) struct buffer block = {};
	json_t *head = json_object(), *results = json_array();
	struct error *error = request->baseline ?
				      profile_check_comparable(request->baseline, profile) :
				      NULL;

	viewer_stacks_init(&stacks, profile, request->baseline);
	json_put(head, "results", results);
	if (!error && request->baseline)
		error = viewer_record(request->baseline, &request->filter, &stacks, &block,
				      results);
	error = error ?: viewer_record(profile, &request->filter, &stacks, &block, results);
	error = error ?: check_series(results, request);
	if (!error) {
		viewer_stacks_finish(&stacks, &block, head);
		json_put(head, "conditions", conditions_to_json(&request->filter));
		json_put(head, "sources", viewer_sources_to_json(&stacks, &request->sources));
		if (request->baseline)
			json_put(head, "comparison", comparison_to_json(profile, request));
		viewer_make_printable(head);
		write_page(head, &block, out);
	}
	json_decref(head);
	return error;
}
