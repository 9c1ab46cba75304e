// SPDX-License-Identifier: GPL-2.0-only
/*
 * A remote host that breaks the protocol. The ssh here is a script that plays back prepared frames.
 */
#include <fcntl.h>

#include "base/clock.h"
#include "base/file.h"
#include "remote/job.h"
#include "remote/lines.h"
#include "tests/unit/recording.h"

#define SEGMENT "segments/00000001"
#define STORED "files/99aa06d3014798d86001c324468d497f"

static const char player[] = "#!/bin/sh\n"
			     "read -r brace; read -r mark\n"
			     "echo \"${mark#*=} agent\"; cat frames; exec >&-; cat >/dev/null\n";

static struct link agent;

static void announce(const char *suffix, uint64_t file_count, uint64_t size)
{
	CLEANUP(buffer_deinit) struct buffer frame = {};

	buffer_string(&frame, suffix);
	buffer_varint(&frame, file_count);
	buffer_varint(&frame, size);
	link_send(&agent, FRAME_RESULT, frame.items, frame.count);
}

static void send_file(const char *path, uint64_t size, const char *content)
{
	CLEANUP(buffer_deinit) struct buffer frame = {};

	buffer_string(&frame, path);
	buffer_varint(&frame, size);
	link_send(&agent, FRAME_FILE, frame.items, frame.count);
	link_send(&agent, FRAME_DATA, content, strlen(content));
}

static void write_file(const char *path, const void *bytes, size_t size)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0700);

	ck_assert_int_eq(file_write_all(fd, bytes, size), 0);
}

static void ignore(const char *text)
{
	(void)text;
}

static void ignore_message(const char *format, ...)
{
	(void)format;
}

static struct error *play(struct remote_outcome *outcome)
{
	struct remote_observer observer = { ignore_message, ignore_message, ignore };
	CLEANUP(result_directory_deinit) struct result_directory result;
	CLEANUP(connection_deinit) struct connection connection;
	struct remote_job job = { .address = &(struct address){ .host = (char *)"played" },
				  .timeout = 60 * SECOND,
				  .label = "",
				  .words = &(struct strings){},
				  .max_spikes = 2,
				  .result = &result };

	link_send(&agent, FRAME_OUTCOME, "\0\0\0", 4);
	write_file("frames", agent.queued.items, agent.queued.count);
	agent.queued.count = 0;
	write_file("ssh", player, strlen(player));
	setenv("PATH", ".:/usr/bin:/bin", true);
	shell_output("rm -rf in");
	assert_ok(result_directory_init(&result, "in/out", ""));
	assert_ok(connection_init(&connection, &observer));
	return remote_job_run(&job, &connection, outcome);
}

static void assert_refused(const char *words)
{
	struct remote_outcome outcome;
	struct error *error = play(&outcome);

	ck_assert_ptr_nonnull(error);
	ck_assert_msg(strstr(error->cause, words), "%s", error->cause);
	error_destroy(error);
	ck_assert(!outcome.has_arrived);
	ck_assert_str_eq(shell_output("ls . in; find in ! -type d"),
			 ".:\nframes\nin\nssh\n\nin:\nout\nin/out/version\n");
}

START_TEST(whole_results_arrive)
{
	struct remote_outcome outcome;

	enter_scratch();
	announce("-spike001", 1, 5);
	send_file(SEGMENT, 5, "saved");
	announce("", 2, 6);
	send_file(SEGMENT, 3, "one");
	send_file(STORED, 3, "two");
	assert_ok(play(&outcome));
	ck_assert(outcome.has_arrived);
	ck_assert_str_eq(shell_output("cd in; cat out-spike001/" SEGMENT " out/" SEGMENT
				      " out/" STORED),
			 "savedonetwo");
}

START_TEST(the_oldest_spikes_give_way_and_dumps_stay)
{
	static const char *const suffixes[] = { "-dump001", "-spike001", "-spike002", "-spike003",
						"" };
	struct remote_outcome outcome;

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		announce(suffixes[i], 1, 1);
		send_file(SEGMENT, 1, "x");
	}
	assert_ok(play(&outcome));
	ck_assert_str_eq(shell_output("ls -A in"),
			 "out\nout-dump001\nout-spike002\nout-spike003\n");
}

START_TEST(only_a_results_own_names_are_made)
{
	static const char *const paths[] = {
		"",
		"version",
		"../up",
		"segments/../../x",
		"segments/1",
		SEGMENT "/x",
		STORED "0",
		"files/../../../../../../../././././././",
		"segments/.x",
		"./" SEGMENT,
		"control",
	};
	static const char *const suffixes[] = { "/x",	 "-/../../x", "-@",	  "x",
						"-dump", "-dump0",    "-dump1/x", "/dump001" };

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		announce("", 2, 2);
		send_file(SEGMENT, 1, "x");
		send_file(paths[i], 1, "x");
		assert_refused("no file of a result");
	}
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		announce(suffixes[i], 0, 0);
		assert_refused("not asked for");
	}
	announce("", 2, 2);
	send_file(SEGMENT, 1, "x");
	send_file(SEGMENT, 1, "y");
	assert_refused("File exists");
}

START_TEST(sizes_are_bounded_and_kept_to)
{
	enter_scratch();
	announce("", 1, UINT64_MAX);
	assert_refused("the limits are");
	announce("", 100001, 1);
	assert_refused("the limits are");
	announce("", 1, 2);
	send_file(SEGMENT, 3, "abc");
	assert_refused("than it announced");
	announce("", 1, 2);
	send_file(SEGMENT, 2, "abc");
	assert_refused("than it announced");
	announce("-spike001", 1, 2);
	send_file(SEGMENT, 2, "a");
	assert_refused("no result");
	send_file(SEGMENT, 1, "a");
	assert_refused("not asked for");
}

START_TEST(damage_on_the_way_is_noticed)
{
	enter_scratch();
	announce("", 1, 3);
	send_file(SEGMENT, 3, "abc");
	agent.queued.items[agent.queued.count - 1] ^= 1;
	assert_refused("damaged data");
	announce("", 1, 3);
	buffer_string(&agent.queued, "You have new mail.\n");
	assert_refused("damaged data");
}

START_TEST(text_stays_text_however_it_is_cut)
{
	static const char sent[] = "\xe2\x82\xac\t\0\033[2J\rx\r\n\xc2\x9b\xe2\x82";

	for (size_t cut = 0; cut < sizeof(sent); cut++) {
		CLEANUP(buffer_deinit) struct buffer bytes = {};
		CLEANUP(buffer_deinit) struct buffer text = {};

		buffer_append(&bytes, sent, cut);
		lines_make_printable(&bytes, false, &text);
		buffer_append(&bytes, sent + cut, sizeof(sent) - 1 - cut);
		lines_make_printable(&bytes, true, &text);
		buffer_string(&text, "");
		ck_assert_str_eq((char *)text.items,
				 "\xe2\x82\xac\t\\x00\\x1b[2J\\x0dx\r\n\\xc2\\x9b\\xe2\\x82");
	}
}

UNIT_MAIN("remote_job", whole_results_arrive, the_oldest_spikes_give_way_and_dumps_stay,
	  only_a_results_own_names_are_made, sizes_are_bounded_and_kept_to,
	  damage_on_the_way_is_noticed, text_stays_text_however_it_is_cut)
