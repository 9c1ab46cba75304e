// SPDX-License-Identifier: GPL-2.0-only
/*
 * A flame graph as one SVG file, which zooms and searches wherever scripts may run. With a
 * baseline, the colours show how each box has changed.
 */
#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

#include "export/flames.h"
#include "output/number.h"
#include "output/xml.h"
#include "query/change.h"

#define ROW_HEIGHT 17
#define MARGIN 8
#define LEAST_SHARE 20000 /* boxes under 1/20000 of the total are not drawn */
#define PERCENT_DECIMALS 4

extern const char flamegraph_script[];
__asm__(".pushsection .rodata\n"
	"flamegraph_script: .incbin \"userspace/export/flamegraph.js\"\n"
	".byte 0\n"
	".popsection");

static const char style[] =
	"text{font:12px system-ui,sans-serif;fill:#111}#title{font-weight:bold;font-size:14px}"
	".box{cursor:pointer}.box rect{stroke:#fff}.box:hover rect{stroke:#111}"
	".box text{pointer-events:none}.below{opacity:.55}.found rect{fill:#e580ff}"
	".action{cursor:pointer;fill:#0645ad;text-anchor:end}.remark{fill:#a04000}";

struct graph {
	struct flames flames;
	const char *counted; /* "sample" or "wait" */
	bool compares;
	struct profile_basis basis; /* of the comparison */
	struct strings remarks;
	uint32_t levels;
	FILE *out;
};

static bool is_drawn(const struct graph *graph, const struct flame *box)
{
	uint64_t whole = graph->flames.boxes.items->count.weight;

	return !box->level || (box->count.weight && box->count.weight >= whole / LEAST_SHARE);
}

static void put_percent(FILE *out, uint64_t part, uint64_t whole, unsigned int decimals)
{
	uint64_t scaled = llround(whole ? profile_percent(part, whole) * pow(10, decimals) : 0);
	struct number space;

	fputs(number_decimal(&space, scaled, decimals), out);
	fputc('%', out);
}

static struct profile_change change_of(const struct graph *graph, const struct flame *box)
{
	return profile_change_of(&graph->basis, (struct profile_cost[]){ box->before, box->count });
}

/* A change beyond the noise is darker the greater its share of the larger result. */
static unsigned int lightness_of(const struct graph *graph, const struct profile_change *change)
{
	struct profile_change whole = profile_change_of_whole(&graph->basis);
	double larger = fmax(whole.values[SIDE_BEFORE], whole.values[SIDE_AFTER]);

	if (change->is_noise)
		return 86;
	return 82 - (unsigned int)fmin(100 * fabs(change->difference) / larger, 20);
}

/* The colour comes from a hash of the name, so a function looks the same wherever it occurs. */
static void put_colour(const struct graph *graph, const struct flame *box)
{
	unsigned int hash = XXH3_64bits(box->name, strlen(box->name)) % 1000;
	unsigned int hue = 75 + hash % 50, saturation = 55, lightness = 66 + hash / 100;

	if (graph->compares) {
		struct profile_change change = change_of(graph, box);

		hue = change.difference > 0 ? 5 : 215;
		saturation = change.is_noise ? 0 : 90;
		lightness = lightness_of(graph, &change);
	} else if (result_naming_of(box->kind) == RESULT_UNNAMED) {
		saturation = 0;
		lightness = 84;
	} else if (result_naming_of(box->kind) == RESULT_NAMED_BY_KERNEL) {
		hue = 195 + hash % 30;
	} else if (result_naming_of(box->kind) == RESULT_NAMED_BY_FILE) {
		hue = 8 + hash % 42;
		saturation = 90;
	}
	fprintf(graph->out, "hsl(%u,%u%%,%u%%)", hue, saturation, lightness);
}

static void put_change(const struct graph *graph, const struct flame *box)
{
	struct profile_change change = change_of(graph, box);
	AUTO_FREE char *figures = profile_change_describe(&graph->basis, &change);

	fputs("; before ", graph->out);
	put_percent(graph->out, box->before.weight, graph->flames.boxes.items->before.weight, 2);
	if (graph->basis.kind != BASIS_SHARE)
		fprintf(graph->out, "; %s", figures);
	else if (change.is_noise)
		fputs(", within noise", graph->out);
}

static void put_tooltip(const struct graph *graph, const struct flame *box)
{
	const struct export_measure *measure = &graph->flames.measure;
	const struct flame *all = graph->flames.boxes.items;
	uint64_t amount = export_measure_peek(*measure, box->count.weight);
	FILE *out = graph->out;
	struct number space;

	xml_write_text(out, box->name);
	fputs(" (", out);
	put_percent(out, box->count.weight, all->count.weight, 2);
	fprintf(out, ", %s%s, %" PRIu64 " %s%s",
		measure->frequency ? number_decimal(&space, (amount + 500) / 1000, 3) :
				     number_decimal(&space, amount, 0),
		measure->frequency ? " ms" : " events", box->count.samples, graph->counted,
		box->count.samples == 1 ? "" : "s");
	if (graph->compares)
		put_change(graph, box);
	fputc(')', out);
}

/* A box is an inner <svg>, which clips its text at any width. */
static void write_box(const struct graph *graph, const struct flame *box)
{
	uint64_t whole = graph->flames.boxes.items->count.weight;
	FILE *out = graph->out;

	fprintf(out,
		"<svg class=\"box\" data-level=\"%u\" data-start=\"%" PRIu64
		"\" data-weight=\"%" PRIu64 "\" y=\"%u\" height=\"%u\" x=\"",
		box->level, box->start, box->count.weight,
		(graph->levels - 1 - box->level) * ROW_HEIGHT, ROW_HEIGHT);
	put_percent(out, box->start, whole, PERCENT_DECIMALS);
	fputs("\" width=\"", out);
	put_percent(out, whole ? box->count.weight : 1, whole ?: 1, PERCENT_DECIMALS);
	fputs("\"><title>", out);
	put_tooltip(graph, box);
	fputs("</title><rect width=\"100%\" height=\"100%\" rx=\"2\" fill=\"", out);
	put_colour(graph, box);
	fputs("\"/><text x=\"4\" y=\"13\">", out);
	xml_write_text(out, box->name);
	fputs("</text></svg>\n", out);
}

static void write_line(FILE *out, const char *attributes, size_t row, const char *text)
{
	fprintf(out, "<text %s y=\"%zu\">", attributes, (row + 1) * ROW_HEIGHT + MARGIN / 2);
	xml_write_text(out, text);
	fputs("</text>\n", out);
}

static void write_heading(const struct graph *graph, const struct profile *profile)
{
	AUTO_FREE char *title = xasprintf("%s of %s", graph->flames.measure.name,
					  profile->run->target);

	write_line(graph->out, "id=\"title\" x=\"1%\"", 0, title);
	write_line(graph->out, "id=\"search\" class=\"action\" x=\"99%\"", 0, "");
	for (size_t i = 0; i < graph->remarks.count; i++)
		write_line(graph->out, "class=\"remark\" x=\"1%\"", i + 1, graph->remarks.items[i]);
	write_line(graph->out, "id=\"details\" x=\"1%\"", graph->remarks.count + 1, "");
}

static void write_graph(struct graph *graph, const struct profile *profile)
{
	size_t top = (graph->remarks.count + 2) * ROW_HEIGHT + 2 * (size_t)MARGIN, height;

	vector_for_each(box, &graph->flames.boxes)
		if (is_drawn(graph, box))
			graph->levels = MAX(graph->levels, box->level + 1);
	height = (size_t)graph->levels * ROW_HEIGHT;
	fprintf(graph->out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%zu\">\n"
		"<style>%s</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		top + height + MARGIN, style);
	write_heading(graph, profile);
	fprintf(graph->out, "<svg x=\"1%%\" y=\"%zu\" width=\"98%%\" height=\"%zu\">\n", top,
		height);
	vector_for_each(box, &graph->flames.boxes)
		if (is_drawn(graph, box))
			write_box(graph, box);
	fprintf(graph->out, "</svg>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
		flamegraph_script);
}

static void list_baseline_remarks(const struct profile_basis *basis, struct strings *remarks)
{
	const struct profile_query *baseline = basis->sides[SIDE_BEFORE].query;
	struct profile_change whole = profile_change_of_whole(basis);
	AUTO_FREE char *description = profile_basis_describe(basis);
	AUTO_FREE char *figures = profile_change_describe(basis, &whole);
	CLEANUP(strings_deinit) struct strings own = {};

	vector_push(remarks, xasprintf("against %s: red is more, blue less, and grey within noise",
				       baseline->profile->reader.path));
	vector_push(remarks, xasprintf("compared: %s", description));
	if (basis->kind != BASIS_SHARE)
		vector_push(remarks, xasprintf("in all: %s", figures));
	export_list_remarks(baseline, &own);
	vector_for_each(remark, &own)
		vector_push(remarks, xasprintf("%s: %s", baseline->profile->reader.path, *remark));
}

static struct error *write_export(struct profile_query *query, const struct export_request *request,
				  FILE *out)
{
	struct graph graph = { .counted = request->waits ? "wait" : "sample",
			       .compares = request->baseline,
			       .out = out };
	struct error *error = flames_build(&graph.flames, query, request);

	if (!error) {
		export_list_remarks(query, &graph.remarks);
		if (request->baseline) {
			profile_basis_init(&graph.basis, request->baseline, query,
					   request->compare_by);
			list_baseline_remarks(&graph.basis, &graph.remarks);
		}
		write_graph(&graph, query->profile);
	}
	strings_deinit(&graph.remarks);
	flames_deinit(&graph.flames);
	return error;
}

const struct export_format export_flamegraph = { "flamegraph", write_export,
						 EXPORT_TAKES_WAITS | EXPORT_TAKES_BASELINE };
