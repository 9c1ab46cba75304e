// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/calls.h"

#include "symbol/job.h"

struct finder {
	const struct symbol_job *job;
	struct buffer *out;
	struct symbol_unit *unit;
	VECTOR(Dwarf_Die) functions; /* those of the unit that have samples */
};

static void put_name(struct buffer *out, Dwarf_Die *function)
{
	AUTO_FREE char *name = symbol_die_function_name(function);

	buffer_string(out, name);
}

/* DWARF 5 took over GNU's extension, with other numbers. */
static void take_call(struct finder *finder, Dwarf_Die *caller, Dwarf_Die *site, bool is_gnu)
{
	struct symbol_addresses addresses = finder->job->addresses;
	Dwarf_Attribute origin;
	uint64_t after;
	Dwarf_Die callee;
	size_t index;

	if (!symbol_unit_address(finder->unit, site, is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc,
				 &after))
		return;
	index = symbol_addresses_from(addresses, after - 1);
	if (index == addresses.count || addresses.items[index] != after - 1 ||
	    !dwarf_formref_die(dwarf_attr(site, is_gnu ? DW_AT_abstract_origin : DW_AT_call_origin,
					  &origin),
			       &callee))
		return;
	buffer_varint(finder->out, finder->job->request->offsets[finder->job->numbers[index]]);
	put_name(finder->out, caller);
	put_name(finder->out, &callee);
}

/* @function is the number of the one around @die, plus one; or 0 if that has no samples. */
static size_t take_entry(void *context, Dwarf_Die *die, size_t function)
{
	struct finder *finder = context;
	int tag = dwarf_tag(die);

	if (function && (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site))
		take_call(finder, &finder->functions.items[function - 1], die,
			  tag == DW_TAG_GNU_call_site);
	if (tag != DW_TAG_subprogram)
		return function;
	if (!symbol_unit_covers(finder->unit, die, finder->job->addresses))
		return 0;
	vector_push(&finder->functions, *die);
	return finder->functions.count;
}

static void take_unit(void *context, struct symbol_unit *unit)
{
	struct finder *finder = context;

	finder->unit = unit;
	finder->functions.count = 0;
	if (symbol_unit_covers(unit, &unit->die, finder->job->addresses))
		symbol_unit_walk(unit, take_entry, finder);
}

static void list_calls(const void *request, struct buffer *reply)
{
	CLEANUP(symbol_job_deinit) struct symbol_job job;
	struct finder finder = { &job, reply };

	if (symbol_job_init(&job, request))
		symbol_units_visit(&job.units, take_unit, &finder);
	vector_deinit(&finder.functions);
}

void symbol_calls_init(struct symbol_calls *calls, const struct symbol_request *request)
{
	*calls = (struct symbol_calls){};
	if (symbol_request_run(request, list_calls, &calls->reply))
		return;
	for (struct cursor in = cursor_over(calls->reply.items, calls->reply.count); in.left;) {
		struct symbol_call call = { .offset = cursor_varint(&in) };

		call.caller = cursor_string(&in);
		call.callee = cursor_string(&in);
		vector_push(&calls->list, call);
	}
	vector_sort(&calls->list, order_u64);
}

void symbol_calls_deinit(struct symbol_calls *calls)
{
	vector_deinit(&calls->list);
	buffer_deinit(&calls->reply);
}

size_t symbol_calls_from(const struct symbol_calls *calls, uint64_t offset)
{
	return count_leading(i, calls->list.count, calls->list.items[i].offset < offset);
}
