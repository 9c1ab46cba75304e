// SPDX-License-Identifier: GPL-2.0-only
/* The hotspots of two results side by side, ranked by how much each has changed. */
#include <math.h>

#include "query/comparison.h"
#include "report/cells.h"
#include "report/summary.h"

#define TEXT_NOISE_ROWS 10

static const struct profile_grouping by_function = { { COLUMN_FUNCTION, COLUMN_MODULE }, 2 };

static const char *const side_names[] = { "Before", "After" };

static void put_cost(struct table *table, const struct profile_basis_side *side, const char *name,
		     const struct profile_cost *cost)
{
	cells_cost(table, side->query, name, cost, side->whole.weight);
}

/* Puts the value that is compared, then its share, then the time and the samples behind it. */
static void put_value(struct table *table, const struct profile_basis *basis, size_t index,
		      const struct profile_pair *row)
{
	const struct profile_basis_side *side = &basis->sides[index];
	const struct profile_cost *cost = &row->costs[index];
	bool estimated = side->query->metrics.lead_is_estimated;

	table_print_right(table, side_names[index], "%s%s", estimated ? "~" : "",
			  profile_basis_format(basis, row->change.values[index], false).text);
	table_percent(table, "Share", profile_percent(cost->weight, side->whole.weight), estimated);
	table_make_optional(table, 1);
	if (basis->is_time && basis->kind == BASIS_PER_SECOND) {
		table_seconds(table, "Time", profile_seconds(&side->query->metrics, cost->ticks),
			      estimated);
		table_make_optional(table, 2);
	}
	table_count(table, "Samples", cost->samples);
	table_make_optional(table, 3);
}

/* A change within the noise gets no percentage, which would be large and mean nothing. */
static void put_verdict(struct table *table, const struct profile_basis *basis,
			const struct profile_change *change)
{
	double percent = profile_change_percent(change);

	if (change->is_noise) {
		table_print_right(table, "", "noise");
		table_set_style(table, TEXT_FAINT);
	} else if (basis->kind == BASIS_SHARE || isnan(percent)) {
		table_print_right(table, "", "%s", basis->kind == BASIS_SHARE ? "" : "new");
	} else {
		table_print_right(table, "", "%+.0f%%", percent);
	}
}

static void put_text_figures(struct table *table, const struct profile_basis *basis,
			     const struct profile_pair *row)
{
	const struct profile_change *change = &row->change;

	table_print_right(table, "Change", "%s",
			  profile_basis_format(basis, change->difference, true).text);
	table_set_style(table, change->is_noise ? TEXT_FAINT : TEXT_BOLD);
	put_verdict(table, basis, change);
	for (size_t side = 0; side < SIDE_COUNT; side++)
		if (basis->kind == BASIS_SHARE)
			put_cost(table, &basis->sides[side], side_names[side], &row->costs[side]);
		else
			put_value(table, basis, side, row);
}

/* Rounds to six decimals, like times. Adding zero turns -0.0 into 0.0. */
static double rounded(double value)
{
	return round(value * 1e6) / 1e6 + 0.0;
}

/* Change and Margin always refer to the share, whichever measure is compared. */
static void put_data_figures(struct table *table, const struct profile_basis *basis,
			     const struct profile_pair *row)
{
	struct profile_basis shares = *basis;
	struct profile_change share;

	shares.kind = BASIS_SHARE;
	share = profile_change_of(&shares, row->costs);
	for (size_t side = 0; side < SIDE_COUNT; side++)
		put_cost(table, &basis->sides[side], side_names[side], &row->costs[side]);
	table_signed(table, "Change", share.difference);
	table_number(table, "Margin", share.margin);
	table_flag(table, "Noise", row->change.is_noise);
	table_text(table, "Basis", profile_basis_names[basis->kind]);
	table_text(table, "Unit", profile_basis_unit(basis));
	table_value(table, "Before Value", rounded(row->change.values[SIDE_BEFORE]));
	table_value(table, "After Value", rounded(row->change.values[SIDE_AFTER]));
	table_value(table, "Difference", rounded(row->change.difference));
	table_value(table, "Difference Margin", rounded(row->change.margin));
	table_signed(table, "Difference Percent", profile_change_percent(&row->change));
	table_flag(table, "Share Noise", share.is_noise);
}

static void write_row(struct table *table, const struct profile_comparison *comparison,
		      const struct profile_pair *row)
{
	if (table->format == TABLE_TEXT) {
		put_text_figures(table, &comparison->basis, row);
		cells_groups(table, &comparison->grouping, row->values, ~CELLS_LONG_COLUMNS);
		cells_groups(table, &comparison->grouping, row->values, CELLS_LONG_COLUMNS);
	} else {
		cells_groups(table, &comparison->grouping, row->values, CELLS_ALL_COLUMNS);
		put_data_figures(table, &comparison->basis, row);
	}
	table_end_row(table);
}

static void basis_to_json(const struct profile_basis *basis, struct json *json)
{
	const struct profile_basis_side *before = &basis->sides[SIDE_BEFORE];
	struct profile_change whole = profile_change_of_whole(basis);
	AUTO_FREE char *description = profile_basis_describe(basis);

	json_begin_object(json, "before");
	summary_to_json(before->query, json);
	json_end(json);
	json_begin_object(json, "comparison");
	json_text(json, "basis", profile_basis_names[basis->kind]);
	json_text(json, "unit", profile_basis_unit(basis));
	json_text(json, "description", description);
	json_figure(json, "before_value", whole.values[SIDE_BEFORE]);
	json_figure(json, "after_value", whole.values[SIDE_AFTER]);
	json_figure(json, "difference", whole.difference);
	json_figure(json, "difference_margin", whole.margin);
	json_figure(json, "difference_percent", profile_change_percent(&whole));
	json_flag(json, "noise", whole.is_noise);
	json_end(json);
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

static size_t shown_count(const struct profile_comparison *comparison,
			  const struct report_request *request)
{
	size_t changed = 0;

	vector_for_each(row, &comparison->rows)
		changed += !row->change.is_noise;
	return MIN(comparison->rows.count,
		   request->limit ?:
			   (request->format == TABLE_TEXT ? changed + TEXT_NOISE_ROWS : SIZE_MAX));
}

struct error *report_compare(struct profile_query *query, const struct report_request *request,
			     FILE *out)
{
	CLEANUP(profile_comparison_deinit)
	struct profile_comparison comparison = { request->grouping.count ? request->grouping :
									   by_function,
						 { request->baseline, query },
						 request->compare_by };
	struct error *error = profile_comparison_build(&comparison);
	size_t count = shown_count(&comparison, request);
	struct table table;

	if (error)
		return error;
	if (request->format == TABLE_TEXT) {
		fputs("Before\n", out);
		summary_write_brief(request->baseline, out);
		fputs("\nAfter\n", out);
	}
	report_begin(&table, request, query, out);
	if (request->format == TABLE_TEXT)
		write_basis(&comparison.basis, out);
	else if (request->format == TABLE_JSON)
		basis_to_json(&comparison.basis, &table.json);
	write_row(&table, &comparison, &(struct profile_pair){});
	for (size_t i = 0; i < count; i++)
		write_row(&table, &comparison, &comparison.rows.items[i]);
	report_finish(&table, comparison.rows.count - count, REPORT_NO_SAMPLES);
	return NULL;
}
