// SPDX-License-Identifier: GPL-2.0-only
/* speedscope's own JSON, with a sampled profile for each thread, the heaviest first. */
#include "export/lanes.h"

struct speedscope {
	struct export_lanes lanes;
	VECTOR(uint32_t) functions; /* the number in the file, for each frame */
	VECTOR(uint32_t) stack; /* scratch space, from the innermost */
	struct json json;
};

/* A function is one frame, inlined or not. Its module stands where speedscope has a file. */
static void write_frames(struct speedscope *speedscope)
{
	const struct profile_sequence *sequence = &speedscope->lanes.sequence;
	CLEANUP(pool_deinit) struct pool functions = {};
	struct json *json = &speedscope->json;

	json_begin_object(json, "shared");
	json_begin_array(json, "frames");
	for (size_t i = 0; i < pool_count(&sequence->frames); i++) {
		const struct profile_place *frame = profile_sequence_frame(sequence, i);
		bool added;

		vector_push(&speedscope->functions,
			    pool_intern(&functions, &frame->function, sizeof(void *), &added));
		if (!added)
			continue;
		json_new_line(json);
		json_begin_object(json, NULL);
		json_text(json, "name", frame->function->name);
		if (!profile_place_is_label(frame))
			json_text(json, "file", frame->function->module->name);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

static void write_stack(struct speedscope *speedscope, uint32_t innermost)
{
	speedscope->stack.count = 0;
	profile_sequence_for_each_call(call, &speedscope->lanes.sequence, innermost)
		vector_push(&speedscope->stack, speedscope->functions.items[call->frame]);
	json_begin_array(&speedscope->json, NULL);
	for (size_t i = speedscope->stack.count; i--;)
		json_decimal(&speedscope->json, NULL, speedscope->stack.items[i], 0);
	json_end(&speedscope->json);
}

/* Samples in a row with one stack are written as one. */
static bool ends_run(const struct export_lane *lane, size_t step)
{
	return step + 1 == lane->step_count || lane->steps[step + 1].call != lane->steps[step].call;
}

/* Returns their sum. */
static uint64_t write_weights(struct speedscope *speedscope, const struct export_lane *lane)
{
	uint64_t total = 0, run = 0;

	json_begin_array(&speedscope->json, "weights");
	for (size_t i = 0; i < lane->step_count; i++) {
		run = profile_add_weights(run, export_measure_take(&speedscope->lanes.measure,
								   lane->steps[i].weight));
		if (!ends_run(lane, i))
			continue;
		json_count(&speedscope->json, NULL, run);
		total = profile_add_weights(total, run);
		run = 0;
	}
	json_end(&speedscope->json);
	return total;
}

static void write_profile(struct speedscope *speedscope, const struct export_lane *lane,
			  const char *name)
{
	struct json *json = &speedscope->json;
	uint64_t total;

	json_new_line(json);
	json_begin_object(json, NULL);
	json_text(json, "type", "sampled");
	json_text(json, "unit", speedscope->lanes.measure.frequency ? "nanoseconds" : "none");
	json_text(json, "name", name);
	json_begin_array(json, "samples");
	for (size_t i = 0; i < lane->step_count; i++)
		if (ends_run(lane, i))
			write_stack(speedscope, lane->steps[i].call);
	json_end(json);
	total = write_weights(speedscope, lane);
	json_count(json, "startValue", 0);
	json_count(json, "endValue", total);
	json_end(json);
}

/* speedscope cannot open a file without a profile. */
static void write_profiles(struct speedscope *speedscope)
{
	json_begin_array(&speedscope->json, "profiles");
	vector_for_each(lane, &speedscope->lanes.list) {
		AUTO_FREE char *process = export_lane_process(lane);
		AUTO_FREE char *name = xasprintf("%s (pid %u), thread %s (tid %u)", process,
						 lane->thread->pid, lane->thread->thread_name,
						 lane->thread->tid);

		write_profile(speedscope, lane, name);
	}
	if (!speedscope->lanes.list.count)
		write_profile(speedscope, &(struct export_lane){}, "no samples");
	json_end(&speedscope->json);
}

static void write_file(struct speedscope *speedscope, const struct profile_query *query)
{
	CLEANUP(strings_deinit) struct strings remarks = {};
	struct json *json = &speedscope->json;

	export_list_remarks(query, &remarks);
	json_begin_object(json, NULL);
	json_text(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
	json_new_line(json);
	json_text(json, "exporter", "runsa " RUNSA_VERSION);
	json_count(json, "activeProfileIndex", 0);
	json_print(json, "name", "%s of %s", speedscope->lanes.measure.name,
		   query->profile->run->target);
	json_new_line(json);
	json_texts(json, "remarks", &remarks);
	json_new_line(json);
	write_frames(speedscope);
	json_new_line(json);
	write_profiles(speedscope);
	json_end(json);
}

static struct error *write_export(struct profile_query *query, const struct export_request *request,
				  FILE *out)
{
	struct speedscope speedscope = {
		{ { .merged = request->waits, .by_function = true, .waits = request->waits } },
		.json = { out, .printable = true }
	};
	struct error *error = export_lanes_build(&speedscope.lanes, query);

	if (!error)
		write_file(&speedscope, query);
	vector_deinit(&speedscope.functions);
	vector_deinit(&speedscope.stack);
	export_lanes_deinit(&speedscope.lanes);
	return error;
}

const struct export_format export_speedscope = { "speedscope", write_export, EXPORT_TAKES_WAITS };
