// SPDX-License-Identifier: GPL-2.0-only
/* The views of -top, on results whose every figure is known. */
#include "report/live.h"
#include "tests/unit/recording.h"

static struct recording recording;
static struct live live;

static void add(uint32_t pid, const char *process, const char *letters, size_t count)
{
	recording.next.thread = result_add_thread(
		&recording.writer,
		&(struct result_thread){ pid, pid, 1, 1, pid / 100, process, process });
	recording_letters(&recording, RESULT_NO_CALLERS, RESULT_STACK_WHOLE, letters);
	recording_repeat(&recording, count);
}

/* 100 ms: "db" has two processes and a recursion, and the host runs the same function. */
static void show_next(size_t on_host)
{
	struct profile_sequence *sequence = xcalloc(1, sizeof(*sequence));
	struct profile *profile = xcalloc(1, sizeof(*profile));
	struct profile_query *query = xcalloc(1, sizeof(*query));
	struct result_run run = plain_run();

	recording_start(&recording, &run);
	recording_alphabet(&recording);
	result_add_cgroup(&recording.writer, &(struct result_cgroup){ 2, "/", "aaaaaaaaaaaa", "db",
								      .runtime = "docker" });
	add(200, "main\033", "abz", 24);
	add(200, "main\033", "aczz", 8);
	add(201, "saver", "as", 4);
	add(100, "shell", "xz", on_host);
	add(0, "swapper/0", "i", 64 - on_host);
	recording_finish(&recording);
	*sequence = (struct profile_sequence){ .merged = true, .by_function = true };
	assert_ok(profile_init(profile, NULL));
	profile_query_init(query, profile, NULL);
	assert_ok(profile_sequence_build(sequence, query));
	live_show(&live, sequence);
}

/* The title and the first @count rows, with single spaces. */
static const char *view(size_t count)
{
	AUTO_FREE char *title = live_describe(&live);
	FILE *out = fopen("out", "w");

	fputs(title, out);
	live_write_table(&live, 0, count, out);
	fclose(out);
	return shell_output("sed '2,3d; s/^ *//' out | tr -s ' '");
}

START_TEST(each_level_leads_to_the_next_and_back)
{
	enter_scratch();
	show_next(4);
	ck_assert_str_eq(view(2), "Functions, by self\n32.0% 80.0% 80.0% db vmlinux z\n"
				  "4.0% 10.0% 10.0% db vmlinux s\n");
	live_switch(&live, LIVE_CONTAINERS);
	ck_assert_str_eq(view(9), "Containers\n36.0% 90.0% db\n4.0% 10.0% [host]\n");
	live_enter(&live);
	ck_assert_str_eq(view(9),
			 "Processes in db\n32.0% 88.9% 200 main\\x1b\n4.0% 11.1% 201 saver\n");
	live_enter(&live);
	ck_assert_str_eq(view(2), "Functions in main\\x1b (200) in db, by self\n"
				  "32.0% 100.0% 100.0% vmlinux z\n100.0% vmlinux a\n");
	live_enter(&live);
	ck_assert_str_eq(view(9), "Callers of z in main\\x1b (200) in db\n24.0% 75.0% vmlinux b\n"
				  "8.0% 25.0% vmlinux z\n8.0% 25.0% vmlinux c\n");
	live_move(&live, 100);
	live_enter(&live);
	ck_assert_str_eq(view(9),
			 "Callers of z <- c in main\\x1b (200) in db\n8.0% 100.0% vmlinux a\n");
	live_enter(&live);
	live_enter(&live);
	assert_contains(view(9), "z <- c <- a in main\\x1b (200) in db\n8.0% 100.0% [no caller]\n");
	live_switch(&live, LIVE_PROCESSES);
	assert_contains(view(0), "Processes in db\n");
	live_leave(&live);
	live_leave(&live);
	assert_contains(view(0), "Containers\n");
}

START_TEST(a_choice_follows_its_row_through_updates)
{
	enter_scratch();
	show_next(4);
	live_switch(&live, LIVE_CONTAINERS);
	live_move(&live, 1);
	show_next(60);
	ck_assert_str_eq(live.rows.items[live.selected].key.names[LIVE_CONTAINER], "[host]");
	ck_assert_uint_eq(live.selected, 0);
	live_enter(&live);
	live_enter(&live);
	live_enter(&live);
	assert_contains(view(9), "60.0% 100.0% vmlinux x\n");
	show_next(0);
	live_move(&live, 1);
	live_enter(&live);
	ck_assert_str_eq(view(9), "Callers of z in shell (100) in [host]\n");
}

START_TEST(functions_can_go_by_their_totals)
{
	enter_scratch();
	show_next(4);
	live_toggle_order(&live);
	ck_assert_str_eq(view(1), "Functions, by total\n36.0% 90.0% db vmlinux a\n");
}

UNIT_MAIN("live", each_level_leads_to_the_next_and_back, a_choice_follows_its_row_through_updates,
	  functions_can_go_by_their_totals)
