// SPDX-License-Identifier: GPL-2.0-only
#include "report/compare.h"

#include "profile/comparison.h"
#include "report/sheet.h"
#include "report/summary.h"

#define TEXT_NOISE_ROWS 10

static const struct profile_grouping by_function = { { COLUMN_FUNCTION, COLUMN_MODULE }, 2 };

static void put_costs(struct sheet *sheet, const struct profile_comparison *comparison,
		      const struct profile_pair *row)
{
	for (size_t side = 0; side < SIDE_COUNT; side++) {
		sheet->profile = comparison->profiles[side];
		sheet->metrics = &comparison->metrics[side];
		sheet_cost(sheet, side == SIDE_BEFORE ? "Before" : "After", &row->costs[side],
			   sheet->profile->totals[sheet->metrics->lead].weight);
	}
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
		sheet_change(sheet, "Change", row->change.points);
		sheet_set_style(sheet, row->change.is_noise ? TEXT_FAINT : TEXT_BOLD);
		sheet_text(sheet, "", row->change.is_noise ? "noise" : "");
		sheet_set_style(sheet, TEXT_FAINT);
		put_costs(sheet, comparison, row);
		put_groups(sheet, &comparison->grouping, row->values);
	} else {
		put_groups(sheet, &comparison->grouping, row->values);
		put_costs(sheet, comparison, row);
		sheet_change(sheet, "Change", row->change.points);
		sheet_number(sheet, "Margin", row->change.margin);
		sheet_flag(sheet, "Noise", row->change.is_noise);
	}
	sheet_end_row(sheet);
}

/* Returns the keys that JSON has for it. */
static json_t *describe_baseline(const struct profile_comparison *comparison,
				 enum report_format format, FILE *out)
{
	const struct profile *before = comparison->profiles[SIDE_BEFORE];
	json_t *summary = json_object();

	if (format == REPORT_TEXT) {
		fputs("Before\n", out);
		summary_write_heading(before, out);
		summary_write_totals(before, &comparison->metrics[SIDE_BEFORE], out);
		summary_write_warnings(before, out);
		fputs("\nAfter\n", out);
	}
	summary_to_json(before, &comparison->metrics[SIDE_BEFORE], summary);
	return json_pack("{so}", "before", summary);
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
						 { request->baseline, profile } };
	struct error *error = profile_comparison_build(&comparison, &request->filter);
	size_t count = shown_count(&comparison, request);
	struct sheet sheet;

	if (error)
		return error;
	sheet_begin(&sheet, request, profile, &comparison.metrics[SIDE_AFTER],
		    describe_baseline(&comparison, request->format, out), out);
	write_row(&sheet, &comparison, &(struct profile_pair){});
	for (size_t i = 0; i < count; i++)
		write_row(&sheet, &comparison, &comparison.rows.items[i]);
	sheet_finish(&sheet, comparison.rows.count - count, "There are no samples to show.");
	return NULL;
}
