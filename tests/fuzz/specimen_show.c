// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <jansson.h>
#include <zlib.h>

#include "base/file.h"
#include "cli/terminal/message.h"
#include "output/csv.h"
#include "tests/fuzz/specimen.h"
#include "viewer/embedded.h"

/* An input has a few kilobytes, and none of them has a reason to make more than this. */
#define MAX_OUTPUT_SIZE (64 << 20)
#define GZIP_WINDOW (16 + MAX_WBITS)

static void check_text(const struct buffer *output)
{
	REQUIRE(fuzz_is_printable(output, "\n\t"));
}

static void check_json(const struct buffer *output)
{
	json_error_t problem;
	json_t *document = json_loadb((const char *)output->items, output->count,
				      JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem);

	REQUIRE(document || json_error_code(&problem) == json_error_stack_overflow);
	json_decref(document);
}

static void check_csv(const struct buffer *output, const char *delimiter_name)
{
	size_t width = 0, cells = 1;
	bool is_quoted = false;
	char delimiter = 0;

	check_text(output);
	REQUIRE(fuzz_ok(csv_parse_delimiter(delimiter_name ?: ",", &delimiter)));
	vector_for_each(byte, output) {
		is_quoted ^= *byte == '"';
		cells += !is_quoted && *byte == (uint8_t)delimiter;
		if (*byte != '\n')
			continue;
		REQUIRE(!is_quoted && (!width || cells == width));
		width = cells;
		cells = 1;
	}
}

static void check_folded(const struct buffer *output)
{
	REQUIRE(fuzz_is_printable(output, "\n"));
	for (size_t i = 0; i < output->count; i++)
		REQUIRE(output->items[i] != '\n' || (i && isdigit(output->items[i - 1])));
}

static size_t count_tags(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '<';
	return count;
}

/* After the page itself come two scripts of data, and the ends of the body and the page. */
static void check_page(const struct buffer *output)
{
	size_t page = strlen(viewer_embedded_viewer);

	REQUIRE(output->count > page && count_tags((const char *)output->items + page) == 6);
}

static void check_gzip(const struct buffer *output)
{
	z_stream stream = { .next_in = output->items, .avail_in = output->count };
	uint8_t block[4096];
	int status = inflateInit2(&stream, GZIP_WINDOW);

	while (status == Z_OK) {
		stream.next_out = block;
		stream.avail_out = sizeof(block);
		status = inflate(&stream, Z_NO_FLUSH);
	}
	inflateEnd(&stream);
	REQUIRE(status == Z_STREAM_END && !stream.avail_in);
}

static void check_output(const struct show_options *options, const struct buffer *output)
{
	static const struct {
		const char *format;
		void (*check)(const struct buffer *output);
	} checks[] = {
		{ "text", check_text },	       { "json", check_json },
		{ "html", check_page },	       { "folded", check_folded },
		{ "pprof", check_gzip },       { "flamegraph", check_text },
		{ "firefox", check_json },     { "speedscope", check_json },
		{ "perf-script", check_text }, { "chrome-trace", check_json },
	};
	const char *usual = options->csv_delimiter ? "csv" : "text";
	const char *format = options->export_format ?: options->format ?: usual;

	if (!strcasecmp(format, "csv"))
		check_csv(output, options->csv_delimiter);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		if (!strcasecmp(format, checks[i].format))
			checks[i].check(output);
}

static void ignore(bool is_progress, const char *text)
{
	(void)is_progress, (void)text;
}

bool specimen_show(struct show_options options)
{
	CLEANUP(buffer_deinit) struct buffer output = {};
	AUTO_CLOSE int fd = fuzz_memory_file(cursor_over(NULL, 0));
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);

	options.output = path;
	message_divert(ignore);
	if (!fuzz_ok(options.export_format ? show_export(&options) : show_report(&options)))
		return false;
	REQUIRE(!file_read_all(fd, MAX_OUTPUT_SIZE, &output));
	check_output(&options, &output);
	return true;
}
