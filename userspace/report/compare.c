// SPDX-License-Identifier: GPL-2.0-only
#include "report/compare.h"

#include <math.h>

#include "query/comparison.h"
#include "report/sheet.h"
#include "report/summary.h"

#define TEXT_NOISE_ROWS 10

static const struct profile_grouping by_function = { { COLUMN_FUNCTION, COLUMN_MODULE }, 2 };

static const char *const side_names[] = { "Before", "After" };

static void put_cost(struct sheet *sheet, const struct profile_basis_side *side, const char *name,
		     const struct profile_cost *cost)
{
	sheet->profile = side->profile;
	sheet->metrics = &side->metrics;
	sheet_cost(sheet, name, cost, side->whole.weight);
}

/* The value that is compared, then its share, and what that rests on. */
static void put_value(struct sheet *sheet, const struct profile_basis *basis, size_t index,
		      const struct profile_pair *row)
{
	const struct profile_basis_side *side = &basis->sides[index];
	const struct profile_cost *cost = &row->costs[index];
	bool estimated = side->profile->events[side->metrics.lead].estimated;
	AUTO_FREE char *value =
		xasprintf("%s%s", estimated ? "~" : "",
			  profile_basis_format(basis, row->change.values[index], false).text);

	sheet_figure(sheet, side_names[index], value);
	sheet_percent(sheet, "Share", profile_percent(cost->weight, side->whole.weight), estimated);
	sheet_make_spare(sheet, 1);
	if (basis->is_time && basis->kind == BASIS_PER_SECOND) {
		sheet_seconds(sheet, "Time", profile_cost_seconds(&side->metrics, cost), estimated);
		sheet_make_spare(sheet, 2);
	}
	sheet_count(sheet, "Samples", &cost->samples);
	sheet_make_spare(sheet, 3);
}

/* A percentage of a few samples would only catch the eye, so noise has none. */
static void put_verdict(struct sheet *sheet, const struct profile_basis *basis,
			const struct profile_change *change)
{
	double percent = profile_change_percent(change);
	AUTO_FREE char *relative = isnan(percent) ? xstrdup("new") : xasprintf("%+.0f%%", percent);

	if (change->is_noise) {
		sheet_figure(sheet, "", "noise");
		sheet_set_style(sheet, TEXT_FAINT);
	} else {
		sheet_figure(sheet, "", basis->kind == BASIS_SHARE ? "" : relative);
	}
}

static void put_for_people(struct sheet *sheet, const struct profile_basis *basis,
			   const struct profile_pair *row)
{
	const struct profile_change *change = &row->change;

	sheet_figure(sheet, "Change", profile_basis_format(basis, change->difference, true).text);
	sheet_set_style(sheet, change->is_noise ? TEXT_FAINT : TEXT_BOLD);
	put_verdict(sheet, basis, change);
	for (size_t side = 0; side < SIDE_COUNT; side++)
		if (basis->kind == BASIS_SHARE)
			put_cost(sheet, &basis->sides[side], side_names[side], &row->costs[side]);
		else
			put_value(sheet, basis, side, row);
}

/* Six decimals, as times have. */
static double rounded(double value)
{
	return round(value * 1e6) / 1e6 + 0.0;
}

/* Change and Margin are those of the share, whatever is compared. */
static void put_for_programs(struct sheet *sheet, const struct profile_basis *basis,
			     const struct profile_pair *row)
{
	struct profile_basis shares = *basis;
	struct profile_change share;

	shares.kind = BASIS_SHARE;
	share = profile_change_of(&shares, row->costs);
	for (size_t side = 0; side < SIDE_COUNT; side++)
		put_cost(sheet, &basis->sides[side], side_names[side], &row->costs[side]);
	sheet_change(sheet, "Change", share.difference);
	sheet_number(sheet, "Margin", share.margin);
	sheet_flag(sheet, "Noise", row->change.is_noise);
	sheet_text(sheet, "Basis", profile_basis_names[basis->kind]);
	sheet_text(sheet, "Unit", profile_basis_unit(basis));
	sheet_value(sheet, "Before Value", rounded(row->change.values[SIDE_BEFORE]));
	sheet_value(sheet, "After Value", rounded(row->change.values[SIDE_AFTER]));
	sheet_value(sheet, "Difference", rounded(row->change.difference));
	sheet_value(sheet, "Difference Margin", rounded(row->change.margin));
	sheet_change(sheet, "Difference Percent", profile_change_percent(&row->change));
	sheet_flag(sheet, "Share Noise", share.is_noise);
}

static void put_groups(struct sheet *sheet, const struct profile_grouping *grouping,
		       const struct profile_value *values)
{
	unsigned int late = sheet->format == REPORT_TEXT ? SHEET_LONG_COLUMNS : 0;

	sheet_groups_in(sheet, grouping, values, ~late);
	sheet_groups_in(sheet, grouping, values, late);
}

static void write_row(struct sheet *sheet, const struct profile_comparison *comparison,
		      const struct profile_pair *row)
{
	if (sheet->format == REPORT_TEXT) {
		put_for_people(sheet, &comparison->basis, row);
		put_groups(sheet, &comparison->grouping, row->values);
	} else {
		put_groups(sheet, &comparison->grouping, row->values);
		put_for_programs(sheet, &comparison->basis, row);
	}
	sheet_end_row(sheet);
}

static json_t *basis_to_json(const struct profile_basis *basis)
{
	struct profile_change whole = profile_change_of_whole(basis);
	AUTO_FREE char *description = profile_basis_describe(basis);
	json_t *object = json_object();

	json_put(object, "basis", json_text(profile_basis_names[basis->kind]));
	json_put(object, "unit", json_text(profile_basis_unit(basis)));
	json_put(object, "description", json_text(description));
	json_put(object, "before_value", json_figure(whole.values[SIDE_BEFORE]));
	json_put(object, "after_value", json_figure(whole.values[SIDE_AFTER]));
	json_put(object, "difference", json_figure(whole.difference));
	json_put(object, "difference_margin", json_figure(whole.margin));
	json_put(object, "difference_percent", json_figure(profile_change_percent(&whole)));
	json_put(object, "noise", json_boolean(whole.is_noise));
	return object;
}

static void write_basis(const struct profile_basis *basis, FILE *out)
{
	struct profile_change whole = profile_change_of_whole(basis);
	AUTO_FREE char *description = profile_basis_describe(basis);
	AUTO_FREE char *figures = profile_change_describe(basis, &whole);

	fputc('\n', out);
	text_write_field(out, "Compared", "%s", description);
	if (basis->kind != BASIS_SHARE)
		text_write_field(out, "In all", "%s", figures);
}

/* Returns the keys that JSON has beyond those of any report. */
static json_t *describe_baseline(const struct profile_basis *basis, enum report_format format,
				 FILE *out)
{
	const struct profile_basis_side *before = &basis->sides[SIDE_BEFORE];
	json_t *summary = json_object();

	if (format == REPORT_TEXT) {
		fputs("Before\n", out);
		summary_write_heading(before->profile, out);
		summary_write_totals(before->profile, &before->metrics, out);
		summary_write_warnings(before->profile, out);
		fputs("\nAfter\n", out);
	}
	summary_to_json(before->profile, &before->metrics, summary);
	return json_pack("{soso}", "before", summary, "comparison", basis_to_json(basis));
}

static size_t shown_count(const struct profile_comparison *comparison,
			  const struct report_request *request)
{
	size_t changed = 0;

	vector_for_each(row, &comparison->rows)
		changed += !row->change.is_noise;
	return MIN(comparison->rows.count,
		   request->limit ?:
			   (request->format == REPORT_TEXT ? changed + TEXT_NOISE_ROWS : SIZE_MAX));
}

struct error *compare_write(struct profile *profile, const struct report_request *request,
			    FILE *out)
{
	CLEANUP(profile_comparison_deinit)
	struct profile_comparison comparison = { request->grouping.count ? request->grouping :
									   by_function,
						 { request->baseline, profile },
						 request->compare_by };
	struct error *error = profile_comparison_build(&comparison, &request->filter);
	size_t count = shown_count(&comparison, request);
	struct sheet sheet;

	if (error)
		return error;
	sheet_begin(&sheet, request, profile, &comparison.basis.sides[SIDE_AFTER].metrics,
		    describe_baseline(&comparison.basis, request->format, out), out);
	if (request->format == REPORT_TEXT)
		write_basis(&comparison.basis, out);
	write_row(&sheet, &comparison, &(struct profile_pair){});
	for (size_t i = 0; i < count; i++)
		write_row(&sheet, &comparison, &comparison.rows.items[i]);
	sheet_finish(&sheet, comparison.rows.count - count, "There are no samples to show.");
	return NULL;
}
