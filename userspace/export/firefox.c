// SPDX-License-Identifier: GPL-2.0-only
#include "export/firefox.h"

#define MILLISECOND_DECIMALS 6

/* In the order of enum firefox_category. */
#define CATEGORY(name, colour) \
	"{\"name\":\"" name "\",\"color\":\"" colour "\",\"subcategories\":[\"Other\"]}"
// clang-format off
static const char categories[] = "["
	CATEGORY("Other", "grey") "," CATEGORY("User", "yellow") "," CATEGORY("Kernel", "orange") ","
	CATEGORY("Generated", "green") "," CATEGORY("Task", "blue") "," CATEGORY("Wait", "purple") "]";

/* A marker's type, and the label of its one field. */
#define SCHEMA(type, label) \
	"{\"name\":\"" type "\",\"tableLabel\":\"{marker.data.detail}\"," \
	"\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"]," \
	"\"fields\":[{\"key\":\"detail\",\"label\":\"" label "\",\"format\":\"unique-string\"}]}"
static const char marker_schemas[] = "["
	SCHEMA("task", "Domain or value") "," SCHEMA("wait", "Function") "," SCHEMA("mark", "Text") "]";
// clang-format on

/* Leaves its arrays open. */
static void write_remarks(const struct profile_query *query, struct json *json)
{
	CLEANUP(strings_deinit) struct strings remarks = {};

	export_list_remarks(query, &remarks);
	json_begin_array(json, "extra");
	json_begin_object(json, NULL);
	json_text(json, "label", "runsa");
	json_begin_array(json, "entries");
	vector_for_each(remark, &remarks) {
		json_begin_object(json, NULL);
		json_text(json, "label", "Note");
		json_text(json, "format", "string");
		json_text(json, "value", *remark);
		json_end(json);
	}
}

static void write_run(const struct export_lanes *lanes, const struct profile_query *query,
		      struct json *json)
{
	const struct profile *profile = query->profile;

	json_print(json, "product", "%s of %s", lanes->measure.name, profile->run->target);
	json_print(json, "oscpu", "Linux %s", profile->run->kernel);
	json_text(json, "CPUName", profile->run->processor);
	json_count(json, "logicalCPUs", profile->run->cpu_count);
	json_decimal(json, "interval", lanes->interval, MILLISECOND_DECIMALS);
	json_decimal(json, "startTime", profile->extent.start_date, MILLISECOND_DECIMALS);
	json_decimal(json, "profilingStartTime", query->range.begin, MILLISECOND_DECIMALS);
	json_decimal(json, "profilingEndTime", query->range.end, MILLISECOND_DECIMALS);
	json_literal(json, "sampleUnits",
		     "{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"}");
}

static void write_meta(const struct export_lanes *lanes, const struct profile_query *query,
		       struct json *json)
{
	json_begin_object(json, "meta");
	json_literal(json, NULL,
		     "\"version\":30,\"preprocessedProfileVersion\":57,\"processType\":0,"
		     "\"stackwalk\":1,\"symbolicated\":true,\"usesOnlyOneStackType\":true,"
		     "\"sourceCodeIsNotOnSearchfox\":true,\"keepProfileThreadOrder\":true");
	json_text(json, "importedFrom", "runsa " RUNSA_VERSION);
	json_new_line(json);
	write_run(lanes, query, json);
	json_new_line(json);
	json_literal(json, "categories", categories);
	json_new_line(json);
	json_literal(json, "markerSchema", marker_schemas);
	json_new_line(json);
	write_remarks(query, json);
	json_end_to(json, 1);
}

static void write_libraries(const struct pool *libraries, struct json *json)
{
	static const char *const name_keys[] = { "name", "debugName", "path", "debugPath" };

	json_begin_array(json, "libs");
	for (size_t i = 0; i < pool_count(libraries); i++) {
		const struct profile_module *module =
			*(const struct profile_module *const *)pool_key(libraries, i);

		json_new_line(json);
		json_begin_object(json, NULL);
		json_text(json, "arch", "x86_64");
		json_text(json, "breakpadId", "");
		json_text(json, "codeId", module->build_id);
		for (size_t key = 0; key < ARRAY_SIZE(name_keys); key++)
			json_text(json, name_keys[key], module->name);
		json_end(json);
	}
	json_end(json);
}

/* The Firefox Profiler cannot open a file without a thread. */
static void write_threads(struct firefox *firefox, const struct profile *profile)
{
	const struct profile_thread nobody = { .container = profile->containers.host,
					       .process_name = "no samples",
					       .thread_name = "no samples" };

	json_begin_array(&firefox->json, "threads");
	for (size_t i = 0; i < firefox->lanes.list.count; i++) {
		json_new_line(&firefox->json);
		firefox_write_thread(firefox, &firefox->lanes.list.items[i], !i);
	}
	if (!firefox->lanes.list.count)
		firefox_write_thread(firefox, &(struct export_lane){ &nobody }, true);
	json_end(&firefox->json);
}

static void write_file(struct firefox *firefox, const struct profile_query *query)
{
	struct json *json = &firefox->json;

	json_begin_object(json, NULL);
	write_meta(&firefox->lanes, query, json);
	json_new_line(json);
	write_threads(firefox, query->profile);
	json_new_line(json);
	write_libraries(&firefox->libraries, json);
	json_new_line(json);
	json_begin_object(json, "shared");
	json_texts(json, "stringArray", &firefox->strings.texts);
	json_end_to(json, 0);
}

static struct error *write_export(struct profile_query *query, const struct export_request *request,
				  FILE *out)
{
	struct firefox firefox = { { .with_stretches = true }, .json = { out, .printable = true } };
	struct error *error = export_lanes_build(&firefox.lanes, query);

	(void)request;
	if (!error)
		write_file(&firefox, query);
	names_deinit(&firefox.strings);
	pool_deinit(&firefox.libraries);
	export_lanes_deinit(&firefox.lanes);
	return error;
}

const struct export_format export_firefox = { "firefox", write_export };
